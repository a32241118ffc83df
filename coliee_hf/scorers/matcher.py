"""Matchers: scorers that index texts once, then score any text against all of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np

from coliee_hf.scorers.base import PoolScorer
from coliee_hf.split import Corpus, Document, Split

_BLOCK_SCORES = 1 << 24


class Matcher(PoolScorer):
    """`field` is the part of a document that is read."""

    field: Literal["full", "text", "caption", "headings"] = "full"

    def index(self, texts: Iterable[str]) -> Any:
        """Prepare texts for `match`."""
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

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        index = pool.derive(self.identity(), lambda: self.index(map(self.text, pool.values())))
        for block in self.blocks(index, len(pool), [split.queries[query] for query in queries]):
            yield from block[:, :, None]
