"""Facts about whole cases, for Task 1: dates, length, duplicates and the judge."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from coliee_hf.cache import digest
from coliee_hf.scorers.base import PoolScorer
from coliee_hf.split import Corpus, Split
from coliee_hf.text import PLACEHOLDER, reasons

_YEAR = re.compile(r"[ (\[]((?:19|20)\d\d)\b")
_JUDGE = re.compile(
    r"\b([A-Z][\w'’-]{2,}),? (?:A\.)?(?:C\.)?(?:D\.)?J\."
    r"|\bJustice (?:[A-Z]\w+\.? )?([A-Z][\w'’-]{2,})"
)
_LATEST_YEAR = 2040


class _Facts(NamedTuple):
    year: float
    judge: str
    length: float
    citations: float
    fingerprint: str


def _facts(case: str) -> _Facts:
    """The latest year in the reasons stands for the date of the decision."""
    body = reasons(case)
    years = [year for year in map(int, _YEAR.findall(body)) if year < _LATEST_YEAR]
    judge = _JUDGE.search(body[:80])
    return _Facts(
        max(years, default=np.nan),
        judge[1] or judge[2] if judge else "",
        np.log1p(len(body)),
        np.log1p(body.count("_SUPPRESSED")),
        digest(body[:2000]),
    )


class CaseFacts(PoolScorer):
    """Features of a case and a candidate, from their reasons alone.

    They are: the years between the two; the candidate's year; its number of copies; whether it is
    a copy of the query; whether the query names its judge, and how rare that judge is; whether one
    judge wrote both; and the length and number of citations of each.
    """

    kind: Literal["case-facts"] = "case-facts"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        facts = pool.derive("case facts", lambda: [_facts(case.text) for case in pool.values()])
        years, judges, lengths, citations, prints = map(np.array, zip(*facts, strict=True))
        copies, written = Counter(prints), Counter(judges)
        twins = np.array([copies[fingerprint] for fingerprint in prints])
        rarity = np.log([len(pool) / written[judge] for judge in judges])
        for query in queries:
            own = _facts(split.queries[query])
            body = PLACEHOLDER.sub("", reasons(split.queries[query]))
            named = np.isin(judges, [a or b for a, b in _JUDGE.findall(body[80:])])
            columns = [own.year - years, years, twins, prints == own.fingerprint, named * rarity]
            columns += [(judges == own.judge) & (judges != ""), lengths, citations]
            columns += [np.full(len(pool), value) for value in (own.length, own.citations)]
            yield np.nan_to_num(np.column_stack(columns))
