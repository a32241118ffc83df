"""What a document's practice statements say about a query."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from coliee_hf.scorers.base import PoolScorer
from coliee_hf.scorers.lexical.weighting import TfIdf
from coliee_hf.scorers.matcher import AnyMatcher, levelled
from coliee_hf.split import Corpus, Split


class Statements(PoolScorer):
    """The best match with one of a document's statements, the mean match, and their number.

    A document with none stands for itself, and has the usual number.
    """

    kind: Literal["statements"] = "statements"
    matcher: AnyMatcher = TfIdf(ngrams=(1, 2))

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        own = [[s.text for s in d.statements] or [d.full] for d in pool.values()]
        sizes = np.array([len(texts) for texts in own])
        starts, size = sizes.cumsum() - sizes, int(sizes.sum())
        counts = np.array([len(document.statements) for document in pool.values()], float)
        counts[counts == 0] = np.median(counts[counts > 0]) if counts.any() else 0
        index = pool.derive(self.identity(), lambda: self.matcher.index(t for o in own for t in o))
        texts = [split.queries[query] for query in queries]
        plain = self.matcher.plain_rows(pool, texts)
        for row, alone in zip(self.matcher.rows(index, size, texts), plain, strict=True):
            pooled = np.maximum.reduceat(row, starts), np.add.reduceat(row, starts) / sizes
            yield np.column_stack([*(levelled(p, alone, pool) for p in pooled), np.log1p(counts)])
