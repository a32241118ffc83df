"""Reading text and JSON files, within limits."""

import codecs
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import CharsetMatch, from_bytes

from coliee_hf.portable.errors import ColieeError

MAX_FILE_BYTES = 64 << 20
"""The largest single text file that is read. The longest known case is under 1 MiB."""

MAX_DOCUMENT_BYTES = 512 << 20
"""The largest PDF, Word or Excel file that is read, packed or unpacked."""

_ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]
_JAPANESE_WORD = re.compile("[ぁ-ヿ\u4e00-\u9fff]{2}")


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """A file's text, from UTF-8, UTF-16, Shift-JIS or Windows-1252, and with any line ends."""
    text = decode(read_bytes(path, limit))
    if text is None or "\0" in text:
        raise _not_text(path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    with _reading(path, limit):
        return path.read_bytes()


def read_package(path: Path) -> BytesIO:
    """A Word or Excel file, which is a zip, once its unpacked size is known to be in bounds."""
    content = BytesIO(read_bytes(path, MAX_DOCUMENT_BYTES))
    if not zipfile.is_zipfile(content):
        raise ColieeError(f"{path}: damaged, locked with a password, or no {path.suffix} file.")
    if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > MAX_DOCUMENT_BYTES:
        raise ColieeError(f"{path}: unpacks to over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB.")
    return content


def read_lines(path: Path, limit: int) -> Iterator[str]:
    """A large file's lines, one at a time. Its first lines that are not ASCII tell its encoding."""
    with _reading(path, limit):
        with path.open("rb") as file:
            start = file.read(2)
            file.seek(0)
            telling = (line for line in file if not line.isascii())
            wide = start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            reading = _reading_of(
                "text".encode("utf-16") if wide else b"".join(islice(telling, 2000))
            )
        if reading is None:
            raise _not_text(path)
        is_utf8 = "utf_8" in reading.could_be_from_charset
        with path.open(encoding="utf-8-sig" if is_utf8 else reading.encoding) as text:
            for line in text:
                if "\0" in line:
                    raise _not_text(path)
                yield line


@contextmanager
def _reading(path: Path, limit: int) -> Iterator[None]:
    try:
        if path.stat().st_size > limit:
            raise ColieeError(f"{path}: larger than the limit of {limit >> 20} MiB for one file.")
        yield
    except UnicodeError:
        raise _not_text(path) from None
    except OSError as error:
        raise ColieeError(f"{path}: {error.strerror}.") from None


def _not_text(path: Path) -> ColieeError:
    return ColieeError(f"{path}: not text in UTF-8, UTF-16, Shift-JIS or Windows-1252.")


def decode(data: bytes) -> str | None:
    reading = _reading_of(data)
    return None if reading is None else str(reading)


def _reading_of(data: bytes) -> CharsetMatch | None:
    """The library's own first choice misreads some valid UTF-8, and takes "’s" for a kanji.

    So it is asked only which encodings fit, and spends no time on samples to rank them.
    """
    options: dict[str, Any] = {"threshold": 100, "steps": 1, "chunk_size": 8}
    readings = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, **options)
    return max(readings, key=_preference, default=None)


def _preference(reading: CharsetMatch) -> int:
    if reading.bom or "utf_8" in reading.could_be_from_charset:
        return 3
    return 1 if reading.encoding == "cp1252" else 2 * bool(_JAPANESE_WORD.search(str(reading)))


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
    if found not in range(1, version + 1):
        raise ColieeError(
            f"{path}: format {found!r}, but this release reads up to {version}. Upgrade coliee-hf."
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
