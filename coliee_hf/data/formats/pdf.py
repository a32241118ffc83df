"""PDF, through PDFium."""

import re
import threading
from pathlib import Path
from typing import Any

import pypdfium2

from coliee_hf.data.ids import some
from coliee_hf.files import MAX_DOCUMENT_BYTES, read_bytes
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.text import letters

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe
_FEW_LETTERS = 40
"""A scanned page may still have a stamp or a number as text."""


def text_of(path: Path) -> str:
    with _ONE_AT_A_TIME, pypdfium2.PdfDocument(read_bytes(path, MAX_DOCUMENT_BYTES)) as document:
        titles: dict[int, dict[str, int]] = {}
        for mark in document.get_toc():
            if place := mark.get_dest():
                titles.setdefault(place.get_index(), {})[letters(mark.get_title())] = mark.level + 1
        pages, scanned = [], []
        for number, page in enumerate(document):
            pages.append(text := _page(page, titles.get(number, {})))
            if len(text) < _FEW_LETTERS and _is_a_picture(page):
                scanned.append(str(number + 1))
            page.close()
    if len(scanned) == len(pages) or not any(pages):
        raise ColieeError(f"{path}: has no text, and may be a scan. Run OCR on it first.")
    if scanned:
        log.warning("%s: these pages are scans, with no text: %s.", path, some(scanned))
    return "\f".join(pages)


def _page(page: Any, titles: dict[str, int]) -> str:
    """The lines that the outline names are its headings."""
    # PDFium marks a hyphen at the end of a line, and has joined the word.
    text = re.sub("[\x02\ufffe]", "", page.get_textpage().get_text_bounded())
    lines = []
    for line in text.splitlines():
        forms = (line, re.sub(r"^[\d.]+ ", "", line)) if titles and letters(line) else ()
        level = next(filter(None, (titles.pop(letters(form), 0) for form in forms)), 0)
        lines.append(f"{'#' * min(level, 6)} {line}" if level or line[:1] == "#" else line)
    return "\n".join(lines).strip("\n")


def _is_a_picture(page: Any) -> bool:
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    return (
        sum((right - left) * (top - low) for left, low, right, top in bounds) > width * height / 3
    )
