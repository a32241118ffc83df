"""Pairs of a claim and its support, mined from case text with no labels."""

import re
from collections.abc import Iterable, Iterator

from coliee_hf.text import PLACEHOLDER, reasons, sentences, squeeze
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
_MIN_WORDS, _KEY_LENGTH, _WRONG = 8, 60, 6


def mine(cases: Iterable[str], limit: int) -> list[TrainingGroup]:
    """Up to `limit` claims, each with its support and the closest other paragraphs of that case.

    A claim is a sentence that opens with a conclusion marker, supported by the sentences before
    it; or a sentence that quotes another case, supported by the paragraph that it quotes.
    """
    found: dict[str, TrainingGroup] = {}
    sources: dict[str, tuple[list[str], str]] = {}
    quoting: list[tuple[list[str], str, str]] = []
    for case in cases:
        paragraphs = [squeeze(PLACEHOLDER.sub("", text)) for text in reasons(case).split("\n\n")]
        for paragraph in paragraphs:
            own = sentences(paragraph)
            for claim, support in _conclusions(own):
                found.setdefault(claim, _group(claim, support, paragraph, paragraphs))
            for sentence in own:
                if quotation := _QUOTATION.search(sentence):
                    quoting.append((paragraphs, sentence, quotation[1][:_KEY_LENGTH].lower()))
                elif '"' not in paragraph:
                    sources.setdefault(sentence[:_KEY_LENGTH].lower(), (paragraphs, paragraph))
        if len(found) >= limit:
            break
    quoted = {
        sentence: _group(sentence, source[1], source[1], source[0])
        for own_case, sentence, key in quoting
        if (source := sources.get(key)) and source[0] != own_case
    }
    return [group for group in (quoted | found).values() if group.negatives][:limit]


def _conclusions(own: list[str]) -> Iterator[tuple[str, str]]:
    for at, sentence in enumerate(own):
        marked = _MARKER.fullmatch(sentence)
        if marked and at >= 2 and len(marked[1].split()) >= _MIN_WORDS:
            claim = marked[1][0].upper() + marked[1][1:]
            if not _DISPOSAL.search(claim):
                yield claim, " ".join(own[max(0, at - 5) : at] + own[at + 1 : at + 2])


def _group(claim: str, support: str, home: str, paragraphs: list[str]) -> TrainingGroup:
    words = {word for word in claim.lower().split() if len(word) > 3}
    others = [p for p in paragraphs if p != home and len(p.split()) >= 2 * _MIN_WORDS]
    others.sort(key=lambda p: -len(words.intersection(p.lower().split())) / len(p) ** 0.5)
    close, rest = others[: _WRONG // 2], others[_WRONG // 2 :]
    return TrainingGroup(claim, [support], close + rest[:: max(1, len(rest) // 3)][: _WRONG // 2])
