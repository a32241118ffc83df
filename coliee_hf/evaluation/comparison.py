"""Several runs on the same queries: their measures, which differences are real, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from coliee_hf.evaluation import saved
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


@dataclass(frozen=True)
class Comparison:
    task: str
    year: int | None
    source: str
    part: Part
    queries: int
    measure: str
    systems: list[ComparedRun]
    pairs: list[Difference]


def compare(folders: Sequence[Path], part: Part | None = None) -> Comparison:
    """Compare run folders: on the test if all have its labels, else on the validation queries.

    Each measure's p-values are Holm-corrected for the number of pairs.
    """
    runs = [saved.load(folder) for folder in folders]
    part = _common_part(folders, runs, part)
    measure, split = runs[0].measure, runs[0].parts[part].split
    queries = labelled(measure, split)
    measured = [
        evaluate(measure, run.parts[part].answers, split, run.parts[part].rankings) for run in runs
    ]
    systems = [
        ComparedRun(name, values(scores), {key: [] for key in scores})
        for name, scores in zip(_names(folders, runs), measured, strict=True)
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


def _common_part(folders: Sequence[Path], runs: list[Saved], asked: Part | None) -> Part:
    """The part on which all runs have the same labelled queries."""
    for folder, run in zip(folders, runs, strict=True):
        if _setting(run) != _setting(runs[0]):
            raise ColieeError(
                f"{folders[0]} is {_setting(runs[0])}, but {folder} is {_setting(run)}. "
                "Compare runs on the same queries."
            )
    parts: list[Part] = [asked] if asked else ["test", "validation"]
    for part in parts:
        truths = [_truth(run, part) for run in runs]
        if not all(truths):
            continue
        for folder, truth in zip(folders, truths, strict=True):
            if truth != truths[0]:
                raise ColieeError(
                    f"{folders[0]} and {folder} differ in their {part} queries or labels. "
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


def _names(folders: Sequence[Path], runs: list[Saved]) -> list[str]:
    """Each run's recipe, with its folder where recipes repeat."""
    recipes = [run.recipe for run in runs]
    return [
        recipe if recipes.count(recipe) == 1 else f"{recipe} ({folder})"
        for recipe, folder in zip(recipes, folders, strict=True)
    ]


def _wins(queries: list[str], one: QueryScores, other: QueryScores) -> list[str]:
    """The queries on which `one` scores higher, widest margin first."""
    margins = dict(zip(queries, (one.each - other.each).round(12), strict=True))
    return sorted((q for q in queries if margins[q] > 0), key=lambda query: -margins[query])
