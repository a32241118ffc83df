"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data", help="The organisers' folder or zip. Default: COLIEE_DATA, else the sample."
    ),
]


def _one_year(years: list[int] | None) -> list[int] | None:
    if years and len(set(years)) > 1:
        raise typer.BadParameter("this command takes one year.")
    return years


YearOption = Annotated[
    list[int] | None,
    typer.Option(
        "--year", callback=_one_year, help="The competition year. Default: the newest in the data."
    ),
]
LanguageOption = Annotated[
    Literal["en", "jp"] | None,
    typer.Option(help="English or Japanese, where the data holds both. Default: en."),
]
LlmOption = Annotated[
    str | None,
    typer.Option(
        "--llm",
        metavar="URL",
        help="An OpenAI-compatible chat server, which receives the text. Its key is read from "
        "COLIEE_LLM_API_KEY.",
    ),
]
LlmModelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--llm-model", metavar="NAME", help="Repeatable, for a vote. Default: its only one."
    ),
]
LlmConcurrencyOption = Annotated[
    int, typer.Option("--llm-concurrency", min=1, help="The most requests at a time.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
