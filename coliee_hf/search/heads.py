"""Which lines of a document start its articles, sections and numbered clauses.

A line may look like a head and be a reference, a list's item or an entry in a table of contents.
The heads are the run of such lines whose numbers follow each other best.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from coliee_hf.numerals import NUMBER, value
from coliee_hf.text import letters, squeeze

_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_COUNTED = {word: number for number, word in enumerate(_WORDS.split(), 1)}
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_LATIN = {"bis": 2, "ter": 3, "quater": 4, "quinquies": 5}
_DIGITS = rf"\d{{1,4}}(?:[.\-–]\d{{1,4}}){{0,5}}(?: ?(?:{'|'.join(_LATIN)})|[A-Za-z])?"
_KEYWORDS = (
    "article|section|clause|rule|regulation|chapter|part|title|schedule|annex|appendix|exhibit"
)
_AFTER = r"(?:[.:]?\s*$|(?:[.:]?\s*[-–—]+\s*|[.:]?\s+|\.?(?=\(\d+\) [A-Z]))(?P<rest>.*))"
_PATTERNS = [
    rf"(?P<word>(?i:{_KEYWORDS})\b|Art\.|Sec\.|SEC\.|§)\s?"
    rf"(?P<number>{_DIGITS}|[IVXLC]{{1,7}}|[A-Z]|(?i:{'|'.join(_COUNTED)})){_AFTER}",
    rf"第(?P<number>{NUMBER}(?P<word>[編章節条])(?:の{NUMBER})*)(?:\s+|$|(?=[（(]))(?P<rest>.*)",
    r"(?P<word>\[)(?P<number>\d{1,4})\](?:\s+|$)(?P<rest>.*)",
    rf"(?P<word>)(?P<number>\d{{1,3}}(?:\.\d{{1,3}}){{1,5}}|\d{{1,3}}[A-Z]?(?=\.| [A-Z])){_AFTER}",
]
_HEADS = [re.compile(pattern) for pattern in _PATTERNS]
_SPELT_OUT = {"art.": "Article", "sec.": "Section"}
_MARKED = re.compile(r"(#{1,6}) +(.*)")
_RULE = re.compile(r"([-=*~_^])\1{2,}")
_LEADER = re.compile(r"(?:\. ?){4} ?\d{1,4}$|… ?\d{1,4}$")
_ENDED = re.compile(r"(?:[.:;!?。][\"”’)\]]?|\))$")
_UNFINISHED = re.compile(
    rf"(?:,|\b(?:of|in|to|under|by|with|and|or|see|the|at|on|from|(?i:{_KEYWORDS})s?))$"
)
_RUN_IN = re.compile(r"((?:[A-Z][\w'’,-]*|of|and|or|for|to|the|in)(?: |\.(?: |$))){1,8}(?<=[. ])")
_LOOK_BACK, _CONTENTS_TEXT = 40, 60


class Line(NamedTuple):
    """`level` is that of a heading which the file marks as one, and else 0."""

    text: str
    page: int
    level: int = 0


@dataclass(frozen=True)
class Head:
    """`kind` is its keyword, "" for a bare number, or `#`s for a heading with no number."""

    line: int
    kind: str
    number: tuple[int, ...]
    label: str
    title: str
    length: int
    """How many lines hold no more than its number and title."""
    evidence: float


def lines_of(text: str) -> list[Line]:
    """Without the frames, underlines and `#`s that mark headings, or later running headers."""
    spelt = "|".join(_COUNTED)
    text = re.sub(rf"(?m)(?:^|(?<=\f))(CHAPTER|PART|ARTICLE)\n((?i:{spelt})|\d+)$", r"\1 \2", text)
    pages = [page.split("\n") for page in text.split("\f")]
    running, lines = _running(pages), []  # type: ignore[var-annotated]
    for page, own in enumerate(pages):
        for at, raw in enumerate(own):
            line = raw.strip()
            if len(line) > 2 and line[0] == line[-1] == "*" and line[1].isspace():
                line = line[1:-1].strip()
            if (page, at) in running:
                continue
            if _RULE.fullmatch(line):
                if lines and 0 < len(lines[-1].text) <= len(line) + 2 < 2 * len(lines[-1].text) + 9:
                    lines[-1] = lines[-1]._replace(level="*=-".find(line[0]) % 4 + 1)
                line = ""
            marked = _MARKED.match(raw)
            level, line = (len(marked[1]), marked[2]) if marked else (0, line)
            lines.append(Line(squeeze(line), page + 1, level))
    return lines


def _running(pages: list[list[str]]) -> set[tuple[int, int]]:
    """Lines at a page's edge that hold its number, or that repeat those of earlier pages."""
    found = set()
    filled = [[at for at, line in enumerate(page) if line.strip()] for page in pages]
    for edge in (0, 1, -2, -1) if len(pages) > 1 else ():
        places = [
            (page, own[edge]) for page, own in enumerate(filled) if len(own) > abs(edge + 0.5)
        ]
        texts = {(p, at): text for p, at in places if len(text := pages[p][at].strip()) < 120}
        offsets = {
            place: {int(n) - place[0] for n in re.findall(r"(?<!\S)\d{1,4}(?!\S)", text)}
            for place, text in texts.items()
            if not ((match := _match(text.lstrip("# "))) and match["word"]) and text[-1] != "."
        }
        usual = Counter(offset for own in offsets.values() for offset in own).most_common(1)
        if usual and usual[0][1] > max(1, len(pages) / 2):
            found |= {place for place, own in offsets.items() if usual[0][0] in own}
        counts, seen = Counter(texts.values()), set()
        for place, text in texts.items():
            if text in seen and counts[text] >= min(3, len(pages)) and not _ENDED.search(text):
                found.add(place)
            seen.add(text)
    return found


def heads_of(lines: Sequence[Line]) -> list[Head]:
    """The heads of a document, in order."""
    candidates = _without_contents(list(_candidates(lines)), lines)
    heads = [head for head in candidates if not head.number]
    for kind in {head.kind for head in candidates if head.number}:
        own = [head for head in candidates if head.number and head.kind == kind]
        if not kind and any(lines[head.line].level for head in own):  # the rest are lists' items
            own = [head for head in own if lines[head.line].level or head.number[1:]]
        if kind == "[" and _are_notes(own, lines):
            continue
        others = [h.line for h in candidates if h.kind not in ("", "[", kind) and h.length]
        heads += _best_run(own, others, lines)
    return sorted(heads, key=lambda head: head.line)


def _are_notes(marks: list[Head], lines: Sequence[Line]) -> bool:
    """A note's number, unlike a paragraph's, has stood in the text before it."""
    first: dict[int, int] = {}
    for at, line in enumerate(lines):
        for number in re.findall(r"(?<=.)\[(\d{1,4})\]", line.text):
            first.setdefault(int(number), at)
    return 2 * sum(first.get(m.number[0], m.line) < m.line for m in marks) > len(marks)


def _match(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in _HEADS)), None)


def _is_title(text: str) -> bool:
    return len(text) < 90 and text[:1] != "(" and not _ENDED.search(text) and text[-1:] != ","


def _candidates(lines: Sequence[Line]) -> Iterator[Head]:
    free_from = 0  # the line after the last title
    for at, line in enumerate(lines):
        if at < free_from or not line.text or _LEADER.search(line.text):
            continue
        if match := _match(line.text):
            head = _numbered(match, lines, at, at == free_from or _stands_free(lines[at - 1]))
        else:
            head = (
                Head(at, "#" * line.level, (), line.text, line.text, 1, 0) if line.level else None
            )
        if head:
            free_from = at + head.length
            yield head


def _stands_free(before: Line) -> bool:
    """Whether the line after this one can start something, and does not carry on its sentence."""
    is_short = len(before.text) < 60 and not _UNFINISHED.search(before.text)
    return is_short or bool(before.level or _ENDED.search(before.text))


def _numbered(match: re.Match[str], lines: Sequence[Line], at: int, free: bool) -> Head | None:
    word, written, rest, line = match["word"], match["number"], match["rest"] or "", lines[at]
    runs_on = bool(re.match(r"(?:\(\w+\) ?)*[a-z,]", rest))
    if word and runs_on and not line.level:
        return None
    after = [*(each.text for each in lines[at + 1 : at + 4]), "", ""]
    run_in = _RUN_IN.match(rest)
    title = run_in[0] if run_in and run_in[0].strip()[-1] == "." else ""
    is_bare = (_is_title(rest) and not after[0][:1].islower()) or (rest and title == rest)
    length = int(bool(is_bare or (line.level and len(rest) < 120)))
    title = rest if length else title
    below = int(not after[0])
    if not rest and after[below] and _is_title(after[below]) and not _match(after[below]):
        title, length = (after[below], 2 + below) if not after[below + 1][:1].islower() else ("", 1)
    evidence = 10 * bool(line.level) + bool(title or length) - 2 * runs_on - 2.5 * (not free)
    evidence += 0.5 * (bool(word) or "." in written) + 0.3 * (not at or not lines[at - 1].text)
    if not word and "." not in line.text[: len(written) + 1]:  # "30 Days after ..."
        evidence -= 1.5 if length else 4
    kind = _SPELT_OUT.get(word.lower(), word.capitalize())
    label = {"": "clause", "[": "para."}.get(
        kind, kind
    ) + f" {_COUNTED.get(written.lower(), written)}"
    label = f"第{written}" if line.text[0] == "第" else label
    return Head(at, kind, _number(written), label, title.strip(". "), length, evidence)


def _number(written: str) -> tuple[int, ...]:
    """6bis is (6, 2), as 6.2 and 6B are."""
    if written.lower() in _COUNTED:
        return (_COUNTED[written.lower()],)
    if set(written) <= _ROMAN.keys() and written not in ("C", "L"):
        worths = [*map(_ROMAN.__getitem__, written), 0]
        return (sum(-a if a < b else a for a, b in pairwise(worths)),)
    parts = re.findall(f"{NUMBER}|{'|'.join(_LATIN)}|[A-Za-z]", written)
    return tuple(
        _LATIN.get(part, ord(part[0].lower()) - 96)
        if part.isascii() and part.isalpha()
        else value(part)
        for part in parts
    )


def _without_contents(heads: list[Head], lines: Sequence[Line]) -> list[Head]:
    """An entry in a table of contents recurs later, and has no text of its own."""
    keys = [(head.number, re.sub(r"\d+$", "", letters(head.title))[:12]) for head in heads]
    last = {key: at for at, key in enumerate(keys)}
    numbers = {head.number: at for at, head in enumerate(heads) if head.number}
    recurs = [
        head.length > 0
        and not lines[head.line].level
        and (last[key] > at or (numbers.get(head.number, 0) > at and head.title[-1:].isdigit()))
        for at, (head, key) in enumerate(zip(heads, keys, strict=True))
    ]
    ends = [*(head.line for head in heads[1:]), len(lines)]
    lengths = [
        sum(len(x.text) for x in lines[h.line + h.length : e])
        for h, e in zip(heads, ends, strict=False)
    ]
    has_text = [
        length >= _CONTENTS_TEXT or (length and _ENDED.search(lines[end - 1].text))
        for length, end in zip(lengths, ends, strict=False)
    ]
    listed = [again and not own for again, own in zip(recurs, has_text, strict=True)]
    return [
        head
        for at, head in enumerate(heads)
        if not (recurs[at] and at and listed[at - 1])
        and not (listed[at] and any(recurs[at + 1 : at + 2]))
    ]


def _step(before: tuple[int, ...], number: tuple[int, ...]) -> float | None:
    """How well one number follows another; None if it goes back."""
    if number <= before:
        return None
    padded = (*before, *[0] * len(number))
    at = next((at for at, part in enumerate(number) if part != padded[at]), 0)
    gap = number[at] - padded[at] - 1 + sum(max(part - 1, 0) for part in number[at + 1 :])
    return 2 if gap <= 0 else 0.5 if gap <= 2 else -1.2


def _best_run(own: list[Head], others: list[int], lines: Sequence[Line]) -> list[Head]:
    """Numbers rise, and start again only at a marked heading or after a head of another kind."""
    above = [bisect(others, head.line) for head in own]
    scores: list[float] = []
    links: list[int] = []
    best = -1
    for at, head in enumerate(own):
        is_first, is_marked = max(head.number) <= 1, bool(lines[head.line].level)
        options = [(0.0 if is_first else -1.2, -1)]
        for earlier in {*range(max(0, at - _LOOK_BACK), at), best} - {-1}:
            step = _step(own[earlier].number, head.number)
            are_marked = is_marked and lines[own[earlier].line].level
            if step is None and (are_marked or (is_first and above[earlier] < above[at])):
                step = 0
            options += [] if step is None else [(scores[earlier] + step, earlier)]
        score, link = max(options)
        scores.append(score + head.evidence)
        links.append(link)
        best = at if best < 0 or scores[at] > scores[best] else best
    run = []
    at = best if own and scores[best] > (0.2 if own[best].kind else 1.9) else -1
    while at >= 0:
        run.append(own[at])
        at = links[at]
    return run
