"""Several runs on the same queries: their measures, which differences are real, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from coliee_hf.evaluation.evaluating import evaluate, labelled
from coliee_hf.evaluation.measures import QueryScores, values
from coliee_hf.evaluation.outcome import Part
from coliee_hf.evaluation.saved import Saved
from coliee_hf.evaluation.significance import LEVEL, holm, interval, p_value
from coliee_hf.portable.errors import ColieeError


@dataclass(frozen=True)
class Difference:
    """Two runs, by position, on the official measure. `difference` is second minus first."""

    first: int
    second: int
    difference: float
    interval: tuple[float, float]
    p: float
    first_better: list[str]
    second_better: list[str]


@dataclass(frozen=True)
class ComparedRun:
    """A run's measures, and for each the positions of the runs that it beats significantly."""

    name: str
    measures: dict[str, float]
    beats: dict[str, list[int]]


@dataclass(frozen=True, repr=False)
class Comparison:
    task: str
    year: int | None
    source: str
    part: Part
    queries: int
    measure: str
    systems: list[ComparedRun]
    pairs: list[Difference]


def compare(runs: Sequence[Saved], names: Sequence[str], part: Part | None = None) -> Comparison:
    """Compare runs: on the test if all have its labels, else on the validation queries.

    Each measure's p-values are Holm-corrected for the number of pairs.
    """
    part = _common_part(names, runs, part)
    measure, split = runs[0].measure, runs[0].parts[part].split
    queries = labelled(measure, split)
    parts = [run.parts[part] for run in runs]
    ranked = all(
        own.rankings for own in parts
    )  # a short list has no MAP to set beside a long one's
    measured = [
        evaluate(measure, own.answers, split, own.rankings if ranked else None, own.verdicts)
        for own in parts
    ]
    systems = [
        ComparedRun(name, values(scores), {key: [] for key in scores})
        for name, scores in zip(names, measured, strict=True)
    ]
    positions = list(combinations(range(len(runs)), 2))
    pairs = []
    for key in measured[0]:
        column = [scores[key] for scores in measured]
        corrected = holm([p_value(column[a], column[b]) for a, b in positions])
        for (a, b), p in zip(positions, corrected, strict=True):
            difference = column[b].value - column[a].value
            if p < LEVEL:
                winner, loser = (b, a) if difference > 0 else (a, b)
                systems[winner].beats[key].append(loser)
            if key == measure:
                wins = _wins(queries, column[a], column[b]), _wins(queries, column[b], column[a])
                pairs.append(Difference(a, b, difference, interval(column[b], column[a]), p, *wins))
    run = runs[0]
    return Comparison(run.task, run.year, run.source, part, len(queries), measure, systems, pairs)


def _common_part(names: Sequence[str], runs: Sequence[Saved], asked: Part | None) -> Part:
    """The part on which all runs have the same labelled queries."""
    for name, run in zip(names, runs, strict=True):
        if _setting(run) != _setting(runs[0]):
            raise ColieeError(
                f"{names[0]} is {_setting(runs[0])}, but {name} is {_setting(run)}. "
                "Compare runs on the same queries."
            )
    parts: list[Part] = [asked] if asked else ["test", "validation"]
    for part in parts:
        truths = [_truth(run, part) for run in runs]
        if not all(truths):
            continue
        for name, truth in zip(names, truths, strict=True):
            if truth != truths[0]:
                raise ColieeError(
                    f"{names[0]} and {name} differ in their {part} queries or labels. "
                    "Run both on the same data."
                )
        return part
    raise ColieeError(f"These runs share no labelled {' or '.join(parts)} queries to compare on.")


def _setting(run: Saved) -> str:
    return f"{run.task} ({run.source} data{f', {run.year}' if run.year else ''})"


def _truth(run: Saved, part: Part) -> dict[str, set[str]]:
    if part not in run.parts:
        return {}
    split = run.parts[part].split
    return {
        query: {split.labels[query]} if run.measure == "accuracy" else set(split.gold[query])
        for query in labelled(run.measure, split)
    }


def _wins(queries: list[str], one: QueryScores, other: QueryScores) -> list[str]:
    """The queries on which `one` scores higher, widest margin first."""
    margins = dict(zip(queries, (one.each - other.each).round(12), strict=True))
    return sorted((q for q in queries if margins[q] > 0), key=lambda query: -margins[query])
