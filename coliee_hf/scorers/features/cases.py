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


class Facts(NamedTuple):
    year: float
    judge: str
    length: float
    citations: float
    fingerprint: str


def facts_of(case: str) -> Facts:
    """The latest year in the reasons stands for the date of the decision."""
    body = reasons(case)
    judge = _JUDGE.search(body[:80])
    return Facts(
        max(years_in(body), default=np.nan),
        judge[1] or judge[2] if judge else "",
        np.log1p(len(body)),
        np.log1p(body.count("_SUPPRESSED")),
        digest(body[:2000]),
    )


def facts_of_all(pool: Corpus) -> Facts:
    """Each field is an array, with a value for each case."""

    def columns() -> Facts:
        facts = (facts_of(case.text) for case in pool.values())
        return Facts._make(map(np.array, zip(*facts, strict=True)))

    return pool.derive("case facts", columns)


def judges_in(text: str) -> list[str]:
    return [a or b for a, b in _JUDGE.findall(text)]


def years_in(text: str) -> list[int]:
    return [year for year in map(int, _YEAR.findall(text)) if year < _LATEST_YEAR]


class CaseFacts(PoolScorer):
    """Features of a case and a candidate, from their reasons alone.

    They are: the years between the two; the candidate's year; its number of copies; whether it is
    a copy of the query; whether the query names its judge, and how rare that judge is; whether one
    judge wrote both; and the length and number of citations of each.

    Attributes:
        candidate_marks: Count the candidate's removed citations too. The organisers remove them
            from some files only, so this tells how a pool was made, and nothing of the law.
    """

    kind: Literal["case-facts"] = "case-facts"
    candidate_marks: bool = True

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        years, judges, lengths, citations, prints = map(np.asarray, facts_of_all(pool))
        copies, written = Counter(prints), Counter(judges)
        twins = np.array([copies[fingerprint] for fingerprint in prints])
        rarity = np.log([len(pool) / written[judge] for judge in judges])
        for query in queries:
            own = facts_of(split.queries[query])
            body = PLACEHOLDER.sub("", reasons(split.queries[query]))
            named = np.isin(judges, judges_in(body[80:]))
            columns = [own.year - years, years, twins, prints == own.fingerprint, named * rarity]
            columns += [(judges == own.judge) & (judges != ""), lengths]
            columns += [citations] * self.candidate_marks
            columns += [np.full(len(pool), value) for value in (own.length, own.citations)]
            yield np.nan_to_num(np.column_stack(columns))
