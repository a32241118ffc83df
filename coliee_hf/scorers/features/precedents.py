"""What the most similar past questions say about a new one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from coliee_hf.portable.ranking import Ranking
from coliee_hf.scorers.base import PoolScorer
from coliee_hf.scorers.lexical.weighting import TfIdf
from coliee_hf.split import Corpus, Split

_SIMILARITY = TfIdf(ngrams=(1, 2))


@lru_cache(maxsize=4)
def _index(texts: tuple[str, ...]) -> Any:
    return _SIMILARITY.index(texts)


def nearest_past(split: Split, queries: list[str], count: int) -> Iterator[tuple[str, Ranking]]:
    """Each query's most similar past queries, with their cosines.

    A query that is itself in the history sees neither itself nor the rest of its exam, just as a
    test question cannot.
    """
    past = split.past()
    if not past.queries:
        yield from ((query, {}) for query in queries)
        return
    ids = list(past.queries)
    groups = np.array([past.groups.get(old, old) for old in ids])
    index = _index(tuple(past.queries.values()))
    blocks = _SIMILARITY.blocks(index, len(ids), [split.queries[query] for query in queries])
    for query, cosines in zip(queries, (row for block in blocks for row in block), strict=True):
        order = np.argsort(-cosines, kind="stable")
        order = order[groups[order] != split.groups.get(query, query)][:count]
        yield query, {ids[at]: float(cosines[at]) for at in order}


class Precedents(PoolScorer):
    """Documents that were gold for similar past questions.

    The features are the similarity of the nearest such question, a sum over the `neighbours`
    nearest, and how often the document has been gold at all.
    """

    kind: Literal["precedents"] = "precedents"
    neighbours: PositiveInt = 30

    @property
    def uses_history(self) -> bool:
        return True

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        gold = split.past().gold
        for _, near in nearest_past(split, queries, len(gold)):
            table = np.zeros((len(pool), 3))
            for place, (old, cosine) in enumerate(near.items()):
                for row in (pool.position[doc] for doc in gold.get(old, []) if doc in pool):
                    table[row, 0] = max(table[row, 0], cosine)
                    table[row, 1] += cosine**2 * (place < self.neighbours)
                    table[row, 2] += 1
            table[:, 2] = np.log1p(table[:, 2])
            yield table
