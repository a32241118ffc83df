"""What the most similar past questions say about a new one."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from coliee_hf.portable.ranking import Ranking
from coliee_hf.scorers.base import PoolScorer, TextScorer
from coliee_hf.scorers.lexical.weighting import TfIdf
from coliee_hf.split import Corpus, Split
from coliee_hf.text import Analysis


@lru_cache(maxsize=4)
def _index(texts: tuple[str, ...], analysis: Analysis) -> tuple[TfIdf, Any]:
    similarity = TfIdf(ngrams=(1, 2), analysis=analysis)
    return similarity, similarity.index(texts)


def nearest_past(
    split: Split, queries: list[str], count: int, analysis: Analysis = 2
) -> Iterator[tuple[str, Ranking]]:
    """Each query's most similar past queries, with their cosines.

    A query that is itself in the history sees neither itself nor the rest of its exam, just as a
    test question cannot.
    """
    past = split.past()
    if not past.queries:
        yield from ((query, {}) for query in queries)
        return
    ids = np.array(list(past.queries), object)
    groups = np.array([past.groups.get(old, old) for old in ids])
    similarity, index = _index(tuple(past.queries.values()), analysis)
    rows = similarity.rows(index, len(ids), [split.queries[query] for query in queries])
    for query, cosines in zip(queries, rows, strict=True):
        order = np.argsort(-cosines, kind="stable")
        order = order[groups[order] != split.groups.get(query, query)][:count]
        yield query, dict(zip(ids[order].tolist(), cosines[order].tolist(), strict=True))


class Precedents(TextScorer, PoolScorer):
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
        rows = {old: [pool.position[d] for d in docs if d in pool] for old, docs in gold.items()}
        for _, near in nearest_past(split, queries, len(gold), self.analysis):
            own = [rows.get(old, []) for old in near]
            places = np.repeat(np.arange(len(own)), [*map(len, own)] or 0)
            at, cosines = np.fromiter(chain(*own), int), np.fromiter(near.values(), float)[places]
            best = np.zeros(len(pool))
            np.maximum.at(best, at, cosines)
            votes = np.bincount(at, cosines**2 * (places < self.neighbours), len(pool))
            yield np.column_stack([best, votes, np.log1p(np.bincount(at, minlength=len(pool)))])
