"""Scoring parts of a query against parts of each document."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
from pydantic import Field

from coliee_hf.cache import digest
from coliee_hf.scorers.base import PoolScorer, Scale, TextScorer, standardised
from coliee_hf.scorers.lexical.weighting import BM25
from coliee_hf.scorers.matcher import AnyMatcher
from coliee_hf.split import Corpus, Split
from coliee_hf.text import View, cut, reasons

Pooling = Literal["mean", "max", "top3", "lead", "votes"]


def _lead(scores: np.ndarray) -> np.ndarray:
    """How far a document is ahead of a part's runner-up, at best."""
    second = np.partition(scores, -min(2, scores.shape[1]), axis=1)[:, -min(2, scores.shape[1])]
    return (scores - second[:, None]).max(axis=0)


def _votes(scores: np.ndarray) -> np.ndarray:
    """Each part shares one vote among the documents, by softmax."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return (odds / odds.sum(axis=1, keepdims=True)).sum(axis=0)


_POOLINGS: dict[Pooling, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda scores: scores.mean(axis=0),
    "max": lambda scores: scores.max(axis=0),
    "top3": lambda scores: np.sort(scores, axis=0)[-3:].mean(axis=0),
    "lead": _lead,
    "votes": _votes,
}


@dataclass
class PassageIndex:
    """A matcher's index of all passages. Document `row` owns `starts[row]:starts[row + 1]`."""

    index: Any
    starts: np.ndarray


class Passages(TextScorer, PoolScorer):
    """Each part of the query takes a document's best passage; then the parts are pooled.

    Attributes:
        matcher: BM25, TF-IDF or a dense model.
        query, document: How each side is cut; see `text.View`.
        size: The most characters in a window, paragraph or citation context.
        reasons_only: Leave out the editors' front matter and French translations.
        captioned: Put an article's caption before each of its passages.
        standardise: Z-score each part's scores over the pool, so that all parts weigh alike.
        pooling: The first gives the score. A learned ranker gets them all.
    """

    kind: Literal["passages"] = "passages"
    matcher: AnyMatcher = BM25()
    query: View = "paragraphs"
    document: View = "paragraphs"
    size: int = Field(800, ge=20)
    reasons_only: bool = False
    captioned: bool = False
    standardise: bool = False
    pooling: tuple[Pooling, ...] = Field(("mean",), min_length=1)

    @property
    def scale(self) -> Scale:
        return "any" if self.standardise or self.pooling[0] == "lead" else self.matcher.scale

    def _cut(self, text: str, view: View) -> list[str]:
        return cut(reasons(text) if self.reasons_only else text, view, self.size, self.analysis)

    def index_key(self) -> str:
        """Where a pool keeps the index. Scorers that differ only on the query's side share one."""
        cutting = self.document, self.size, self.reasons_only, self.captioned, self.analysis
        return digest(self.matcher.identity(), repr(cutting))

    def passages(self, pool: Corpus, doc: str) -> list[str]:
        """A document's passages, as they are indexed."""
        document = pool[doc]
        parts = self._cut(self.matcher.text(document), self.document)
        return [f"{document.caption}\n{part}" for part in parts] if self.captioned else parts

    def indexed(self, pool: Corpus) -> PassageIndex:
        """The pool's passages, indexed once."""

        counts = [0]

        def stream() -> Iterator[str]:
            for doc in pool:
                counts.append(len(own := self.passages(pool, doc)))
                yield from own

        return pool.derive(
            self.index_key(), lambda: PassageIndex(self.matcher.index(stream()), np.cumsum(counts))
        )

    def _match(self, pool: Corpus, parts: list[str]) -> Iterator[np.ndarray]:
        found = self.indexed(pool)
        return self.matcher.blocks(found.index, found.starts[-1], parts)

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        starts = self.indexed(pool).starts[:-1]
        parts = [self._cut(split.queries[query], self.query) for query in queries]
        blocks = self._match(pool, [*chain.from_iterable(parts)])
        rows = (row for block in blocks for row in np.maximum.reduceat(block, starts, axis=1))
        for query, count in zip(queries, map(len, parts), strict=True):
            scores = np.array([*islice(rows, count)])
            if self.standardise and split.queries_in_pool and query in pool:
                # A query matches itself and its own copies perfectly, which would skew the rest.
                own = scores[:, [pool.position[query]]]
                scores[:, np.isclose(scores, own, rtol=1e-4).all(axis=0)] = 0
            if self.standardise:
                scores = standardised(scores, axis=1)
            yield np.column_stack([_POOLINGS[name](scores) for name in self.pooling])

    def best_pairs(
        self, pool: Corpus, query: str, docs: list[str], count: int = 1
    ) -> dict[str, list[tuple[str, str]]]:
        """For each document, the (query part, passage) pairs that match best, one a query part."""
        if not docs:
            return {}
        starts = self.indexed(pool).starts
        parts = self._cut(query, self.query)
        matches: dict[str, list[tuple[float, int]]] = {doc: [] for doc in docs}
        for block in self._match(pool, parts):
            for doc in docs:
                own = block[:, starts[pool.position[doc]] : starts[pool.position[doc] + 1]]
                matches[doc] += zip(own.max(axis=1), own.argmax(axis=1), strict=True)
        best = {}
        for doc, found in matches.items():
            passages = self.passages(pool, doc)
            order = np.argsort([-score for score, _ in found], kind="stable")[:count]
            best[doc] = [(parts[at], passages[found[at][1]]) for at in order]
        return best
