"""For Task 1: how well a candidate fits the one citation of the query that it fits best."""

import re
from collections.abc import Iterator
from typing import Literal

import numpy as np

from coliee_hf.scorers.base import PoolScorer, standardised
from coliee_hf.scorers.combine.passages import Passages
from coliee_hf.scorers.features.cases import facts_of, facts_of_all, judges_in, years_in
from coliee_hf.scorers.lexical.weighting import BM25
from coliee_hf.split import Corpus, Split
from coliee_hf.text import PLACEHOLDER, around, citations, reasons, squeeze

_PARAGRAPHS = Passages(matcher=BM25(ngrams=(1, 2)), size=100_000, reasons_only=True)
_QUOTATIONS = Passages(matcher=BM25(ngrams=(5,), b=0), document="whole", reasons_only=True)

_CONTEXTS = ((400, 400), (150, 150), (500, 30), (60, 700))
"""The characters before and after a citation. A rule stands before it, and a quotation after."""

_PINPOINT = re.compile(r"(?i)para(?:graph)?s?\.? ?(\d{1,3})")
_APART, _MOST_CITATIONS, _LEAST = 120, 200, 1e-6

Marks = list[re.Match[str]]


class Citing(PoolScorer):
    """Features of a candidate at the citation of the query that it fits best.

    They are: its BM25 for the words round that citation, with its lead and rank among the cases
    that are no newer than the query; the five-word phrases that it shares with them; its score at
    the paragraph that the citation names; whether its judge or year is named there; and the kind
    of citation.
    """

    kind: Literal["citing"] = "citing"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        return (_features(pool, split.queries[query]) for query in queries)


def _features(pool: Corpus, case: str) -> np.ndarray:
    """The matrices here are citations × cases."""
    text, own, facts = squeeze(reasons(case)), facts_of(case), facts_of_all(pool)
    marks = citations(text, _APART)[:_MOST_CITATIONS] or [*re.finditer(r"\Z", text[:400])]
    is_other = np.asarray(facts.fingerprint) != own.fingerprint
    fit, pinpoints = _fit(pool, marks, is_other)
    lead, place = _standing(fit, is_other & ~(np.asarray(facts.year) > own.year + 1))
    wide = [around(mark, 500, 900) for mark in marks]
    quoted = _QUOTATIONS.matcher.match(_QUOTATIONS.indexed(pool).index, wide) * is_other
    share = quoted / quoted.max(axis=1, keepdims=True).clip(min=_LEAST)
    near = [around(mark, 250, 120) for mark in marks]
    named = np.array([np.isin(facts.judge, judges_in(words)) for words in near])
    dated = np.array([np.isin(facts.year, years_in(words)) for words in near])
    best = (fit + lead + 2 * named).argmax(axis=0)
    there = (fit, lead, place, np.log1p(quoted), share, *pinpoints, named, dated)
    anywhere = (-place, lead, np.log1p(quoted * (share > 0.8)), pinpoints[1], named * fit)
    return np.column_stack(
        [
            *(table[best, np.arange(len(pool))] for table in there),
            *(table.max(axis=0) for table in anywhere),
            *((place < 1).sum(axis=0), (place < 2).sum(axis=0), fit.mean(axis=0)),
            np.array([*map(_kind, marks)])[best],
            np.full(len(pool), np.log(len(marks))),
        ]
    )


def _fit(pool: Corpus, marks: Marks, kept: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The z-score of each case's best paragraph; and the score of the paragraph that is named,
    as a share of that best one's and of the usual case's.
    """
    found, views, pinpoints = _PARAGRAPHS.indexed(pool), [], []  # type: ignore[var-annotated]
    for before, after in _CONTEXTS:
        contexts = [around(mark, before, after) for mark in marks]
        scores = np.vstack([*_PARAGRAPHS.matcher.blocks(found.index, found.starts[-1], contexts)])
        best = np.maximum.reduceat(scores, found.starts[:-1], axis=1) * kept
        views.append(standardised(best, axis=1))
        if not pinpoints:
            named = _at_pinpoints(marks, scores, found.starts) * kept
            pinpoints = [named / of.clip(min=_LEAST) for of in (best, best.mean(1, keepdims=True))]
    return np.mean(views, axis=0), pinpoints


def _at_pinpoints(marks: Marks, scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.zeros((len(marks), len(starts) - 1))
    for row, mark in enumerate(marks):
        for number in _PINPOINT.findall(around(mark, 60, 110)):
            places = starts[:-1] + max(int(number), 1) - 1
            there = np.where(places < starts[1:], scores[row].take(places, mode="clip"), 0)
            found[row] = np.maximum(found[row], there)
    return found


def _standing(scores: np.ndarray, possible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each case's lead over the mean of the three best possible ones, and its log rank."""
    order = np.sort(-scores[:, possible if possible.any() else ~possible], axis=1)
    ranks = [own.searchsorted(-row - 1e-3) for own, row in zip(order, scores, strict=True)]
    return scores + order[:, :3].mean(axis=1, keepdims=True), np.log1p(ranks)


def _kind(mark: re.Match[str]) -> list[float]:
    """Whether it names a paragraph or leads to a quotation, how many stand with it, and where."""
    after = mark.string[mark.start() : mark.end() + 300]
    leads = bool(re.search(r"[:\"“]", after[:150]))
    position = mark.start() / max(len(mark.string), 1)
    return [bool(_PINPOINT.search(after[:130])), leads, len(PLACEHOLDER.findall(after)), position]
