"""Files as plain text: a heading's line starts with `#`s, and a form feed ends a page."""

from importlib import import_module
from pathlib import Path

from coliee_hf.files import failing_as, read_text
from coliee_hf.portable.errors import ColieeError

_READERS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".xlsx": "excel",
    **dict.fromkeys((".html", ".htm", ".xhtml", ".md", ".markdown"), "markup"),
}
CONVERTED = (*_READERS,)
SUFFIXES = (".txt", ".text", *CONVERTED)
UNREAD = (".doc", ".rtf", ".odt", ".xls", ".ods", ".pages", ".wpd")


def read(path: Path) -> str:
    """A file's text. Each format's library is imported when it is first needed."""
    if (suffix := path.suffix.lower()) in UNREAD:
        raise ColieeError(f"{path}: {suffix} files are not read. Save it as DOCX, XLSX or PDF.")
    if suffix not in _READERS:
        return read_text(path)
    with failing_as(f"read {path}"):
        return import_module(f"{__name__}.{_READERS[suffix]}").text_of(path)
