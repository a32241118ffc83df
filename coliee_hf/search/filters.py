"""Which documents a search is limited to."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from coliee_hf.data.ids import some
from coliee_hf.portable.errors import ColieeError
from coliee_hf.search.contents import Contents

Where = Mapping[str, object]
"""By a column's name, the value that it must have, or a list of those that it may have."""

Folders = str | Path | Iterable[str | Path]


def allowed(contents: Contents, where: Where | None, folder: Folders | None) -> np.ndarray:
    """One truth value for each document. Names and values match whatever their case."""
    kept = np.ones(len(contents.documents), bool)
    for name, value in (where or {}).items():
        values = value if isinstance(value, list | tuple | set | range) else [value]
        wanted = {_folded(each) for each in values}
        kept &= [cell is not None and _folded(cell) in wanted for cell in _column(contents, name)]
    if folder is not None:
        files = [f"/{_folded(file or '')}/" for file in contents.documents["file"].to_pylist()]
        folders = [folder] if isinstance(folder, str | Path) else folder
        kept &= np.any([_within(files, each) for each in folders], axis=0)
    return kept


def _folded(value: object) -> str:
    """A spreadsheet's 2020.0 is 2020."""
    return normalize("NFKC", str(value)).strip().casefold().removesuffix(".0")


def _column(contents: Contents, name: str) -> list[str | None]:
    rows = [own or () for own in contents.documents["columns"].to_pylist()]
    names = {key for own in rows for key, _ in own}
    if found := {key for key in names if _folded(key) == _folded(name)}:
        return [next((value for key, value in own if key in found), None) for own in rows]
    if (own := {"id": "id", "file": "file", "title": "caption"}.get(_folded(name))) is None:
        known = some(["id", "file", "title", *sorted(names)], 12)
        raise ColieeError(f"This index has no column {name}. It has {known}.")
    return contents.documents[own].to_pylist()


def _within(files: list[str], folder: str | Path) -> list[bool]:
    parts = PurePosixPath(_folded(folder).replace("\\", "/")).parts
    start = "".join(f"/{part}" for part in parts) + "/"
    if not any(inside := [file.startswith(start) for file in files]):
        raise ColieeError(
            f"No indexed file is in {folder}. Name it from within the indexed folder."
        )
    return inside
