"""Reading text, and writing outputs so that they are whole or absent."""

import json
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from filelock import FileLock

from coliee_hf.portable.errors import ColieeError

MAX_FILE_BYTES = 64 << 20
"""The largest single text file that is read. The longest known case is under 1 MiB."""

_ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]
_JAPANESE_WORD = re.compile("[ぁ-ヿ\u4e00-\u9fff]{2}")

MANIFEST = ".coliee-files.json"
_LOCK, _DRAFT, _READY = ".coliee-lock", ".coliee-draft", ".coliee-ready"


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """A file's text, from UTF-8, UTF-16, Shift-JIS or Windows-1252, and with any line ends."""
    try:
        if path.stat().st_size > limit:
            raise ColieeError(f"{path}: larger than the limit of {limit >> 20} MiB for one file.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise ColieeError(f"{path}: {error.strerror}.") from None
    if text is None or "\0" in text:
        raise ColieeError(f"{path}: not text in UTF-8, UTF-16, Shift-JIS or Windows-1252.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes) -> str | None:
    """The library's own first choice misreads some valid UTF-8, and takes "’s" for a kanji."""
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = max(
        readings,
        key=lambda reading: (
            reading.bom or "utf_8" in reading.could_be_from_charset,
            reading.encoding == "cp1252" or 2 * bool(_JAPANESE_WORD.search(str(reading))),
        ),
        default=None,
    )
    return None if best is None else str(best)


def read_json(path: Path, **options: Any) -> Any:
    """A JSON file's value. `options` go to `json.loads`."""
    try:
        return json.loads(read_text(path), **options)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ColieeError(f"{path}: not valid JSON: {error}.") from None


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """A JSON object whose "format" this release can read."""
    table = read_json(path)
    found = table.get("format") if isinstance(table, dict) else None
    if found != version:
        raise ColieeError(
            f"{path}: format {found!r}, but this release reads format {version}. Upgrade coliee-hf."
        )
    return table


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    """For calls into libraries that report a full disk or a damaged file by any exception type."""
    try:
        yield
    except ColieeError:
        raise
    except Exception as error:
        raise ColieeError(f"Cannot {action}: {error}") from error


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_directory(out: Path) -> Iterator[Path]:
    """Yield a draft folder, whose files replace our earlier ones in `out` if the block succeeds.

    A manifest lists the files that we wrote; no other file is ever replaced or removed. One rename
    marks the draft as ready, and from then on `recover` can finish the move after a kill.
    """
    check_writable(out)
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / _LOCK):
        _move_in(out)
        draft = out / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            names = _files_below(draft)
            check_writable(out, names)
            write_json(draft / MANIFEST, names)
            draft.rename(out / _READY)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _move_in(out)


def check_writable(out: Path, names: Iterable[str] = ()) -> None:
    """Refuse an output folder in which one of these names is taken by something not ours."""
    if out.exists() and not out.is_dir():
        raise ColieeError(f"{out} is a file. Name a folder for the output.")
    recover(out)
    ours = _written(out)
    taken = {parent.as_posix() for name in ours for parent in Path(name).parents} | ours
    for name in names:
        if name not in taken and ((out / name).exists() or (out / name).is_symlink()):
            raise ColieeError(
                f"{out / name} was not written by coliee, and would be replaced. "
                "Move it, or name another output folder."
            )


def recover(out: Path) -> Path:
    """Finish a move that a kill interrupted. Call it before reading an output folder."""
    if (out / _READY).exists():
        with FileLock(out / _LOCK):
            _move_in(out)
    return out


def _files_below(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def _written(folder: Path) -> set[str]:
    """The manifest's names, less any that lead outside the folder."""
    names = read_json(folder / MANIFEST) if (folder / MANIFEST).exists() else []
    return {name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())}


def _move_in(out: Path) -> None:
    ready = out / _READY
    if (ready / MANIFEST).exists():
        names = _written(ready)
        for name in _written(out) - names:
            (out / name).unlink(missing_ok=True)
            for parent in (out / parent for parent in Path(name).parents[:-1]):
                if parent.is_dir() and not any(parent.iterdir()):
                    parent.rmdir()
        for name in [*sorted(names), MANIFEST]:
            if (ready / name).exists():
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (ready / name).replace(out / name)
    shutil.rmtree(ready, ignore_errors=True)
