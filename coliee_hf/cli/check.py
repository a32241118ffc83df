"""`coliee check`: what a download holds."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from coliee_hf.cli.options import JsonOption, LanguageOption, YearOption
from coliee_hf.portable.errors import ColieeError


def check(
    data: Annotated[
        Path | None,
        typer.Argument(
            help="The organisers' folder or zip. Default: COLIEE_DATA, else the sample."
        ),
    ] = None,
    asked: YearOption = None,
    language: LanguageOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read the data, and show the tasks, years and counts that are in it."""
    from coliee_hf.data.source import EXPECTED, Source
    from coliee_hf.data.summary import summarise

    year = asked[0] if asked else None
    source = Source(data, language)
    found: dict[str, Any] = {}
    absent, errors = {}, []
    for task, expected in EXPECTED.items():
        try:
            years = {release.year for release in source.releases(task)}
            if not years:
                absent[task] = f"not found (expected {expected})"
            elif year is not None and year not in years:
                absent[task] = f"no year {year}"
            elif language == "jp" and task in ("task1", "task2") and years != {None}:
                absent[task] = "in English only"
            elif years == {None} and any(each["source"] == "own" for each in found.values()):
                absent[task] = "the same collection"
            else:
                found[task] = summarise(source, task, year)
        except ColieeError as error:
            errors.append(str(error))
    others = [f"{task}: {reason}" for task, reason in absent.items()]
    if not found and not errors:
        raise ColieeError("\n  ".join([f"{source.tree.root}: nothing to read.", *others]))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        for task, summary in found.items():
            _show(task, summary)
        print(*others, sep="\n", end="\n" if others else "")
    if errors:
        raise ColieeError("\n".join(dict.fromkeys(errors)))


def _show(task: str, summary: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    print(f"{task}, {summary['year'] or 'no year'} ({summary['source']}): {summary['where']}")
    if summary["years"]:
        print("Years:", *summary["years"])
    others = [
        f"--language {other}" for other in summary["languages"] if other != summary["language"]
    ]
    print(f"Language: {summary['language']}", *(f"(also {other})" for other in others))
    splits = summary["splits"]
    table = Table("", *(Column(name, justify="right") for name in splits), box=box.SIMPLE_HEAD)
    for count in splits["train"]:
        table.add_row(count.replace("_", " "), *(_cell(s[count]) for s in splits.values()))
    Console().print(table)
    if exams := summary["exams"].items():
        counts = (f"{exam} {n['queries']}/{n['gold']}" for exam, n in exams)
        print("Questions/gold articles:", ", ".join(counts))
    print(*summary["notes"], "", sep="\n")


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"
