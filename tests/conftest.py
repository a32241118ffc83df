import functools
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads the developer's data or cache."""
    os.environ.pop("COLIEE_DATA", None)
    os.environ["COLIEE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def coliee(capsys):
    """Call the command in this process. An exception that would be a traceback fails the test."""
    from coliee_hf.cli import main

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    """The run folder of a recipe on the sample at size=tiny, made once."""
    from coliee_hf.experiment import conduct
    from coliee_hf.hub.export import write_run

    @functools.cache
    def run(recipe, *settings):
        out = tmp_path_factory.mktemp("run")
        write_run(conduct(recipe, settings=["size=tiny", *settings]), out)
        return out

    return run


@pytest.fixture(scope="session")
def tiny():
    """The folder of a random two-class BERT."""
    from coliee_hf.models.loading import locate

    return locate("tiny")
