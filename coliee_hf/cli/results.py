"""Commands that read results: score, submit and compare."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from coliee_hf.cli.options import DataOption, JsonOption, LanguageOption, YearOption
from coliee_hf.files import read_json
from coliee_hf.names import TaskName
from coliee_hf.outputs import MANIFEST, recover
from coliee_hf.portable.errors import ColieeError

RunsArgument = Annotated[
    list[Path], typer.Argument(metavar="RUN_DIR...", help="Folders that `coliee run` wrote.")
]
PartOption = Annotated[
    Literal["test", "validation"] | None,
    typer.Option("--split", help="The queries to use. Default: the test where it fits."),
]


def score(
    task: Annotated[
        TaskName,
        typer.Argument(metavar="TASK", help="task1 ... task4, or task3-joint"),
    ],
    submission: Annotated[
        Path,
        typer.Argument(
            metavar="SUBMISSION", help="A file in the organisers' format, or a run's folder."
        ),
    ],
    data: DataOption = None,
    year: YearOption = None,
    language: LanguageOption = None,
    long_list: Annotated[
        Path | None,
        typer.Option("--long", help="Task 3's top 100. Default: the -L file beside SUBMISSION."),
    ] = None,
    qa: Annotated[
        Path | None,
        typer.Option(help="The joint task's Y and N. Default: the -QA file beside SUBMISSION."),
    ] = None,
    part: PartOption = None,
    as_json: JsonOption = False,
) -> None:
    """Validate any system's submission, and score it where there are labels."""
    from coliee_hf.evaluation.evaluating import title
    from coliee_hf.submission.formats import SUBMISSION, beside
    from coliee_hf.tasks import TASKS

    recover(submission if submission.is_dir() else submission.parent)
    path = submission / SUBMISSION if submission.is_dir() else submission
    if qa and task not in ("task3", "task3-joint"):
        raise ColieeError(f"{task} has no file of Y and N beside its own; only task3-joint has.")
    task = "task3-joint" if task == "task3" and (qa or beside(path, "QA")) else task
    chosen = TASKS[task]
    loaded = chosen.load(data, year[0] if year else None, language or _language(path))
    result = chosen.score(path, loaded, long_list, part, qa)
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
            typer.echo(f"{title(name):<15} {value:.4f}{'  official' * (name == chosen.measure)}")


def _language(submission: Path) -> str | None:
    """The Japanese exams differ from the English ones, and a run folder tells which it answers."""
    file = submission.parent / "metrics.json"
    facts = read_json(file) if file.is_file() and (submission.parent / MANIFEST).is_file() else {}
    return "jp" if facts.get("language") == "jp" else None


def submit(
    runs: RunsArgument,
    tags: Annotated[
        list[str],
        typer.Option("--tag", help="Up to 12 letters and digits. Once, or once for each run."),
    ],
    out: Annotated[Path, typer.Option(help="The zip to write.")],
) -> None:
    """Check runs, and pack them under the organisers' file names, with their description."""
    from coliee_hf.submission.packing import pack

    for name, source in pack(runs, tags, out).items():
        typer.echo(f"{name:<24} from {source}")
    typer.echo(f"Wrote {out}, with SystemDescription.txt")


def compare(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Run folders, TREC runs or submission files."),
    ],
    style: Annotated[
        Literal["terminal", "markdown", "latex"],
        typer.Option("--format", help="The kind of table."),
    ] = "terminal",
    listed: Annotated[
        int, typer.Option("--queries", min=0, help="How many queries to list for each winner.")
    ] = 10,
    part: PartOption = None,
    task: Annotated[
        TaskName | None, typer.Option(help="For files with no run folder among them.")
    ] = None,
    data: DataOption = None,
    year: YearOption = None,
    language: LanguageOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare runs with paired significance tests, and list the queries where they differ."""
    from coliee_hf import comparison
    from coliee_hf.data import load

    labels = load(task, data, year[0] if year else None, language) if task else None
    result = comparison.compare(runs, labels, part)
    typer.echo(json.dumps(asdict(result), indent=2) if as_json else result.text(style, listed))
