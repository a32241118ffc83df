"""Matchers: scorers that index texts once, then score any text against all of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny

from coliee_hf.config import by_kind
from coliee_hf.scorers.base import PoolScorer, Scorer
from coliee_hf.split import Corpus, Document, Split

_BLOCK_SCORES = 1 << 24


class Matcher(PoolScorer):
    """A scorer that compares two texts by what it has indexed of them.

    Attributes:
        field: The part of a document that is read.
        expand: Read a `full` document together with its practice statements, if the pool has any.
    """

    field: Literal["full", "text", "caption", "headings"] = "full"
    expand: bool = True

    def index(self, texts: Iterable[str]) -> Any:
        """Prepare texts for `match`."""
        raise NotImplementedError

    def index_expanded(self, documents: Iterable[Document]) -> Any:
        """As `index`, for documents with their statements."""
        raise NotImplementedError

    def match(self, index: Any, queries: Sequence[str]) -> np.ndarray:
        """The queries × texts matrix of scores."""
        raise NotImplementedError

    def text(self, document: Document) -> str:
        value = getattr(document, self.field)
        return value if isinstance(value, str) else "\n".join(value)

    def blocks(self, index: Any, size: int, queries: Sequence[str]) -> Iterator[np.ndarray]:
        """`match` for a few queries at a time, so that memory does not grow with their number."""
        step = min(256, max(1, _BLOCK_SCORES // size))
        for start in range(0, len(queries), step):
            yield self.match(index, queries[start : start + step])

    def rows(self, index: Any, size: int, queries: Sequence[str]) -> Iterator[np.ndarray]:
        """Each query's scores."""
        return (row for block in self.blocks(index, size, queries) for row in block)

    def indexed(self, pool: Corpus) -> Any:
        """The pool's documents, indexed once."""
        return pool.derive(self.identity(), lambda: self.index(map(self.text, pool.values())))

    def expands(self, pool: Corpus) -> bool:
        return self.expand and self.field == "full" and pool.has_statements

    def expanded(self, pool: Corpus) -> Any:
        """The pool's documents with their statements, indexed once."""
        return pool.derive(
            (self.identity(), "expanded"), lambda: self.index_expanded(pool.values())
        )

    def plain_rows(self, pool: Corpus, queries: Sequence[str]) -> Iterator[np.ndarray]:
        """What `levelled` needs, which is nothing if every document has statements."""
        if not _lacking(pool).any():
            return repeat(np.empty(0), len(queries))
        return self.rows(self.indexed(pool), len(pool), queries)

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        texts = [split.queries[query] for query in queries]
        if not self.expands(pool):
            return (row[:, None] for row in self.rows(self.indexed(pool), len(pool), texts))
        rows = zip(
            self.rows(self.expanded(pool), len(pool), texts),
            self.plain_rows(pool, texts),
            strict=True,
        )
        return (levelled(row, plain, pool)[:, None] for row, plain in rows)


def _lacking(pool: Corpus) -> np.ndarray:
    return pool.derive("lacking", lambda: np.array([not d.statements for d in pool.values()]))


def _is_matcher(scorer: Any) -> Any:
    if not isinstance(scorer, Matcher):
        raise ValueError("a matcher's kind is bm25, tfidf, coverage or dense")
    return scorer


AnyMatcher = Annotated[
    SerializeAsAny[Matcher], BeforeValidator(_is_matcher), BeforeValidator(by_kind(Scorer))
]


def levelled(scores: np.ndarray, plain: np.ndarray, pool: Corpus) -> np.ndarray:
    """Scores that practice statements have raised, made fair to the documents that have none.

    Such a document keeps about the rank that its `plain` score gives it.
    """
    if not (lacking := _lacking(pool)).any():
        return scores
    order = np.sort(scores)
    below = np.sort(plain).searchsorted(plain[lacking])
    level = (order[below] + order[(below - 1).clip(min=0)]) / 2
    fair = scores.copy()
    fair[lacking] = np.maximum(scores[lacking], level)
    return fair
