"""Unpacking a zip into the cache, once, within limits."""

import shutil
import stat
import zipfile
from functools import partial
from pathlib import Path, PureWindowsPath

from coliee_hf.cache import built_once, digest
from coliee_hf.files import failing_as
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import track

MAX_ARCHIVE_BYTES = 16 << 30
"""The most that one archive may hold, unpacked."""

MAX_MEMBERS = 500_000
"""The most files in one archive. Task 1 of 2020 has about 130,000."""


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or was left by an operating system."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def unpack(path: Path) -> Path:
    """The folder in the cache that holds this archive's files. It is whole or absent."""
    with failing_as(f"unpack {path}"), zipfile.ZipFile(path) as archive:
        members = _members(path, archive.infolist())
        key = digest(*(f"{name} {m.file_size} {m.CRC}" for name, m in members.items()))
        return built_once("archives", key, partial(_extract, archive, members, path.name))


def _members(path: Path, entries: list[zipfile.ZipInfo]) -> dict[Path, zipfile.ZipInfo]:
    """The files to unpack, by their relative paths."""
    if len(entries) > MAX_MEMBERS:
        raise ColieeError(f"{path}: more than the limit of {MAX_MEMBERS:,} files for an archive.")
    if sum(entry.file_size for entry in entries) > MAX_ARCHIVE_BYTES:
        raise ColieeError(
            f"{path}: unpacks to more than the limit of {MAX_ARCHIVE_BYTES >> 30} GiB."
        )
    members = {}
    for entry in entries:
        name = PureWindowsPath(entry.filename)  # takes either kind of slash
        if name.anchor or ".." in name.parts:
            raise ColieeError(f"{path}: {entry.filename} leads outside the archive.")
        if entry.filename.endswith(("/", "\\")) or any(map(is_clutter, name.parts)):
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise ColieeError(f"{path}: {entry.filename} is a link. Zip the file itself.")
        if (relative := Path(*name.parts)) in members:
            raise ColieeError(f"{path}: holds {entry.filename} twice.")
        members[relative] = entry
    return members


def _extract(
    archive: zipfile.ZipFile, members: dict[Path, zipfile.ZipInfo], label: str, folder: Path
) -> None:
    for name, member in track(members.items(), f"Unpacking {label}"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # zipfile stops at a member's declared size, so the limit holds for a false one too.
        with archive.open(member) as source, (folder / name).open("wb") as target:
            shutil.copyfileobj(source, target)
