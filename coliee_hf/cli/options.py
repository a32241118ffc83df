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
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
