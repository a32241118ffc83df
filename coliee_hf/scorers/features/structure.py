"""The Code's cross-references and structure."""

import re
from collections.abc import Iterator
from typing import Literal

import numpy as np

from coliee_hf.scorers.base import PoolScorer
from coliee_hf.split import Corpus, Split

_REFERENCE = re.compile(r"Articles? (\d+(?:-\d+)*)(?:,? (?:and|through|to|or) (\d+(?:-\d+)*))?")
_PRECEDING = re.compile(r"preceding (?:(two|three|four) )?Articles?|前条")
_COUNTS = {"": 1, "two": 2, "three": 3, "four": 4}
_LEADERS = 3


def references(code: Corpus) -> list[list[int]]:
    """For each article, the rows of the articles that it refers to."""
    found = []
    for row, article in enumerate(code.values()):
        names = {name for pair in _REFERENCE.findall(article.text) for name in pair}
        rows = {code.position[name] for name in names if name in code}
        for count in _PRECEDING.findall(article.text):
            rows.update(range(max(0, row - _COUNTS[count]), row))
        found.append(sorted(rows - {row}))
    return found


class Structure(PoolScorer):
    """How an article stands to the leaders of the shortlist.

    The features: a leader refers to it; it refers to a leader; it is next to one; it shares one's
    caption; it shares one's section; it applies other articles mutatis mutandis; its length.
    """

    kind: Literal["structure"] = "structure"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        cites, captions, sections, fixed = pool.derive("structure", lambda: _layout(pool))
        for query in queries:
            table = np.zeros((len(pool), 5))
            leaders = list(split.shortlist[query])[:_LEADERS] if split.shortlist else []
            for place, leader in enumerate(pool.position[doc] for doc in leaders):
                related = np.zeros_like(table)
                related[cites[leader], 0] = 1
                related[:, 1] = [leader in own for own in cites]
                related[max(0, leader - 1) : leader + 2, 2] = 1
                related[:, 3] = captions == captions[leader]
                related[:, 4] = sections == sections[leader]
                related[leader] = 0
                table += related / 2**place
            yield np.hstack([table, fixed])


def _layout(code: Corpus) -> tuple[list[list[int]], np.ndarray, np.ndarray, np.ndarray]:
    articles = list(code.values())
    sections = ["\n".join(article.headings) for article in articles]
    captions = [section + a.caption for section, a in zip(sections, articles, strict=True)]
    fixed = [("mutatis mutandis" in a.text, np.log1p(len(a.text))) for a in articles]
    codes = [np.unique(names, return_inverse=True)[1] for names in (captions, sections)]
    return references(code), codes[0], codes[1], np.array(fixed)
