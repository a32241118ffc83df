"""Whether a candidate is close to this query, or close to everything."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from coliee_hf.scorers.base import PoolScorer
from coliee_hf.scorers.combine.passages import Passages
from coliee_hf.scorers.lexical.weighting import TfIdf
from coliee_hf.split import Corpus, Split
from coliee_hf.text import reasons

_WHOLE = Passages(matcher=TfIdf(ngrams=(1, 2)), document="whole", reasons_only=True)
_SAMPLE, _KEPT, _USUAL, _COPY = 5000, 200, 10, 0.9


class Hubness(PoolScorer):
    """A candidate's cosine with the query, less its mean with its ten nearest cases; that mean; and
    how many cases are nearer to it than the query is. Of a large pool, 5,000 cases stand for all.
    """

    kind: Literal["hubness"] = "hubness"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        nearest = pool.derive("nearest cases", lambda: _nearest(pool))
        usual = nearest[-_USUAL:].mean(axis=0)
        for block in _cosines(pool, [split.queries[query] for query in queries]):
            for own in block:
                yield np.column_stack([own - usual, usual, np.log1p((nearest > own + 1e-4).sum(0))])


def _cosines(pool: Corpus, cases: list[str]) -> Iterator[np.ndarray]:
    return _WHOLE.matcher.blocks(_WHOLE.indexed(pool).index, len(pool), [*map(reasons, cases)])


def _nearest(pool: Corpus) -> np.ndarray:
    """Each case's column has its highest cosines, rising. Its copies do not count."""
    nearest = np.zeros((0, len(pool)), np.float32)
    sample = sorted(pool)[:: -(-len(pool) // _SAMPLE)]
    for block in _cosines(pool, [pool[name].text for name in sample]):
        nearest = np.sort(np.vstack([nearest, block * (block < _COPY)]), axis=0)[-_KEPT:]
    return nearest
