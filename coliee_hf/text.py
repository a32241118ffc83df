"""Ways to cut legal text: into paragraphs, sentences, clauses, windows and citation contexts."""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from typing import Literal

from coliee_hf import numerals

PLACEHOLDER = re.compile(
    r"<?(?<![A-Z])[A-Z]++_SUPPRESSED>?|[\[<][^\[\]<>\n]{0,30}(?i:citation|suppressed)[^\[\]<>\n]{0,30}[\]>]"
)
"""What stands where an editor removed a citation."""

_REPORTER = (
    r"(?:[\[(](?:1[6-9]|20)\d\d[\])],? (?:\d{1,3} )?|\b\d{1,4} )"  # [1999] 2, (1999) or 347
    r"(?:[A-Z][A-Za-z]{0,4}\. ?|[A-Z]{2,6} ){1,4}(?:\(?\d(?:d|nd|rd|th)\)? )?\d{1,5}\b"
)
_CITATION = re.compile(f"{PLACEHOLDER.pattern}|{_REPORTER}")
_PARAGRAPH_MARK = re.compile(r"\n[^\S\n]*\[\d{1,4}\](?=\s)")
_FIRST_MARK = re.compile(r"^[^\S\n]*\[1\](?=\s)", re.MULTILINE)
_SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<!\b[A-Zvsp]\.)(?<!\b(?:Mr|Ms|Dr|No|ss|pp|St|Co)\.)(?<!\b(?:Mrs|Inc|Ltd)\.)"
    r"\s+(?=[\"“(]?[A-Z])|(?<=。)"
)
_OPEN, _CLOSE, _BETWEEN = "[（(「]", "[）)」]", "[^（(「）)」]"
_BRACKETED = re.compile(f"{_OPEN}(?:{_BETWEEN}|{_OPEN}{_BETWEEN}*+{_CLOSE})*+{_CLOSE}")

Analysis = Literal[1, 2]
"""The revision of the rules that read text. What was saved under one keeps it.

2 reads Japanese paragraphs, brackets, references and negation, folds accents, indexes the word
"will", and does not fill up a long text's last window.
"""

_FIRST_ITEM = rf"\((?:[ivxl]+|[a-z])\)\s*|{numerals.ITEM}\s"
_ITEM = {1: re.compile(_FIRST_ITEM), 2: re.compile(rf"{_FIRST_ITEM}|{numerals.SUBITEM}\s")}
_NUMBER = {1: re.compile(r"^\(\d+\)\s*"), 2: re.compile(r"^(?:\(\d+\)\s*|[０-９]+\s)")}
_FRENCH = (" de ", " la ", " le ", " les ", " que ", " des ", " du ", " est ")
_ENGLISH = (" the ", " of ", " to ", " that ", " and ", " is ")


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


def letters(text: str) -> str:
    """What stays of a text when its case, width, spaces and punctuation change."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def windows(text: str, size: int) -> list[str]:
    """Pieces of at most about `size` characters, cut at a space where there is one.

    >>> windows("one two three four", 9)
    ['one two', 'three', 'four']
    """
    pieces, start = [], 0
    while len(text) - start > size:
        space = text.rfind(" ", start + size // 2, start + size)
        end = space if space > start else start + size
        pieces.append(text[start:end].strip())
        start = end
    return [*pieces, text[start:].strip()]


def paragraphs(text: str) -> list[str]:
    """Paragraphs: by `[n]` marks where the text has them, else by blank lines, else by lines."""
    parts = _PARAGRAPH_MARK.split("\n" + text)
    if len(parts) < 3:
        parts = re.split(r"\n\s*\n", text)
    if len(parts) < 3:
        parts = text.splitlines()
    return [paragraph for part in parts if (paragraph := squeeze(part))]


def numbered_paragraphs(text: str) -> dict[int, str]:
    """Paragraphs by their `[n]` marks. Where a number recurs, as in a translation, its first."""
    marked = "\n" + text
    numbers = (int(mark.strip()[1:-1]) for mark in _PARAGRAPH_MARK.findall(marked))
    found: dict[int, str] = {}
    for number, paragraph in zip(numbers, _PARAGRAPH_MARK.split(marked)[1:], strict=True):
        found.setdefault(number, squeeze(paragraph))
    return found


def reasons(case: str) -> str:
    """A case's own paragraphs, without the editors' front matter or a French translation."""
    first = _FIRST_MARK.search(case)
    # A "[1]" late in the text opens the footnotes, not the reasons.
    starts = first and first.start() < len(case) * 0.8
    own = paragraphs(case[first.start() :] if first and starts else case)
    english = [p for p in own if sum(map(p.count, _FRENCH)) <= sum(map(p.count, _ENGLISH)) + 1]
    return "\n\n".join(english if len(english) * 4 >= len(own) else own)


def sentences(text: str, analysis: Analysis = 2) -> list[str]:
    """Sentences, kept whole across the usual legal abbreviations and a 。 within brackets.

    >>> sentences("See A v. B at p. 4. The appeal fails.")
    ['See A v. B at p. 4.', 'The appeal fails.']
    """
    line = masked = squeeze(text)
    if analysis > 1 and "。" in line:
        masked = _BRACKETED.sub(lambda aside: aside[0].replace("。", "、"), line)
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(line)]
    return [sentence for start, end in pairwise(ends) if (sentence := line[start:end].strip())]


def provisions(article: str, analysis: Analysis = 2) -> list[str]:
    """An article's numbered paragraphs, each with its items and its proviso."""
    found: list[str] = []
    for line in filter(None, map(squeeze, article.splitlines())):
        if found and _ITEM[analysis].match(line):
            found[-1] += f" {line}"
        else:
            found.append(_NUMBER[analysis].sub("", line))
    return found


def clauses(article: str, analysis: Analysis = 2) -> list[str]:
    """An article's smallest rules: each paragraph, and each item after the words that lead to it.

    >>> clauses("(1) A lease ends on:\\n(i) notice;\\n(ii) loss.")
    ['A lease ends on:', 'A lease ends on: notice;', 'A lease ends on: loss.']
    """
    found, lead = [], ""
    for line in filter(None, map(squeeze, article.splitlines())):
        if item := _ITEM[analysis].match(line):
            found.append(f"{lead} {line[item.end() :]}".strip())
        else:
            lead = _NUMBER[analysis].sub("", line)
            found.append(lead)
    return found


def citations(text: str, apart: int) -> list[re.Match[str]]:
    """A text's citations, less those that start within `apart` characters of an earlier one."""
    found: list[re.Match[str]] = []
    for citation in _CITATION.finditer(text):
        is_apart = not found or citation.start() - found[-1].start() > apart
        found += [citation] * (is_apart and "DATE_" not in citation.group())
    return found


def around(citation: re.Match[str], before: int, after: int) -> str:
    """So many characters on each side of a citation, without any placeholder."""
    text = citation.string[max(0, citation.start() - before) : citation.end() + after]
    return PLACEHOLDER.sub(" ", text)


def citation_contexts(text: str, size: int) -> list[str]:
    """The `size` characters round each citation. Close neighbours share one context."""
    return [around(citation, size // 2, size // 2) for citation in citations(text, size // 4)]


View = Literal[
    "whole",
    "paragraphs",
    "windows",
    "citations",
    "sentences",
    "last-sentence",
    "provisions",
    "clauses",
]

_VIEWS: dict[View, Callable[[str, int], list[str]]] = {
    "whole": lambda text, size: [text],
    "paragraphs": lambda text, size: [w for p in paragraphs(text) for w in windows(p, size)],
    "windows": lambda text, size: windows(squeeze(text), size),
    "citations": lambda text, size: (
        citation_contexts(line := squeeze(text), size) or windows(line, size)
    ),
}
_BY_ANALYSIS: dict[View, Callable[[str, Analysis], list[str]]] = {
    "sentences": sentences,
    "last-sentence": lambda text, analysis: sentences(text, analysis)[-1:],
    "provisions": provisions,
    "clauses": clauses,
}


def cut(text: str, view: View, size: int, analysis: Analysis = 2) -> list[str]:
    """A text's parts under a view; always at least one. `size` bounds windows and paragraphs."""
    parts = _VIEWS[view](text, size) if view in _VIEWS else _BY_ANALYSIS[view](text, analysis)
    return parts or [""]
