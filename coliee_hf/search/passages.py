"""Passages that follow a document: its sections, or its paragraphs where it has none."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from coliee_hf import numerals
from coliee_hf.search.heads import Head, Line, heads_of, lines_of
from coliee_hf.text import sentences, windows

SIZE = 800
"""The most characters in a passage."""

_WRAPPED = 60
"""A shorter line was ended by its writer, and not by the margin."""

_JAPANESE_ITEM = re.compile(
    rf"(?:{numerals.ITEM}|[０-９]{{1,2}}|{numerals.SUBITEM}) "
    r"|(?:（\d{1,2}）|[①-⑳・]) ?(?![ぁ-ん])"  # before a particle, it is a reference
)
ITEM = re.compile(
    r"\(?(?:[a-z]|[ivx]{1,5})\) |\(\d{1,2}\) |[•*-] |[A-Za-z]\. |" + _JAPANESE_ITEM.pattern
)
"""What starts an item of a list, or a numbered paragraph."""


@dataclass(frozen=True)
class Passage:
    """A part of one section.

    Attributes:
        text: Its paragraphs and items, each on a line.
        section: How the section is cited: "clause 7.2", "Article 3" or a heading. May be empty.
        titles: The titles of the section and of those above it.
        order: The section's place in its document.
        pages: The first and the last; (0, 0) in a document that has none.
    """

    text: str
    section: str = ""
    titles: str = ""
    order: int = 0
    pages: tuple[int, int] = (0, 0)


def passages_of(text: str) -> list[Passage]:
    """At least one. Every word is in one of them, but for those of running headers."""
    lines = lines_of(text)
    heads = heads_of(lines)
    repeated = {label for label, count in Counter(h.label for h in heads).items() if count > 1}
    starts = [0, *(head.line for head in heads), len(lines)]
    found, waiting, above = [], [], []  # type: ignore[var-annotated]
    for order, head in enumerate([None, *heads]):
        own = lines[starts[order] : starts[order + 1]]
        if head:
            above = [*_parents(above, head), head]
            own = [*own[: head.length], Line("", own[0].page), *own[head.length :]]
        following = heads[order] if order < len(heads) else None
        is_empty = head and not any(line.text for line in own[head.length :])
        is_above = following and head in _parents(above, following)
        if (
            head
            and following
            and is_empty
            and is_above
            and (not head.kind or head.kind != following.kind)
        ):
            waiting += own  # a title with no text goes with the first section under it
            continue
        cited = above[-2:] if head and head.label in repeated else above[-1:]
        section = ", ".join(
            h.label for h in cited if h is head or h.kind not in ("", head and head.kind)
        )
        titles = ". ".join(filter(None, (each.title for each in above[-3:])))
        for part, pages in _packed([*waiting, *own]):
            found.append(Passage(part, section, titles, order, pages if "\f" in text else (0, 0)))
        waiting = []
    return found or [Passage("")]


def _parents(above: list[Head], head: Head) -> list[Head]:
    """A head ends the last one of its kind and depth, and all below that."""
    for at, other in enumerate(above):
        contains = other.number and other.number == head.number[: len(other.number)] != head.number
        is_lower_heading = not head.number and not other.number and other.kind >= head.kind
        if is_lower_heading or (other.kind == head.kind and not contains):
            return above[:at]
    return above


def _starts_item(line: str, block: Sequence[Line]) -> bool:
    if _JAPANESE_ITEM.match(line):  # the item before it ends with no mark
        return True
    is_short_item = ITEM.match(block[0].text) and len(block[-1].text) < _WRAPPED
    has_ended = is_short_item or re.search(r"[.:;。]$|; \w+$", block[-1].text)
    return bool(ITEM.match(line) and has_ended)


def _blocks(lines: Sequence[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    for line in lines:
        if block and (not line.text or _starts_item(line.text, block)):
            yield block
            block = []
        block += [line] * bool(line.text)
    yield from [block] * bool(block)


def _pieces(block: list[Line]) -> Iterator[tuple[str, int, int]]:
    """A paragraph whole, or by sentences if it is long or spans pages; each with its pages."""
    text = " ".join(line.text for line in block)
    if len(text) <= SIZE and block[0].page == block[-1].page:
        yield text, block[0].page, block[0].page
        return
    ends, at = [*accumulate(len(line.text) + 1 for line in block)], 0
    for piece in (piece for sentence in sentences(text) for piece in windows(sentence, SIZE)):
        start = text.find(piece, at)
        at = start + len(piece)
        yield piece, block[bisect(ends, start)].page, block[bisect(ends, at - 1)].page


def _packed(lines: Sequence[Line]) -> Iterator[tuple[str, tuple[int, int]]]:
    text, first, last = "", 0, 0
    for block in _blocks(lines):
        for number, (piece, start, end) in enumerate(_pieces(block)):
            is_full = len(text) + len(piece) >= SIZE
            if text and (is_full or (start > first and len(text) > SIZE // 8)):
                yield text, (first, last)
                text = ""
            first, last = first if text else start, end
            text += (" " if number else "\n") * bool(text) + piece
    yield from [(text, (first, last))] * bool(text)
