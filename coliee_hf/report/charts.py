"""The report's charts, as positions from 0 to 1 that the template draws in SVG."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from coliee_hf.evaluation.evaluating import Measure, labelled, title
from coliee_hf.evaluation.measures import recall_at_k
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.run import top

_DEPTHS = (1, 2, 3, 5, 10, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str
    chosen: bool = False


@dataclass(frozen=True)
class Chart:
    """Lines through points, or bars if `bar_width` is set. A tick is a position and its label."""

    title: str
    note: str
    series: dict[str, list[Point]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    bar_width: float = 0.0


def charts(outcome: Outcome, measure: Measure) -> list[Chart]:
    """Those of the four charts that this outcome has data for."""
    split = outcome.split
    documents = (len(doc.text) for pool, _ in split.pools() for doc in pool.values())
    found = (
        _recall(outcome) if measure != "accuracy" else None,
        _sweep(outcome, measure),
        _lengths("Query lengths", map(len, split.queries.values())),
        _lengths("Document lengths", documents),
    )
    return [chart for chart in found if chart]


def _recall(outcome: Outcome) -> Chart | None:
    if not (queries := labelled("f1", outcome.split)):
        return None
    gold = [outcome.split.gold[query] for query in queries]
    runs = {
        "final ranking": outcome.run,
        "first stage": top(*outcome.stages[0]) if outcome.stages else {},
    }
    deepest = {
        name: min(max(map(len, run.values()), default=0), _DEPTHS[-1]) for name, run in runs.items()
    }
    scale = math.log(max(2, *deepest.values()))
    series = {}
    for name, depth in deepest.items():
        if depth:
            depths = [k for k in _DEPTHS if k < depth] + [depth]
            rankings = [list(islice(runs[name].get(query, ()), depth)) for query in queries]
            series[name] = [
                Point(math.log(k) / scale, recall, f"{name}: {recall:.4f} at {k}")
                for k, recall in zip(
                    depths, recall_at_k(rankings, gold, depths).values(), strict=True
                )
            ]
    ticks = [(x, str(k)) for k in (1, 3, 10, 30, 100, 300, 1000) if (x := math.log(k) / scale) <= 1]
    note = "The share of gold in the first k, averaged over queries."
    return Chart("Recall against k", note, series, ticks, _axis(1, "{:.2f}"))


def _sweep(outcome: Outcome, measure: Measure) -> Chart | None:
    """One line for each kind of cutoff: settings whose words are the same but for numbers."""
    if not (sweep := outcome.sweep):
        return None
    highest = max(math.ceil(max(sweep.values()) * 5) / 5, 0.2)
    series: dict[str, list[Point]] = {}
    for place, (setting, value) in enumerate(sweep.items()):
        x = (place + 0.5) / len(sweep)
        kind = re.sub(r"[-+]?\d*\.?\d+(e[-+]?\d+)?", "…", setting)
        point = Point(x, value / highest, f"{setting}: {value:.4f}", setting == outcome.cutoff)
        series.setdefault(kind, []).append(point)
    note = f"{len(sweep)} settings on {outcome.tuned_on or 'the tuning queries'}."
    if outcome.cutoff in sweep:
        how = "Fixed by the recipe" if outcome.fixed else "Chosen on them"
        note += f" {how}, and ringed: {outcome.cutoff} ({sweep[outcome.cutoff]:.4f})."
    ends = [(0.0, next(iter(sweep))), (1.0, next(reversed(sweep)))]
    ticks = [(x, text if len(text) < 20 else f"{text[:18]}…") for x, text in ends]
    return Chart(
        f"{title(measure)} against the cutoff", note, series, ticks, _axis(highest, "{:.2f}")
    )


def _lengths(name: str, lengths: Iterable[int]) -> Chart | None:
    """A histogram with eight bins to each power of ten."""
    sizes = np.fromiter(lengths, dtype=int)
    if not sizes.size:
        return None
    powers = np.log10(sizes.clip(min=1))
    low, high = math.floor(powers.min()), math.floor(powers.max()) + 1
    counts, edges = np.histogram(powers, 8 * (high - low), (low, high))
    most = math.ceil(counts.max() / 4) * 4
    bars = [
        Point(n / len(counts), count / most, f"{count} of {10**start:,.0f} to {10**end:,.0f}")
        for n, (count, start, end) in enumerate(zip(counts, edges, edges[1:], strict=False))
        if count
    ]
    ticks = [((power - low) / (high - low), _power(power)) for power in range(low, high + 1)]
    note = f"In characters: median {np.median(sizes):,.0f}, longest {sizes.max():,}."
    return Chart(name, note, {name: bars}, ticks, _axis(most, "{:,.0f}"), 1 / len(counts))


def _power(power: int) -> str:
    """A power of ten, briefly.

    >>> _power(2), _power(4), _power(6)
    ('100', '10k', '1M')
    """
    return f"{10 ** (power % 3)}{('', 'k', 'M', 'G')[power // 3]}"


def _axis(highest: float, form: str) -> list[tuple[float, str]]:
    return [(step / 4, form.format(highest * step / 4)) for step in range(5)]
