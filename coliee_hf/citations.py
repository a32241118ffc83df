"""Which documents cite which, by the names of cases: "Donoghue v. Stevenson"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product, takewhile
from typing import NamedTuple

import numpy as np

from coliee_hf.split import Corpus
from coliee_hf.words import STOP_WORDS, terms

KEY = "citations"
"""Where a corpus keeps them."""

_VERSUS = re.compile(r"[vV](?<=\s[vV])(?:(?<=v)|[sS]|ersus|ERSUS)\.?\s+")
_IN_A_TITLE = re.compile(r"(?<=\s)V\.?\s+|(?i:[-–—] ?and ?[-–—]|(?<=\n) *and *\r?\n)\s*")
"""In running text these would be an initial, or any "and"."""
_ROLE = re.compile(
    r"(?i)\b(?:between|(?:appellant|appellee|applicant|claimant|defendant|petitioner|plaintiff"
    r"|respondent)s?|another|others|anr|ors|et al)\b"
)
_END = re.compile(r"[,;:(\[]")
_JOINERS = {"of", "and", "&", "the", "for", "de", "ex", "rel.", "et", "al.", "another", "others"}
_SIGNALS = {"Accord", "Cf", "Compare", "Following", "In", "See", "Under"}
_HEAD, _REACH = 1000, 200
"""In characters: how near its top a document has its title, and how far a party can extend."""
_PARTY_WORDS, _NAMESAKES = 10, 3


class Name(NamedTuple):
    """The terms of each party."""

    first: frozenset[int]
    second: frozenset[int]

    @classmethod
    def of(cls, *parties: Iterable[str]) -> Name:
        return cls(*(frozenset(terms(_ROLE.sub("", " ".join(words)))) for words in parties))

    def overlap(self, other: Name) -> int:
        """The terms in common, if they are most of a spelling of each party; else 0."""
        sides = [(len(a & b), min(len(a), len(b))) for a, b in zip(self, other, strict=True)]
        return sum(n for n, _ in sides) * all(n > size / 2 for n, size in sides)


def citations(corpus: Corpus) -> np.ndarray:
    """Two rows of positions: the citing documents, and those that they cite."""
    return corpus.derive(KEY, lambda: np.array([*_links(corpus)], np.int32).reshape(-1, 2).T)


def _links(corpus: Corpus) -> Iterator[tuple[int, int]]:
    titles = {
        row: title
        for row, (name, document) in enumerate(corpus.items())
        if (title := _title(document.full[: _HEAD + _REACH]) or _title(_as_heading(name)))
    }
    holders: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    for row, title in titles.items():
        for side, party in enumerate(title):
            for term in party:
                holders[side, term].add(row)

    @cache
    def suggested(first: int, second: int) -> tuple[int, ...]:
        """The titles with a term of each party, unless the two are too common to tell any."""
        rows = holders[0, first] & holders[1, second]
        return (*rows,) if len(rows) <= _NAMESAKES else ()

    @cache
    def cited(name: Name) -> list[int]:
        """The documents of the one title that fits best."""
        rows = {row for pair in product(*name) for row in suggested(*pair)}
        fits = {row: name.overlap(titles[row]) for row in rows}
        best = [row for row, fit in fits.items() if 0 < fit == max(fits.values())]
        return best if len({titles[row] for row in best}) == 1 else []

    for row, document in enumerate(corpus.values() if titles else ()):
        found = {other for name in _mentions(document.text) for other in cited(name)}
        yield from ((row, other) for other in sorted(found) if titles[other] != titles.get(row))


def _title(text: str) -> Name | None:
    """A case's name on a line near the top, which is no sentence and comes after none."""
    for pattern in (_VERSUS, _IN_A_TITLE):
        if versus := pattern.search(text, 0, _HEAD):
            before, after = (side.splitlines() for side in _sides(versus))
            first, second = _nearest_party(reversed(before)), _nearest_party(after)
            if not (_is_prose(first + second) or _is_prose(text[: versus.start()].split())):
                return Name.of(first, second)
    return None


def _nearest_party(lines: Iterable[str]) -> list[str]:
    return next((line.split() for line in lines if terms(_ROLE.sub("", line))), [])


def _as_heading(name: str) -> str:
    """From an id such as "1932/donoghue_v_stevenson"."""
    return re.sub("[_-]", " ", name.rpartition("/")[2]).title()


def _is_prose(words: list[str]) -> bool:
    own = [word for word in words if word not in STOP_WORDS and word not in _JOINERS]
    return sum(word.islower() for word in own) > len(own) / 3


def _mentions(text: str) -> Iterator[Name]:
    for versus in _VERSUS.finditer(text):
        before, after = (side.replace("*", "") for side in _sides(versus))
        first, second = before.rpartition(";")[2].split(), _END.split(after, maxsplit=1)[0].split()
        yield Name.of(reversed([*_party(reversed(first))]), _party(second))


def _sides(versus: re.Match[str]) -> tuple[str, str]:
    start, end = versus.span()
    return versus.string[max(0, start - _REACH) : start], versus.string[end : end + _REACH]


def _party(words: Iterable[str]) -> Iterator[str]:
    def belongs(word: str) -> bool:
        return word in _JOINERS or (word[0].isupper() and word.strip(".,") not in _SIGNALS)

    return takewhile(belongs, islice(words, _PARTY_WORDS))
