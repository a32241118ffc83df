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

_VERSUS = re.compile(r"[vV](?<=\s[vV])(?:(?<=v)|[sS]|ersus|ERSUS)\.?\s+")  # "V." is an initial
_END = re.compile(r"[,;:(\[]")
_JOINERS = {"of", "and", "&", "the", "for", "de", "ex", "rel.", "et", "al."}
_SIGNALS = {"Accord", "Cf", "Compare", "Following", "In", "See", "Under"}
_HEAD, _REACH = 600, 200
"""In characters: how near its top a document has its title, and how far a party can extend."""
_PARTY_WORDS, _NAMESAKES = 10, 3


class Name(NamedTuple):
    """The terms of each party."""

    first: frozenset[int]
    second: frozenset[int]

    @classmethod
    def of(cls, *parties: Iterable[str]) -> Name:
        return cls(*(frozenset(terms(" ".join(words))) for words in parties))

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
        if (title := _title(document.full[: _HEAD + _REACH]) or _title(name.rpartition("/")[2]))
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
    if not (versus := _VERSUS.search(text, 0, _HEAD)):
        return None
    before, after = _sides(versus)
    first, second = before.rstrip().rpartition("\n")[2].split(), after.partition("\n")[0].split()
    is_cited = _is_prose(first + second) or _is_prose(text[: versus.start()].split())
    return None if is_cited else Name.of(first, second)


def _is_prose(words: list[str]) -> bool:
    own = [word for word in words if word not in STOP_WORDS and word not in _JOINERS]
    return sum(word.islower() for word in own) > len(own) / 3


def _mentions(text: str) -> Iterator[Name]:
    for before, after in map(_sides, _VERSUS.finditer(text)):
        first, second = before.rpartition(";")[2].split(), _END.split(after, maxsplit=1)[0].split()
        yield Name.of(_party(reversed(first)), _party(second))


def _sides(versus: re.Match[str]) -> tuple[str, str]:
    start, end = versus.span()
    return versus.string[max(0, start - _REACH) : start], versus.string[end : end + _REACH]


def _party(words: Iterable[str]) -> Iterator[str]:
    def belongs(word: str) -> bool:
        return word in _JOINERS or (word[0].isupper() and word.strip(".,") not in _SIGNALS)

    return takewhile(belongs, islice(words, _PARTY_WORDS))
