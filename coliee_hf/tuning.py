"""Fitting a recipe on earlier years, and choosing there the values that it leaves open."""

from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from coliee_hf.evaluation.evaluating import evaluate, labelled
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.recipe import Recipe
from coliee_hf.run import Answers, Run, top
from coliee_hf.scorers import Joint, Scorer
from coliee_hf.scorers.combine.learners import log_softmax
from coliee_hf.split import Data, Split
from coliee_hf.tasks import TASKS, Task
from coliee_hf.training.settings import Settings

_STEPS = 60


@dataclass(frozen=True)
class Tuned:
    """The best setting. `variant` indexes `Scorer.variants()`, and `run` is its run.

    `queries` says in words what it was tuned on.
    """

    variant: int
    cutoff: Cutoff
    value: float
    sweep: dict[str, float]
    run: Run
    verdicts: dict[str, str] | None
    queries: str


def with_history(data: Data) -> Data:
    """Give each split the labelled queries that precede it."""
    return replace(
        data,
        train=replace(data.train, history=data.train),
        validation=replace(data.validation, history=data.train),
        test=replace(data.test, history=earlier_queries(data)),
    )


def reports_only(data: Data) -> bool:
    """Task 1's test has no labels, so its validation queries stand in for one and tune nothing."""
    return data.task == "task1" and data.source != "own"


def earlier_queries(data: Data) -> Split:
    """All the queries that a system may learn from."""
    split = data.train if reports_only(data) else data.train.join(data.validation)
    return replace(split, history=replace(split, history=None))


def fit_and_tune(recipe: Recipe, data: Data, settings: Settings) -> tuple[Scorer, Tuned]:
    """The scorer that tuning judged, and its best setting."""
    assert recipe.cutoff is not None
    if recipe.folds:
        tuning = earlier_queries(data)
        scorer = recipe.scorer.held_out(2).fit(tuning, settings)
        held = [(scorer.fit(rest, settings), fold) for rest, fold in tuning.folds(recipe.folds)]
    else:
        train, tuning = data.train, data.validation
        if reports_only(data):
            train, tuning = next(data.train.folds(3))
        scorer = recipe.scorer.fit(train, settings)
        held = [(scorer, tuning)]
    task = TASKS[data.task]
    if not labelled(task.measure, tuning):
        raise ColieeError(f"The earlier {data.task} queries have no labels to tune on.")
    which = "held-out training" if reports_only(data) else "validation"
    which = f"earlier queries, in {recipe.folds} folds" if recipe.folds else f"{which} queries"
    return scorer, _tune(task, recipe, held, tuning, f"{len(tuning.queries)} {which}")


def _tune(
    task: Task, recipe: Recipe, held_out: list[tuple[Scorer, Split]], gold: Split, queries: str
) -> Tuned:
    """Score each split with the scorer that was not fitted on it, and choose on all of them."""
    held = []
    for scorers in zip(*(scorer.variants() for scorer, _ in held_out), strict=True):
        run: Run = {}
        verdicts: dict[str, str] = {}
        for scorer, (_, split) in zip(scorers, held_out, strict=True):
            run |= scorer.score(split.unlabelled())
            verdicts |= scorer.verdicts(split.unlabelled()) if isinstance(scorer, Joint) else {}
        held.append((run, verdicts))

    def tuned(variant: int) -> Tuned:
        run, verdicts = held[variant]
        cutoff, value, sweep = _cutoff(task, recipe, run, verdicts, gold)
        return Tuned(variant, cutoff, value, sweep, run, verdicts or None, queries)

    if held[1:] and not task.measure.endswith("accuracy"):
        return tuned(int(np.argmax([_likelihood(run, gold) for run, _ in held])))
    results = [*map(tuned, range(len(held)))]
    return results[_peak([result.value for result in results], smooth=True)]


def _likelihood(run: Run, split: Split) -> float:
    """The gold documents' log-likelihood under a softmax of the scores, at its best temperature.

    An F-measure moves only when an answer does, so on a few hundred queries its peak is noise.
    """
    from scipy.optimize import minimize_scalar

    known = [query for query in split.gold if run[query]]
    sizes = [len(run[query]) for query in known]
    scores = np.array([score for query in known for score in run[query].values()])
    is_gold = np.array([doc in split.gold[query] for query in known for doc in run[query]])
    scores = scores / max(scores.std(), 1e-12)

    def loss(sharpness: float) -> float:
        return -float(log_softmax(scores * np.exp(sharpness), sizes)[is_gold].sum())

    return -float(minimize_scalar(loss, bounds=(-5, 5), method="bounded").fun)


def _cutoff(
    task: Task, recipe: Recipe, run: Run, verdicts: dict[str, str], gold: Split
) -> tuple[Cutoff, float, dict[str, float]]:
    """The recipe's cutoff with its value settled, its measure, and that of each value tried."""
    cutoff = recipe.cutoff
    assert cutoff is not None
    head = top(run, cutoff.at_most)
    tried = [replace(cutoff, value=value) for value in _values(cutoff, head)]
    answers = [_answers(each, head) for each in tried]
    measured = [task.measures(own, None, gold, verdicts) for own in answers]
    values = [own[task.measure] for own in measured]
    if recipe.answers:
        at, tried = len(tried), [*tried, _giving(recipe.answers, tried, head)]
        values.append(task.official(_answers(tried[at], head), gold, verdicts))
    elif verdicts:  # as the organisers rank: F2 only breaks ties
        at = max(range(len(tried)), key=lambda at: (values[at], measured[at]["f2"]))
    elif recipe.half_life:
        recent = [_recent(task, own, gold, recipe.half_life) for own in answers]
        at = _peak(recent, smooth=cutoff.kind != "top")
    else:
        at = _peak(values, smooth=cutoff.kind != "top")
    chosen = cutoff if cutoff.value is not None else tried[at]
    value = task.official(_answers(chosen, run), gold, verdicts)
    curve = dict(zip(tried, values, strict=True)) | {chosen: value}
    return chosen, value, {str(c): curve[c] for c in sorted(curve, key=lambda c: c.value or 0)}


def _recent(task: Task, answers: Answers, gold: Split, half_life: int) -> float:
    """The task's measure, with more weight on the later queries."""
    scores = evaluate(task.measure, answers, gold)[task.measure]
    weights = 0.5 ** (np.arange(len(scores.parts))[::-1] / half_life)
    return float(weights @ scores.parts / (weights @ scores.wholes))


def _giving(wanted: float, tried: list[Cutoff], run: Run) -> Cutoff:
    """The cutoff whose mean number of answers is nearest to the wanted one."""
    cutoff = tried[0]
    if cutoff.kind == "expected-f":  # the usual temperatures give short answers only
        tried = [replace(cutoff, value=(cutoff.value or 1) * 1.04**n) for n in range(250)]
    counts = np.array([fmean(map(len, _answers(each, run).values())) for each in tried])
    if counts.max() < wanted - 0.5:
        raise ColieeError(
            f"This system gives at most {counts.max():.1f} answers a query, and not {wanted:g}. "
            "Raise its depth, or cutoff.at_most."
        )
    return tried[int(abs(counts - wanted).argmin())]


def _answers(cutoff: Cutoff, run: Run) -> Answers:
    return {query: cutoff.select(ranking) for query, ranking in run.items()}


def _peak(values: list[float], smooth: bool) -> int:
    """Where the curve is highest. Smoothing prefers a plateau to a lucky spike."""
    if not smooth:
        return int(np.argmax(values))
    return int(np.argmax(np.convolve(np.pad(values, 2, "edge"), [1, 2, 3, 2, 1], "valid")))


def _values(cutoff: Cutoff, run: Run) -> list[float]:
    """The values worth trying, spread over the scores that occur."""
    if cutoff.kind == "top":
        return list(range(1, min(cutoff.at_most, 200) + 1))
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
