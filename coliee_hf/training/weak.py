"""Pairs of a claim and its support, mined from case text with no labels."""

import re
from collections.abc import Iterable, Iterator

from coliee_hf.text import PLACEHOLDER, numbered_paragraphs, reasons, sentences, squeeze
from coliee_hf.training.examples import TrainingGroup

_MARKER = re.compile(
    r"(?:Therefore|Accordingly|Thus|Consequently|Hence|As a result(?=,)|It follows that|"
    r"In other words|In short|In sum),? (.+)"
)
# The order that ends a judgment follows from all of it, not from its own paragraph.
_DISPOSAL = re.compile(
    r"\b(?:application|appeal|motion|action|petition|judgment)\b.{0,50}"
    r"\b(?:dismiss|allow|grant|den[iy]|affirm|revers|fail)|\bcosts\b|\bcertif|\bset aside\b"
)
_QUOTATION = re.compile(r"[\"“]([A-Za-z][^\"“”]{60,400})[\"”]")
_POINTER = re.compile(r" - See paragraphs? (\d{1,4})(?: (?:to|and) (\d{1,4}))?\.")
_MIN_WORDS, _KEY_LENGTH, _NEGATIVES = 8, 60, 3
_HOLDING_WORDS, _MOST_PARAGRAPHS, _SHARED = range(12, 100), 10, 0.4

_FEW = 100
"""Conclusions teach the least, so they are used only if the other rules find fewer claims."""


def mine(cases: Iterable[str], limit: int) -> list[TrainingGroup]:
    """Up to `limit` claims, each with its support and other paragraphs of that case.

    A claim is a headnote's holding, supported by a paragraph that it points to; a sentence that
    quotes another case, supported by the paragraph that it quotes; or a sentence that opens with a
    conclusion marker, supported by the sentences before it.
    """
    holdings: dict[str, TrainingGroup] = {}
    concluded: dict[str, tuple[list[str], str, str]] = {}
    sources: dict[str, tuple[list[str], str]] = {}
    quoting: list[tuple[list[str], str, str]] = []
    for case in cases:
        holdings |= {group.query: group for group in _holdings(case) if group.negatives}
        if len(holdings) >= limit:
            break
        if len(concluded) >= limit:  # the sources of a whole corpus would not fit in memory
            continue
        paragraphs = [*map(_plain, reasons(case).split("\n\n"))]
        for paragraph in paragraphs:
            own = sentences(paragraph)
            for claim, support in _conclusions(own):
                concluded.setdefault(claim, (paragraphs, paragraph, support))
            for sentence in own:
                if quotation := _QUOTATION.search(sentence):
                    quoting.append((paragraphs, sentence, quotation[1][:_KEY_LENGTH].lower()))
                elif '"' not in paragraph:
                    sources.setdefault(sentence[:_KEY_LENGTH].lower(), (paragraphs, paragraph))
    found = holdings | {
        sentence: _group(sentence, source[1], source[0], [source[1]])
        for own_case, sentence, key in quoting
        if (source := sources.get(key)) and source[0] != own_case
    }
    if len(found) < min(_FEW, limit):
        for claim, (paragraphs, paragraph, support) in concluded.items():
            # The paragraphs that are closest to a conclusion often support it too.
            _, far = _negatives(claim, paragraphs, [paragraph])
            found[claim] = TrainingGroup(claim, [support], far)
    return [group for group in found.values() if group.negatives][:limit]


def _plain(text: str) -> str:
    return squeeze(PLACEHOLDER.sub("", text))


def _words(text: str) -> set[str]:
    return {word for word in text.lower().split() if len(word) > 3}


def _holdings(case: str) -> Iterator[TrainingGroup]:
    """A headnote ends as in "... - The court held that ... - See paragraphs 14 to 19."."""
    pointers = [*_POINTER.finditer(case)]
    by_number = numbered_paragraphs(case) if pointers else {}
    by_number = {number: _plain(text) for number, text in by_number.items()}
    for pointer in pointers:
        line = case[case.rfind("\n", 0, pointer.start()) + 1 : pointer.start()]
        claim, first, last = line.split(" - ")[-1], int(pointer[1]), int(pointer[2] or pointer[1])
        if '"' in claim or len(claim.split()) not in _HOLDING_WORDS:
            continue
        asked = _words(claim)
        named = [text for n, text in by_number.items() if first <= n <= last and text]
        shared = {text: len(asked & _words(text)) for text in named}
        best = max(named, key=lambda text: shared[text] / len(text) ** 0.25, default="")
        if best and last - first <= _MOST_PARAGRAPHS and shared[best] >= _SHARED * len(asked):
            yield _group(claim, best, [*by_number.values()], named)


def _conclusions(own: list[str]) -> Iterator[tuple[str, str]]:
    for at, sentence in enumerate(own):
        marked = _MARKER.fullmatch(sentence)
        if marked and at >= 2 and len(marked[1].split()) >= _MIN_WORDS:
            claim = marked[1][0].upper() + marked[1][1:]
            if not _DISPOSAL.search(claim):
                yield claim, " ".join(own[max(0, at - 5) : at] + own[at + 1 : at + 2])


def _group(claim: str, support: str, paragraphs: list[str], home: list[str]) -> TrainingGroup:
    close, far = _negatives(claim, paragraphs, home)
    return TrainingGroup(claim, [support], [*dict.fromkeys(close + far)])


def _negatives(claim: str, paragraphs: list[str], home: list[str]) -> tuple[list[str], list[str]]:
    """The paragraphs closest in wording, and a spread of the rest, or of all if there are few."""
    asked = _words(claim)
    others = [p for p in paragraphs if p not in home and len(p.split()) >= 2 * _MIN_WORDS]
    others.sort(key=lambda p: -len(asked & _words(p)) / len(p) ** 0.5)
    rest = others[_NEGATIVES:] or others
    return others[:_NEGATIVES], rest[:: max(1, len(rest) // _NEGATIVES)][:_NEGATIVES]
