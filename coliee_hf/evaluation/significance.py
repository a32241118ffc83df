"""How far a measure, or a difference between two systems, could be chance. All of it is seeded."""

from collections.abc import Sequence

import numpy as np

from coliee_hf.evaluation.measures import Array, QueryScores, ratio

LEVEL = 0.05
BOOTSTRAPS = 2_000
PERMUTATIONS = 9_999
_BATCH = 100


def interval(scores: QueryScores, minus: QueryScores | None = None) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of a measure, or of a paired difference.

    Every report needs it, and importing scipy.stats for it would take longer than a cached run.
    """
    random, size = np.random.default_rng(0), len(scores.parts)
    draws = []
    for _ in range(BOOTSTRAPS // _BATCH):
        rows = random.integers(size, size=(_BATCH, size))
        draws.append(_value(scores, rows) - (_value(minus, rows) if minus else 0))
    low, high = np.quantile(draws, [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def p_value(first: QueryScores, second: QueryScores) -> float:
    """Two-sided paired randomisation test: the systems swap answers on random sets of queries.

    It is exact for up to 13 queries.
    """
    from scipy.stats import permutation_test

    size = len(first.parts)
    if size < 2:
        return 1.0
    both = QueryScores(np.r_[first.parts, second.parts], np.r_[first.wholes, second.wholes])
    result = permutation_test(
        (np.arange(size), np.arange(size) + size),
        # Rounded, so that equal differences are ties whatever the order of their terms.
        lambda one, other, axis: (_value(both, one) - _value(both, other)).round(12),
        permutation_type="samples",
        vectorized=True,
        n_resamples=PERMUTATIONS,
        batch=_BATCH,
        rng=np.random.default_rng(0),
    )
    return float(result.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for making several tests.

    >>> holm([0.25, 0.01, 0.2])
    [0.4, 0.03, 0.4]
    """
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()


def _value(scores: QueryScores, rows: Array) -> Array:
    rows = rows.astype(int, copy=False)
    return ratio(scores.parts[rows].sum(axis=-1), scores.wholes[rows].sum(axis=-1))
