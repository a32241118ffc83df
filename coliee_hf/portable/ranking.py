"""The one order in which scored documents are ranked."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

Ranking = dict[str, float]
"""Scores by document id, best first."""


def rank(ids: Iterable[str], scores: ArrayLike) -> Ranking:
    """Order documents as trec_eval does: by single-precision score, ties by descending id.

    >>> list(rank(["a", "b", "c"], [1.0, 2.0, 1.0]))
    ['b', 'c', 'a']
    """
    rounded = np.asarray(scores, dtype=np.float32).tolist()
    return {doc: score for score, doc in sorted(zip(rounded, ids, strict=True), reverse=True)}
