"""Choosing a cutoff, and the values that a scorer leaves open, on queries of earlier years."""

from dataclasses import dataclass, replace

import numpy as np

from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.run import Run, top
from coliee_hf.scorers import Scorer
from coliee_hf.split import Split
from coliee_hf.tasks import Task

_STEPS = 60


@dataclass(frozen=True)
class Tuned:
    """The best setting. `variant` indexes `Scorer.variants()`, and `run` is its run."""

    variant: int
    cutoff: Cutoff
    value: float
    sweep: dict[str, float]
    run: Run


def tune(task: Task, cutoff: Cutoff, held_out: list[tuple[Scorer, Split]], gold: Split) -> Tuned:
    """Score each split with the scorer that was not fitted on it, and choose on all of them."""
    results = []
    for number, scorers in enumerate(zip(*(s.variants() for s, _ in held_out), strict=True)):
        run: Run = {}
        for scorer, (_, split) in zip(scorers, held_out, strict=True):
            run |= scorer.score(split.unlabelled())
        head = top(run, cutoff.at_most)
        tried = [replace(cutoff, value=value) for value in _values(cutoff, head)]
        values = [task.official({q: c.select(r) for q, r in head.items()}, gold) for c in tried]
        at = _peak(values, smooth=cutoff.kind != "top")
        chosen = cutoff if cutoff.value is not None else tried[at]
        value = task.official({q: chosen.select(r) for q, r in run.items()}, gold)
        curve = dict(zip(tried, values, strict=True)) | {chosen: value}
        sweep = {str(c): curve[c] for c in sorted(curve, key=lambda c: c.value or 0)}
        results.append(Tuned(number, chosen, value, sweep, run))
    return results[_peak([result.value for result in results], smooth=True)]


def _peak(values: list[float], smooth: bool) -> int:
    """Where the curve is highest. Smoothing prefers a plateau to a lucky spike."""
    if not smooth:
        return int(np.argmax(values))
    return int(np.argmax(np.convolve(np.pad(values, 2, "edge"), [1, 2, 3, 2, 1], "valid")))


def _values(cutoff: Cutoff, run: Run) -> list[float]:
    """The values worth trying, spread over the scores that occur."""
    if cutoff.kind == "top":
        return list(range(1, min(cutoff.at_most, 20) + 1))
    if cutoff.kind == "ratio":
        return np.linspace(1, 0.41, _STEPS).round(2).tolist()
    rankings = [list(ranking.values()) for ranking in run.values() if ranking]
    if cutoff.kind == "any":
        seen = [scores[0] for scores in rankings]
    elif cutoff.kind == "threshold":
        seen = [score for scores in rankings for score in scores[:12]]
    else:
        seen = [scores[0] - score for scores in rankings for score in scores[1:8]]
    distinct = np.unique(seen or [0.0])
    between = (distinct[1:] + distinct[:-1]) / 2 if len(distinct) > 1 else distinct
    if cutoff.kind == "expected-f":
        return (np.geomspace(0.02, 2, _STEPS) * (np.median(between) or 1)).tolist()
    # A good answer is short, so the grid is finest where few documents pass.
    even = np.linspace(0, 1, _STEPS)
    shares = {"any": even, "threshold": 1 - even**2}.get(cutoff.kind, even**2)
    return np.unique(np.quantile(between, shares, method="nearest")).tolist()
