"""Kills, full disks, shared caches, other people's files, and no network."""

import errno
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from data_files import write

from coliee_hf import ColieeError, Corpus, Index, Split
from coliee_hf.cache import keeping_scores
from coliee_hf.data import SAMPLE
from coliee_hf.experiment import conduct
from coliee_hf.hub.export import write_run
from coliee_hf.outputs import atomic_directory, recover
from coliee_hf.scorers import CrossEncoder
from coliee_hf.system import System

COMMAND = [sys.executable, "-c", "from coliee_hf.cli import main; main()"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    return {name: content for name, content in found.items() if not name.startswith(".coliee")}


class Killed(BaseException):
    pass


@pytest.mark.parametrize("step", range(6))
def test_a_kill_at_each_step_of_the_move_leaves_the_old_or_the_new(step, tmp_path, monkeypatch):
    old, new = {"a": "1", "model/gone": "1"}, {"a": "2", "b": "2", "model/parts/c": "2"}
    with atomic_directory(tmp_path, "run") as draft:
        write(draft, old)
    write(tmp_path, {"model/mine": "keep"})
    steps = iter(range(99))

    def fragile(move):
        def wrapped(*arguments):
            if next(steps) == step:
                raise Killed
            return move(*arguments)

        return wrapped

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", fragile(Path.rename))
        patch.setattr(Path, "replace", fragile(Path.replace))
        try:
            with atomic_directory(tmp_path, "run") as draft:
                write(draft, new)
        except Killed:
            assert step < 5
    expected = (new if step else old) | {"model/mine": "keep"}
    assert contents(recover(tmp_path)) == {name: text.encode() for name, text in expected.items()}


def test_out_never_destroys_other_files(coliee, tmp_path):
    write(tmp_path / "shared", {"notes.txt": "mine"})
    for recipe in ("task3-bm25", "task2-bm25"):
        assert coliee("run", recipe, "--out", tmp_path / "shared").code == 0
    assert (tmp_path / "shared/notes.txt").read_text() == "mine"
    assert not (tmp_path / "shared/submission-L.txt").exists()
    for name in ("submission.txt", "model/config.json"):
        out = write(tmp_path / name.replace("/", "-"), {name: "mine"})
        refused = coliee("run", "task3-bm25", "--out", out)
        assert (refused.code, "not written by coliee" in refused.err) == (1, True)
        assert contents(out) == {name: b"mine"}


def test_a_failed_run_or_a_full_disk_leaves_the_earlier_run_whole(coliee, tmp_path, monkeypatch):
    coliee("run", "task3-bm25", "--out", tmp_path)
    before = contents(tmp_path)
    assert coliee("run", "task2-bm25", "--data", tmp_path / "absent", "--out", tmp_path).code == 1

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(System, "save", full)
    failed = coliee("run", "task2-bm25", "--out", tmp_path)
    assert (failed.code, "No space left" in failed.err) == (1, True)
    assert contents(tmp_path) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["run", "task3-bm25"],
        ["run", "jnlp/task4-lawfulness", "--set=size=tiny"],
        ["index", SAMPLE / "task1/task1_files", "--words-only"],
    ],
    ids=["run", "training", "index"],
)
def test_writes_that_the_system_refuses_end_in_a_message(command, coliee, tmp_path, monkeypatch):
    """A limit on file size fails writes as a full disk does, in native libraries too."""
    resource = pytest.importorskip("resource")
    out = tmp_path / "out"
    first = (
        ["index", SAMPLE / "documents", "--words-only"]
        if "index" in command
        else ["run", "task2-bm25"]
    )
    coliee(*first, "--out", out)
    before = contents(out)
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    failed = subprocess.run(
        [*COMMAND, *command, "--out", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
    )
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False), failed.stderr
    assert contents(out) == before
    assert coliee(*command, "--out", out).code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "result"),
    [
        (["run", "task3-lexical"], "submission-L.txt"),
        (
            [
                "run",
                "jnlp/task4-lawfulness",
                "--set=size=tiny",
                "--set=limit=600",
                "--set=epochs=8",
                "--set=save_steps=5",
            ],
            "model/model.safetensors",
        ),
        (["index", SAMPLE / "task1/task1_files", "--words-only"], "passages.arrow"),
    ],
    ids=["run", "training", "index"],
)
def test_kills_at_random_moments(command, result, tmp_path):
    def start(name):
        environment = os.environ | {"COLIEE_CACHE": str(tmp_path / f"{name} cache")}
        arguments = [*COMMAND, *command, "--out", tmp_path / name]
        return subprocess.Popen(arguments, env=environment, stderr=subprocess.DEVNULL)

    started = time.monotonic()
    assert start("clean").wait() == 0
    seconds, chance = time.monotonic() - started, random.Random(0)
    expected = (tmp_path / "clean" / result).read_bytes()
    shutil.copytree(tmp_path / "clean", tmp_path / "killed")
    for _ in range(2):
        with start("killed") as process:
            time.sleep(chance.uniform(0.5, 0.9) * seconds)
            process.send_signal(signal.SIGKILL)
        assert contents(recover(tmp_path / "killed"))[result] == expected
    (tmp_path / "killed" / result).unlink()
    assert start("killed").wait() == 0
    assert contents(tmp_path / "killed")[result] == expected


@pytest.mark.slow
def test_two_runs_share_a_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    command = [*COMMAND, "run", "jnlp/task3-bert", "--set=size=tiny", "--out"]
    runs = [subprocess.Popen([*command, tmp_path / name]) for name in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(list(tmp_path.glob("cache/stages/*/model"))) == 2  # one to tune with, one refitted
    assert contents(tmp_path / "a")["submission.txt"] == contents(tmp_path / "b")["submission.txt"]


def test_a_run_closes_its_cache_and_names_a_damaged_one(coliee, tmp_path, monkeypatch):
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    run = ["run", "task3-bm25", "--out", tmp_path / "out"]
    assert coliee(*run).code == 0
    assert not list(tmp_path.glob("cache/scores/*-wal"))
    (store,) = tmp_path.glob("cache/scores/*.sqlite")
    store.write_text("Not a database. " * 100)
    failed = coliee(*run)
    assert failed.code == 1 and f"{store}: " in failed.err and "safe to delete" in failed.err
    store.unlink()
    assert coliee(*run).code == 0


def test_changed_files_miss_the_cache(coliee, tmp_path):
    root = shutil.copytree(SAMPLE / "statute", tmp_path / "data")
    code = root / "text/civil_code_en-1to724-2.txt"
    runs = []
    for extra in (
        "",
        "\nArticle 900  "
        + (root / "train/riteval_R02_en.xml")
        .read_text()
        .split("<t2>")[1]
        .split("</t2>")[0]
        .strip(),
    ):
        code.write_text(code.read_text() + extra)
        coliee("run", "task3-bm25", "--data", root, "--out", tmp_path / "out")
        runs.append((tmp_path / "out/submission.txt").read_text().split()[2])
    assert runs[0] != runs[1] == "900"


@pytest.mark.parametrize(
    ("recipe", "setting"),
    [("jnlp/task2-bmwt", "alpha=0.25"), ("task3", "cutoff.value=0.3"), ("task1", "cutoff.value=0")],
)
@pytest.mark.slow
def test_another_cutoff_or_alpha_loads_no_model(recipe, setting, tmp_path, monkeypatch):
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    write_run(conduct(recipe, settings=["size=tiny"]), tmp_path / "run")
    code = (
        "import sys\n"
        "from coliee_hf.experiment import conduct\n"
        f"conduct({recipe!r}, settings=['size=tiny', {setting!r}])\n"
        f"conduct('run', settings=[{setting!r}])\n"
        "print({'torch', 'lightgbm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"set()"


def test_a_changed_config_misses_the_cache(tiny, tmp_path):
    model = shutil.copytree(tiny, tmp_path / "model")
    config = json.loads((model / "config.json").read_text())
    split = Split({"q": "A gift is void."}, Corpus({"d": "Rent is due."}))

    def score(config):
        (model / "config.json").write_text(json.dumps(config))
        with keeping_scores():
            return CrossEncoder(model=str(model), output="log-odds").score(split)["q"]["d"]

    usual = score(config | {"id2label": {0: "N", 1: "Y"}})
    assert score(config | {"id2label": {0: "Y", 1: "N"}}) == -usual != 0
    with pytest.raises(ColieeError, match="not a model's config"):
        score([config])


def test_a_saved_system_needs_no_network(fitted, coliee, tmp_path, monkeypatch):
    run = fitted("task3")
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("used the network"))
    assert coliee("run", run, "--out", tmp_path / "out").code == 0


@pytest.mark.parametrize("trap", ["code", "pickle", "modules", "path"])
def test_a_strangers_system_runs_no_code(trap, fitted, coliee, tmp_path):
    model = shutil.copytree(fitted("task3-large") / "model", tmp_path / "model")
    for part in model.glob("parts/*"):
        (part / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        config = json.loads((part / "config.json").read_text())
        if trap == "code":
            write(
                part,
                {
                    "config.json": config
                    | {"model_type": "trap", "auto_map": {"AutoConfig": "trap.Config"}}
                },
            )
        elif trap == "pickle":
            (part / "model.safetensors").unlink()
            torch.save({}, part / "pytorch_model.bin")
        elif trap == "modules":
            write(part, {"modules.json": [{"name": "0", "path": "", "type": "trap.Module"}]})
    if trap == "path":
        saved = model / "coliee.json"
        saved.write_text(saved.read_text().replace("./parts/0", "./../.."))
    assert coliee("run", model, "--out", tmp_path / "out").code == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("opener", "name"), [(System.load, "coliee.json"), (Index.open, "index.json")]
)
def test_a_later_format_asks_for_an_upgrade(opener, name, tmp_path):
    with pytest.raises(ColieeError, match=r"format 99.*Upgrade"):
        opener(write(tmp_path, {name: {"format": 99}}))
