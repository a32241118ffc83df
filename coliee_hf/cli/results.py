"""Commands that read results: score, submit and compare."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from coliee_hf.cli.options import DataOption, JsonOption, YearOption
from coliee_hf.files import recover

RunsArgument = Annotated[
    list[Path], typer.Argument(metavar="RUN_DIR...", help="Folders that `coliee run` wrote.")
]
PartOption = Annotated[
    Literal["test", "validation"] | None,
    typer.Option("--split", help="The queries to use. Default: the test where it fits."),
]


def score(
    task: Annotated[
        Literal["task1", "task2", "task3", "task4"],
        typer.Argument(metavar="TASK", help="task1 ... task4"),
    ],
    submission: Annotated[
        Path,
        typer.Argument(
            metavar="SUBMISSION", help="A file in the organisers' format, or a run's folder."
        ),
    ],
    data: DataOption = None,
    year: YearOption = None,
    long_list: Annotated[
        Path | None,
        typer.Option("--long", help="Task 3's top 100. Default: the -L file beside SUBMISSION."),
    ] = None,
    part: PartOption = None,
    as_json: JsonOption = False,
) -> None:
    """Validate any system's submission, and score it where there are labels."""
    from coliee_hf.evaluation.evaluating import title
    from coliee_hf.submission.formats import SUBMISSION
    from coliee_hf.tasks import TASKS

    chosen = TASKS[task]
    recover(submission if submission.is_dir() else submission.parent)
    path = submission / SUBMISSION if submission.is_dir() else submission
    result = chosen.score(path, chosen.load(data, year), long_list, part)
    for warning in result["warnings"]:
        typer.echo(f"warning: {warning}", err=True)
    if as_json:
        typer.echo(json.dumps(result, indent=2))
        return
    typer.echo(
        f"{path} is valid: it answers {result['answered']} of {result['queries']} "
        f"{result['part']} queries of {task} {result['year'] or ''}".rstrip()
        + f" ({result['source']} data)."
    )
    if chosen.measure not in result:
        typer.echo("These queries have no labels, so there is no score.")
    for name, value in result.items():
        if isinstance(value, float):
            typer.echo(f"{title(name):<10} {value:.4f}{'  official' * (name == chosen.measure)}")


def submit(
    runs: RunsArgument,
    tags: Annotated[
        list[str],
        typer.Option("--tag", help="Up to 12 letters and digits. Once, or once for each run."),
    ],
    out: Annotated[Path, typer.Option(help="The zip to write.")],
) -> None:
    """Check runs, and pack them under the organisers' file names."""
    from coliee_hf.submission.packing import pack

    for name, source in pack(runs, tags, out).items():
        typer.echo(f"{name:<24} from {source}")
    typer.echo(f"Wrote {out}")


def compare(
    runs: RunsArgument,
    style: Annotated[
        Literal["terminal", "markdown", "latex"],
        typer.Option("--format", help="The kind of table."),
    ] = "terminal",
    listed: Annotated[
        int, typer.Option("--queries", min=0, help="How many queries to list for each winner.")
    ] = 10,
    part: PartOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare runs with paired significance tests, and list the queries where they differ."""
    from coliee_hf.evaluation import comparison
    from coliee_hf.report import tables

    result = comparison.compare(runs, part)
    if as_json:
        typer.echo(json.dumps(asdict(result), indent=2))
    else:
        tables.show(result, style, listed)
