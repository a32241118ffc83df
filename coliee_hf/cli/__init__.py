"""The `coliee` command. Commands import what they need when called, so `--help` is quick."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from typing import Annotated, Any

import typer
import wrapt

from coliee_hf import __version__, progress
from coliee_hf.cli.cache import cache
from coliee_hf.cli.check import check
from coliee_hf.cli.documents import ask, index, search
from coliee_hf.cli.practice import practice
from coliee_hf.cli.results import compare, score, submit
from coliee_hf.cli.run import push, recipes, run
from coliee_hf.portable.errors import ColieeError
from coliee_hf.processes import is_main

_VERBOSE = ("-v", "--verbose")
_OBJECTS_PER_COLLECTION = 50_000
"""At Python's 2,000, collecting garbage adds a second to importing torch and transformers."""

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    run,
    recipes,
    check,
    score,
    compare,
    submit,
    push,
    index,
    search,
    ask,
    practice,
    cache,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"coliee-hf {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
    verbose: Annotated[
        bool, typer.Option(*_VERBOSE, help="Show each step, and other libraries' messages.")
    ] = False,
) -> None:
    """Legal retrieval and entailment for the four COLIEE tasks."""


def _quieten(library: Any) -> None:
    """Its notes and bars on each loading and saving would bury the progress of a run."""
    library.logging.set_verbosity_error()
    if library.__name__ == "transformers":
        library.logging.set_tqdm_hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True}))
    elif library.__name__ == "datasets":
        library.disable_progress_bars()
    elif not sys.stderr.isatty():  # in a terminal, a download's bar is its line of progress
        library.utils.disable_progress_bars()


def _exit_quickly() -> None:
    """Spare Python a second's walk through all of torch's objects."""
    gc.freeze()
    if "triton" in sys.modules:  # which would print those that are left as leaks
        sys.stderr.flush()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one message and exit status 1."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(_exit_quickly)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    given = sys.argv[1:] if arguments is None else arguments
    end = given.index("--") if "--" in given else len(given)
    arguments = [word for word in given[:end] if word not in _VERBOSE] + given[end:]
    verbose = len(arguments) < len(given)
    progress.log.handlers = [logging.StreamHandler()]
    progress.log.setLevel(
        logging.ERROR if not is_main() else logging.INFO if verbose else logging.WARNING
    )
    progress.shows_progress = is_main()
    progress.warn_once.cache_clear()
    try:
        with warnings.catch_warnings():
            if not verbose:
                warnings.simplefilter("ignore")
                for name in ("accelerate", "sentence_transformers", "torch"):
                    logging.getLogger(name).setLevel(logging.ERROR)
                for name in ("transformers", "datasets", "huggingface_hub"):
                    wrapt.register_post_import_hook(_quieten, name)
            app(arguments, prog_name="coliee")
    except (ColieeError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
    except MemoryError:
        print("error: this machine's memory is too small for this input.", file=sys.stderr)
        sys.exit(1)
