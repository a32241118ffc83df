"""The `coliee` command. Commands import what they need when called, so `--help` is quick."""

import io
import logging
import sys
from typing import Any

import typer
import wrapt

from coliee_hf.cli.check import check
from coliee_hf.cli.documents import ask, index, search
from coliee_hf.cli.results import compare, score, submit
from coliee_hf.cli.run import push, recipes, run
from coliee_hf.portable.errors import ColieeError
from coliee_hf.processes import is_main

app = typer.Typer(
    help="Legal retrieval and entailment for the four COLIEE tasks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run)
app.command()(recipes)
app.command()(check)
app.command()(score)
app.command()(compare)
app.command()(submit)
app.command()(push)
app.command()(index)
app.command()(search)
app.command()(ask)


def _quieten(transformers: Any) -> None:
    """Its notes and bars on each loading and saving would bury the progress of a run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.set_tqdm_hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True}))


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one message and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    wrapt.register_post_import_hook(_quieten, "transformers")
    log = logging.getLogger("coliee_hf")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO if is_main() else logging.ERROR)
    try:
        app(arguments, prog_name="coliee")
    except (ColieeError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
