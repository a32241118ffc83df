"""The Code's cross-references and structure."""

import re
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from coliee_hf.numerals import NUMBER, article_id, value
from coliee_hf.scorers.base import PoolScorer, TextScorer
from coliee_hf.split import Corpus, Split
from coliee_hf.text import Analysis

_REFERENCE = re.compile(r"Articles? (\d+(?:-\d+)*)(?:,? (?:and|through|to|or) (\d+(?:-\d+)*))?")
_PRECEDING = re.compile(r"preceding (?:(two|three|four) )?Articles?|前条")
_COUNTS = {"": 1, "two": 2, "three": 3, "four": 4}
_ARTICLE_JP = rf"第{NUMBER}条(?:の{NUMBER})*|[前次]条"
# A number after another Act's name, which ends in a bracket or in 法, is of that Act.
_REFERENCE_JP = re.compile(
    rf"(?<![）法])({_ARTICLE_JP})(?:から({_ARTICLE_JP})まで)?|前({NUMBER})条"
)
_LEADERS, _LONGEST_RANGE = 3, 10


def references(code: Corpus, analysis: Analysis = 2) -> list[list[int]]:
    """For each article, the rows of the articles that it refers to."""
    found = []
    for row, article in enumerate(code.values()):
        names = {name for pair in _REFERENCE.findall(article.text) for name in pair}
        rows = {code.position[name] for name in names if name in code}
        for count in _PRECEDING.findall(article.text):
            rows.update(range(max(0, row - _COUNTS[count]), row))
        if analysis > 1:
            rows.update(_japanese_references(code, row, article.text))
        found.append(sorted(rows - {row}))
    return found


def _japanese_references(code: Corpus, row: int, text: str) -> Iterator[int]:
    """第九十五条, 前条, 次条, 前二条 and 第百四十九条から第百五十一条まで."""
    beside = {"前条": row - 1, "次条": row + 1}
    for first, last, preceding in _REFERENCE_JP.findall(text):
        if preceding:
            yield from range(max(0, row - value(preceding)), row)
            continue
        ends = [beside.get(n, code.position.get(article_id(n), -1)) for n in (first, last) if n]
        ends = [end for end in ends if 0 <= end < len(code)]
        yield from ends
        if ends and ends[-1] - ends[0] <= _LONGEST_RANGE:
            yield from range(ends[0], ends[-1])


class Structure(TextScorer, PoolScorer):
    """How an article stands to the leaders of the shortlist.

    The features: a leader refers to it; it refers to a leader; it is next to one; it shares one's
    caption; it shares one's section; it applies other articles mutatis mutandis; its length.
    """

    kind: Literal["structure"] = "structure"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        layout = pool.derive(self.identity(), lambda: _layout(pool, self.analysis))
        cites, cited_by, captions, sections, fixed = layout
        for query in queries:
            table = np.zeros((len(pool), 5))
            leaders = list(split.first_stage(query))[:_LEADERS]
            for place, leader in enumerate(pool.position[doc] for doc in leaders):
                related = np.zeros_like(table)
                related[cites[leader], 0] = 1
                related[cited_by[leader], 1] = 1
                related[max(0, leader - 1) : leader + 2, 2] = 1
                related[:, 3] = captions == captions[leader]
                related[:, 4] = sections == sections[leader]
                related[leader] = 0
                table += related / 2**place
            yield np.hstack([table, fixed])


def _layout(code: Corpus, analysis: Analysis) -> tuple[Any, ...]:
    articles, cites = list(code.values()), references(code, analysis)
    cited_by: list[list[int]] = [[] for _ in articles]
    for row, own in enumerate(cites):
        for cited in own:
            cited_by[cited].append(row)
    sections = ["\n".join(article.headings) for article in articles]
    captions = [section + a.caption for section, a in zip(sections, articles, strict=True)]
    applies = re.compile("mutatis mutandis|準用" if analysis > 1 else "mutatis mutandis")
    fixed = [(bool(applies.search(a.text)), np.log1p(len(a.text))) for a in articles]
    codes = [np.unique(names, return_inverse=True)[1] for names in (captions, sections)]
    return cites, cited_by, *codes, np.array(fixed)
