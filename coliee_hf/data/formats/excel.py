"""Excel workbooks, through openpyxl. A formula gives the value that it had when it was saved."""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl

from coliee_hf.files import failing_as, read_package


def sheets(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """Each sheet's name, and its rows of cells as they are shown."""
    with failing_as(f"read {path}"):
        for sheet in openpyxl.load_workbook(read_package(path), True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            yield sheet.title, [[*map(_shown, row)] for row in sheet.iter_rows()]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value).replace("_x000D_", "")


def text_of(path: Path) -> str:
    lines = []
    for name, rows in sheets(path):
        filled = [" | ".join(filter(None, row)) for row in rows if any(row)]
        lines += [f"# {name}", *filled] if filled else []
    return "\n\n".join(lines)
