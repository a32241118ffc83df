"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data", help="The organisers' folder or zip. Default: COLIEE_DATA, else the sample."
    ),
]
YearOption = Annotated[
    int | None, typer.Option(help="The competition year. Default: the newest in the data.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
