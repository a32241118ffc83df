"""One run: fit a recipe on the earlier years, tune it, and answer the test."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from coliee_hf.cache import keeping_scores
from coliee_hf.data import SAMPLE
from coliee_hf.evaluation.outcome import Outcome, Part
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.recipe import Recipe, load_recipe, overridden, shipped
from coliee_hf.run import Run, with_tail
from coliee_hf.scorers import Fusion, Scorer
from coliee_hf.scorers.neural.base import PairScorer
from coliee_hf.split import Data, Split
from coliee_hf.system import System
from coliee_hf.tasks import TASKS
from coliee_hf.training.estimate import announce
from coliee_hf.training.settings import Settings
from coliee_hf.tuning import earlier_queries, fit_and_tune, reports_only, with_history

Metrics = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """A fitted system and what it did. A recipe that only trains has no outcome."""

    system: System
    recipe: Recipe
    metrics: Metrics
    outcome: Outcome | None = None
    notes: list[dict[str, Any]] = field(default_factory=list)


def conduct(
    source: str | Path,
    data: Path | None = None,
    year: int | None = None,
    settings: Sequence[str] = (),
    on_checkpoint: Callable[[Path], None] | None = None,
) -> Result:
    """Run a recipe, or apply the saved system in a run folder without fitting it again."""
    started = time.monotonic()
    with keeping_scores():
        if str(source) not in shipped() and Path(source).is_dir():
            result = _apply(overridden(System.load(source), settings), data, year)
        else:
            result = _fit_and_answer(load_recipe(source, settings), data, year, on_checkpoint)
    result.metrics["seconds"] = round(time.monotonic() - started, 1)
    return result


def _fit_and_answer(
    recipe: Recipe,
    path: Path | None,
    year: int | None,
    on_checkpoint: Callable[[Path], None] | None,
) -> Result:
    data = with_history(TASKS[recipe.task].load(path, year)) if recipe.task else None
    on_sample = data.source == "sample" if data else not (recipe.corpus or path)
    corpus = recipe.corpus or (str(SAMPLE / "corpus") if on_sample else None)
    report_to = (recipe.report_to,) if isinstance(recipe.report_to, str) else recipe.report_to
    settings = Settings(recipe.seed, corpus, path, report_to, on_checkpoint)
    earlier = earlier_queries(data) if data else Split({})
    _check_ahead(recipe, earlier, settings)
    origin = {
        "task": recipe.task,
        "year": data and data.year,
        "source": "sample" if on_sample else data.source if data else "own",
    }
    metrics: Metrics = {"recipe": recipe.name, **origin, "size": recipe.size, "seed": recipe.seed}
    if data is None or recipe.cutoff is None:
        system = System(name=recipe.name, scorer=recipe.scorer.fit(earlier, settings), **origin)
        return Result(system, recipe, metrics | _totals(settings), notes=settings.notes)

    task = TASKS[data.task]
    trials = [recipe.with_settings(trial) for trial in recipe.trials] or [recipe]
    fits = [fit_and_tune(trial, data, settings) for trial in trials]
    for trial_settings, (_, tuned) in zip(recipe.trials, fits, strict=False):
        metrics[f"trial {' '.join(trial_settings)}"] = tuned.value
    best = max(range(len(fits)), key=lambda at: fits[at][1].value)
    scorer, tuned = fits[best]
    system = System(
        name=recipe.name, scorer=scorer.variants()[tuned.variant], cutoff=tuned.cutoff, **origin
    )
    validation = _answer(system, data, "validation", None if reports_only(data) else tuned.run)
    if recipe.refit and not recipe.folds:
        final = trials[best].scorer.fit(earlier, settings)
        system = system.replace(scorer=final.variants()[tuned.variant])
    metrics["cutoff"] = str(tuned.cutoff)
    if isinstance(alpha := _alpha(system.scorer), float):
        metrics["alpha"] = alpha
    if recipe.folds:
        metrics[f"cross_validation_{task.measure}"] = tuned.value
    outcome = _conclude(system, data, validation, metrics | _totals(settings))
    outcome = replace(outcome, sweep=tuned.sweep, cutoff=str(tuned.cutoff))
    return Result(system, recipe, outcome.metrics, outcome, settings.notes)


def _check_ahead(recipe: Recipe, split: Split, settings: Settings) -> None:
    """Fail now for what a late stage would lack, and say if the run will be long."""
    stages = [
        t for s in recipe.scorer.walk() if isinstance(s, PairScorer) for t in s.stages.values()
    ]
    if settings.corpus is None and any(getattr(stage, "text", "") == "corpus" for stage in stages):
        raise ColieeError(f"{recipe.name} pretrains on legal text. Name some: --set corpus=PATH")
    choices = sum(len(split.pool(query)) for query in split.queries) / max(len(split.queries), 1)
    passes = max(len(recipe.trials), 1) + recipe.refit
    announce(passes * recipe.scorer.operations(split, choices, settings))


def _alpha(scorer: Scorer) -> float | str | None:
    return next((part.alpha for part in scorer.walk() if isinstance(part, Fusion)), None)


def _totals(settings: Settings) -> Metrics:
    counted = [note["truncated_pairs"] for note in settings.notes if "truncated_pairs" in note]
    return {"truncated_pairs": sum(counted)} if counted else {}


def _apply(system: System, path: Path | None, year: int | None) -> Result:
    system.check_complete()
    data = with_history(TASKS[str(system.task)].load(path, year))
    same_series = data.source == system.source and data.task != "task1"
    if same_series and data.year and system.year and data.year < system.year:
        raise ColieeError(
            f"This system was fitted for {system.year}, on data that holds the test of "
            f"{data.year}. To answer {data.year}, run its recipe with --year {data.year}."
        )
    source = "sample" if "sample" in (system.source, data.source) else data.source
    metrics: Metrics = {
        "recipe": system.name,
        "task": data.task,
        "year": data.year,
        "source": source,
    }
    validation = None if data.test.queries else _answer(system, data, "validation")
    outcome = _conclude(system, data, validation, metrics | {"cutoff": str(system.cutoff)})
    recipe = Recipe(name=system.name, task=system.task, scorer=system.scorer, cutoff=system.cutoff)
    return Result(system, recipe, outcome.metrics, outcome)


def _answer(system: System, data: Data, part: Part, out_of_fold: Run | None = None) -> Outcome:
    split = getattr(data, part)
    if out_of_fold is None:
        run, answers = system.answer(split)
    else:
        run = {query: out_of_fold[query] for query in split.queries}
        answers = {query: system.check_complete().select(ranking) for query, ranking in run.items()}
    first, shortlist = system.scorer.first_stage(split.unlabelled()) or (run, None)
    run = with_tail(run, first)
    contributions = system.scorer.contributions(split.unlabelled()) if out_of_fold is None else {}
    measures = TASKS[data.task].measures(answers, run, split)
    return Outcome(
        system.name, data, part, split, run, answers, {**measures}, shortlist, contributions
    )


def _conclude(system: System, data: Data, validation: Outcome | None, metrics: Metrics) -> Outcome:
    """Answer the test, and put the task's BM25 baseline beside both parts."""
    outcome = _answer(system, data, "test") if data.test.queries or not validation else validation
    if validation:
        metrics |= {f"validation_{name}": value for name, value in validation.metrics.items()}
    if outcome is not validation:
        metrics |= outcome.metrics
    if system.name != f"{data.task}-bm25" and (baseline := _baseline(data)):
        outcome = replace(outcome, baseline=baseline.answer(outcome.split)[1])
        if validation:
            validation = replace(validation, baseline=baseline.answer(validation.split)[1])
    known = {name: value for name, value in metrics.items() if value is not None}
    return replace(outcome, metrics=known, validation=validation)


def _baseline(data: Data) -> System | None:
    """The task's BM25 system. Data too small to tune it must not cost the run its result."""
    recipe = load_recipe(f"{data.task}-bm25")
    log.info("Running %s for comparison", recipe.name)
    for split in (data.train, data.test):
        split.documents.derived.clear()  # the system has answered, and its indexes need the room
    try:
        scorer, tuned = fit_and_tune(recipe, data, Settings())
    except ColieeError as error:
        log.warning("The report will have no baseline. %s", error)
        return None
    return System(name=recipe.name, scorer=scorer, cutoff=tuned.cutoff)
