"""The files below a folder or in a zip, listed once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coliee_hf.data.archive import is_clutter, unpack
from coliee_hf.portable.errors import ColieeError

MAX_NESTING = 2
"""How deep zips are opened: a zip of the organisers' zips, and no further."""


class Tree:
    """Every file below `root`, less clutter. A zip counts as a folder of the same name.

    Paths into a zip, such as `data.zip/train/labels.json`, serve for names and messages;
    `real` gives the file to open. `faults` tells of the folders and zips that could not be opened.
    """

    def __init__(self, root: Path) -> None:
        if not root.exists():
            raise ColieeError(f"{root}: no such file or folder.")
        self.root = root
        self.folders: dict[Path, list[str]] = {}
        self.faults: list[str] = []
        self._real: dict[Path, Path] = {}
        if root.is_dir():
            self._walk(root, root, (), 0)
        elif is_zip(root.name):
            self._walk(root, unpack(root), (), 1)

    def files(self, *suffixes: str) -> Iterator[Path]:
        """The files with one of these suffixes, in any letter case."""
        for folder, names in self.folders.items():
            yield from (folder / name for name in names if name.lower().endswith(suffixes))

    def texts(self, folder: Path) -> dict[str, str]:
        """The names of a folder's `.txt` files, by id."""
        return {n[:-4]: n for n in self.folders.get(folder, ()) if n.lower().endswith(".txt")}

    def real(self, path: Path) -> Path:
        """Where a listed file or folder lies on disk."""
        return self._real.get(path) or self._real[path.parent] / path.name

    def parts(self, path: Path) -> list[str]:
        """The names from a file up to the root, in lower case. The root's own name is left out."""
        return [part.lower() for part in reversed(path.relative_to(self.root).parts)]

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Let errors name a file by its place in its zip, and not in the cache."""
        try:
            yield
        except ColieeError as error:
            message = str(error)
            for folder, real in self._real.items():
                if is_zip(folder.name):
                    message = message.replace(str(real), str(folder))
            raise ColieeError(message) from None

    def _walk(self, folder: Path, real: Path, above: tuple[str, ...], nesting: int) -> None:
        if (resolved := os.path.realpath(real)) in above:
            return
        try:
            entries = {e.name: e.is_dir() for e in os.scandir(real) if not is_clutter(e.name)}
        except OSError as error:
            raise ColieeError(f"{folder}: {error.strerror}.") from None
        self._real[folder] = real
        self.folders[folder] = files = []
        for name in sorted(entries):
            try:
                if entries[name]:
                    self._walk(folder / name, real / name, (*above, resolved), nesting)
                elif not is_zip(name):
                    files.append(name)
                elif name[:-4] in entries:  # unpacked already
                    continue
                elif nesting < MAX_NESTING:
                    self._walk(folder / name, unpack(real / name), (*above, resolved), nesting + 1)
                else:
                    self.faults.append(f"{folder / name}: a zip more than {MAX_NESTING} deep.")
            except ColieeError as error:
                self.faults.append(str(error))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def closeness(one: Path, other: Path) -> int:
    """How many leading names two paths share."""
    return len(Path(os.path.commonpath([one, other])).parts)
