"""One run: fit a recipe on the earlier years, tune it, and answer the test."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from statistics import fmean
from typing import Any, cast

from coliee_hf.cache import keeping_scores
from coliee_hf.data import SAMPLE
from coliee_hf.data.practice import Practice
from coliee_hf.evaluation.outcome import Outcome, Part
from coliee_hf.holdout import unseen
from coliee_hf.models import server
from coliee_hf.models.server import Server
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import LANGUAGES, Language
from coliee_hf.progress import log, warn_once
from coliee_hf.provenance import Provenance
from coliee_hf.recipe import Recipe, from_table, load_recipe, overridden, shipped
from coliee_hf.record import Metrics
from coliee_hf.result import Result
from coliee_hf.run import with_tail
from coliee_hf.scorers import Evidence, Fusion, Joint, Ranker, RunFile, Scorer
from coliee_hf.scorers.base import as_scorer
from coliee_hf.scorers.neural.base import PairScorer
from coliee_hf.split import Data, Split
from coliee_hf.system import System, on_server, provenance_of
from coliee_hf.tasks import TASKS
from coliee_hf.training.estimate import announce
from coliee_hf.training.settings import Settings
from coliee_hf.tuning import Tuned, earlier_queries, fit_and_tune, reports_only, with_history
from coliee_hf.votes import keeping_votes, votes_on

What = str | Path | dict[str, Any] | Recipe | Scorer | Callable[[str, list[str]], Any]


def conduct(
    source: What,
    data: Data | str | Path | None = None,
    year: int | None = None,
    settings: Sequence[str] = (),
    on_checkpoint: Callable[[Path], None] | None = None,
    *,
    language: Language | None = None,
    practice: bool | str | Path | None = None,
    seed: int | None = None,
    llm: str | Server | None = None,
    llm_model: str | Sequence[str] | None = None,
    before: Callable[[list[Path]], None] | None = None,
) -> Result:
    """Fit a system on the earlier years, and answer and measure the test.

    Args:
        source: A scorer or a plain function, which gets its task's usual cutoff; a `Recipe`, a dict
            or a recipe's name or path; or a run folder, whose system is applied without fitting.
        data: What `load` returned, or else its path, with `year` and `language`.
        settings: `KEY=VALUE` changes to the recipe, as `--set` takes them.
        practice: True adds the shipped practice statements, and a path those of a file.
        llm, llm_model: A chat server's address, and which of its models answer or vote.
        before: Called with the run's inputs before any work, so that it can refuse them.
    """
    started, settings = time.monotonic(), [settings] if isinstance(settings, str) else [*settings]
    statements = str(practice) if isinstance(practice, Path) else practice
    inputs = [Path(path).expanduser() for path in (source, data) if isinstance(path, str | Path)]
    warn_once.cache_clear()
    with keeping_scores(), keeping_votes(), server.using(server.as_server(llm, llm_model)):
        if isinstance(source, str | Path) and str(source) not in shipped() and inputs[0].is_dir():
            if practice or seed is not None:
                raise ColieeError(f"{source} is fitted already, so it takes no practice or seed.")
            system = overridden(System.load(source), settings)
            system.check_complete()
            loaded = _data(str(system.task), data, year, language or _language(system, data))
            (before or list)(inputs := inputs + _read_by(system.scorer))
            result = _apply(system, loaded)
        else:
            settings += [] if seed is None else [f"seed={seed}"]
            recipe, own = _recipe_and_data(source, data, year, settings, language, statements)
            named = (recipe.corpus, recipe.practice)
            inputs += [Path(path).expanduser() for path in named if isinstance(path, str)]
            (before or list)(inputs := inputs + _read_by(recipe.scorer))
            path = data.path if isinstance(data, Data) else None if data is None else Path(data)
            result = _fit_and_answer(recipe, own, path, on_checkpoint)
    result.metrics["seconds"] = round(time.monotonic() - started, 1)
    return replace(result, inputs=inputs)


def _language(system: System, data: Data | str | Path | None) -> Language | None:
    """A system reads its own language where the data has both."""
    if isinstance(data, Data) or system.language != "jp":
        return None
    from coliee_hf.data.source import Source

    known = {
        release.language for release in Source(data, announce=False).releases(str(system.task))
    }
    return "jp" if "jp" in known else None


def _data(
    task: str, data: Data | str | Path | None, year: int | None, language: Language | None
) -> Data:
    if not isinstance(data, Data):
        return TASKS[task].load(data, year, language)
    if year not in (None, data.year) or language not in (None, data.language):
        raise ColieeError(f"This data is {data.year} in {data.language}. Load the one you want.")
    # Task 3's data has its labels, and a user's collection is the same for every task.
    if task.removesuffix("-joint") != data.task.removesuffix("-joint") and data.source != "own":
        raise ColieeError(f"This system is for {task}, and this data is {data.task}'s.")
    return replace(data, task=task)


def _recipe_and_data(
    source: What,
    data: Data | str | Path | None,
    year: int | None,
    settings: list[str],
    language: Language | None,
    practice: bool | str | None,
) -> tuple[Recipe, Data | None]:
    """The recipe tells which data to read, and the data which of the recipe's parts apply."""
    source = as_scorer(source)
    if isinstance(source, Scorer):
        if not isinstance(data, Data):
            raise ColieeError(
                'A scorer needs its task\'s data: conduct(scorer, load("task3", DIR)).'
            )
        source = _bare(source, data.task)

    def resolve(
        settings: list[str], language: Language | None, practice: bool | str | None
    ) -> Recipe:
        if isinstance(source, str | Path):
            return load_recipe(source, settings, language, practice)
        if not isinstance(source, Recipe | dict):
            raise ColieeError(f"Cannot run a {type(source).__name__}. Give a scorer or a recipe.")
        table = source if isinstance(source, dict) else dict(source)
        return from_table(table, settings, language, practice)

    plain = resolve([s for s in settings if s.startswith(("task=", "language="))], language, None)
    if plain.task is None:
        return resolve(settings, language, practice), None
    loaded = _data(plain.task, data, year, plain.language)
    recipe = resolve(settings, loaded.language, practice)
    if recipe.practice is True and not Practice.suits(loaded):
        recipe = resolve(settings, loaded.language, False)
    return recipe, loaded


def _bare(scorer: Scorer, task: str) -> Recipe:
    name = str(getattr(scorer, "name", scorer.kind))  # type: ignore[attr-defined]
    cutoff = scorer.usual_cutoff(task == "task4") or TASKS[task].cutoff
    if on_server(scorer) and scorer.scale in (
        "probability",
        "log-odds",
    ):  # tuning would cost requests
        cutoff = Cutoff("any" if task == "task4" else "threshold", scorer.even_odds)
    return Recipe(name=name, task=cast(Any, task), scorer=scorer, cutoff=cutoff)


def _read_by(scorer: Scorer) -> list[Path]:
    named = (getattr(part, key, None) for part in scorer.walk() for key in ("model", "path"))
    return [Path(name).expanduser() for name in named if isinstance(name, str | Path)]


def _fit_and_answer(
    recipe: Recipe,
    data: Data | None,
    path: Path | None,
    on_checkpoint: Callable[[Path], None] | None,
) -> Result:
    trials = [recipe.with_settings(trial) for trial in recipe.trials] or [recipe]
    inherited = Provenance.merged(provenance_of(trial.scorer) for trial in trials)
    on_sample = data.source == "sample" if data else not (recipe.corpus or path)
    source = "sample" if on_sample else data.source if data else "own"
    origin: dict[str, Any] = {"task": recipe.task, "year": data and data.year, "source": source}
    own = Provenance.of_year(**origin).replace(
        size=recipe.size, served_models=_served(recipe.scorer)
    )
    origin["language"], practice = data and data.language, None
    if data:
        data = unseen(data, inherited, "A model of this recipe")
        if recipe.practice:
            practice = Practice.for_data(data, recipe.practice)
            data, own = data.map(practice.added_to), own.replace(resources=practice.resources)
        data = with_history(data)
    corpus = recipe.corpus or (str(SAMPLE / "corpus") if on_sample else None)
    report_to = (recipe.report_to,) if isinstance(recipe.report_to, str) else recipe.report_to
    settings = Settings(recipe.seed, corpus, path, report_to, on_checkpoint, own)
    earlier = earlier_queries(data) if data else Split({})
    _check_ahead(recipe, earlier, settings)

    def system_of(scorer: Scorer, cutoff: Cutoff | None) -> System:
        provenance = Provenance.merged([own.with_queries(earlier), provenance_of(scorer)])
        fitted = {"scorer": scorer, "cutoff": cutoff, "provenance": provenance}
        return System(name=recipe.name, practice=practice, **fitted, **origin)

    if data is None or recipe.cutoff is None:
        system = system_of(recipe.scorer.fit(earlier, settings), None)
        metrics = _facts(system, data) | {"seed": recipe.seed} | _totals(settings)
        return Result(system, recipe, metrics, notes=settings.notes)
    if not _can_tune(recipe, data):
        system = system_of(recipe.scorer.fit(earlier, settings), _untuned(recipe, earlier))
        outcome = _conclude(system, data, None, _facts(system, data) | {"seed": recipe.seed})
        return Result(system, recipe, outcome.metrics, outcome, settings.notes)

    fits = [fit_and_tune(trial, data, settings) for trial in trials]
    best = max(range(len(fits)), key=lambda at: fits[at][1].value)
    scorer, tuned = fits[best]
    system = system_of(scorer.variants()[tuned.variant], tuned.cutoff)
    validation = _answer(system, data, "validation", None if reports_only(data) else tuned)
    if recipe.refit and not recipe.folds:
        final = trials[best].scorer.fit(earlier, settings)
        system = system_of(final.variants()[tuned.variant], tuned.cutoff)
    metrics = _facts(system, data) | {"seed": recipe.seed} | _totals(settings)
    for trial_settings, (_, each) in zip(recipe.trials, fits, strict=False):
        metrics[f"trial {' '.join(trial_settings)}"] = each.value
    if isinstance(alpha := _alpha(system.scorer), float):
        metrics["alpha"] = alpha
    if recipe.folds:
        metrics[f"cross_validation_{TASKS[data.task].measure}"] = tuned.value
    outcome = replace(
        _conclude(system, data, validation, metrics),
        sweep=tuned.sweep,
        cutoff=str(tuned.cutoff),
        tuned_on=tuned.queries,
        fixed=recipe.cutoff.value is not None,
    )
    return Result(system, recipe, outcome.metrics, outcome, settings.notes)


def _served(scorer: Scorer) -> tuple[str, ...]:
    """The server's models, without the folders that some are named by. It fails early if none."""
    names = server.current().models if on_server(scorer) else []
    return tuple(
        PureWindowsPath(name).name if re.match(r"[/.~]|\w:", name) else name for name in names
    )


def _can_tune(recipe: Recipe, data: Data) -> bool:
    """Another system's file may hold the test alone, under ids that earlier queries have too.

    A server is asked about earlier queries only if the recipe says so, or leaves a value open.
    """
    assert recipe.cutoff is not None
    is_open = recipe.cutoff.value is None or recipe.trials or recipe.scorer.variants()[1:]
    if (asking := on_server(recipe.scorer)) and data.test.queries and not is_open:
        return any(part.earlier for part in asking)
    earlier = earlier_queries(data)
    repeats = _has_file(recipe.scorer) and not earlier.queries.keys().isdisjoint(data.test.queries)
    needed = earlier if recipe.folds or reports_only(data) else data.validation
    return not data.test.queries or (recipe.scorer.covers(needed) and not repeats)


def _has_file(scorer: Scorer) -> bool:
    return any(isinstance(part, RunFile) for part in scorer.walk())


def _untuned(recipe: Recipe, earlier: Split) -> Cutoff:
    assert recipe.cutoff is not None
    learners = (part for part in recipe.scorer.walk() if isinstance(part, Ranker))
    if recipe.scorer.variants()[1:] or any(map(_has_file, learners)):
        raise ColieeError(
            "This recipe learns from the earlier queries, for which it has no scores."
        )
    if recipe.cutoff.value is not None:
        return recipe.cutoff
    if recipe.cutoff.kind == "any":
        cutoff = replace(recipe.cutoff, value=recipe.scorer.even_odds)
    else:
        cutoff = Cutoff("top", max(1, round(fmean(map(len, earlier.gold.values())))))
    log.warning("There are no scores of earlier queries to tune on, so the cutoff is %s.", cutoff)
    return cutoff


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


def _facts(system: System, data: Data | None) -> Metrics:
    """What a run was, which metrics.json holds before its measures."""
    on_sample = system.provenance.sample or (data and data.source == "sample")
    facts = {
        "recipe": system.name,
        "task": system.task,
        "year": data and data.year,
        "language": data and data.language,
        "source": "sample" if on_sample else data.source if data else system.source,
        "size": system.provenance.size,
        "practice": system.practice and system.practice.origin,
        "cutoff": system.cutoff and str(system.cutoff),
    }
    return {name: value for name, value in facts.items() if value is not None}


def _apply(system: System, data: Data) -> Result:
    if system.language not in (None, data.language):
        raise ColieeError(
            f"This system was fitted on {LANGUAGES[system.language or 'en']}, and this data is "
            f"{LANGUAGES[data.language]}. Run its recipe on this data."
        )
    provenance = Provenance.merged([system.provenance, provenance_of(system.scorer)])
    system = system.replace(provenance=provenance.replace(served_models=_served(system.scorer)))
    if data.source == system.source == "own" and not provenance.queries:
        log.warning(
            "This system, of format 1, does not say which queries trained it: some may be tested."
        )
    data = with_history(unseen(data, provenance, "This system"))
    validation = None if data.test.queries else _answer(system, data, "validation")
    outcome = _conclude(system, data, validation, _facts(system, data))
    recipe = Recipe(
        name=system.name,
        task=system.task,
        scorer=system.scorer,
        cutoff=system.cutoff,
        size=provenance.size,
        scaled_to=provenance.size,
        language=data.language,
        practice=system.practice.file if system.practice else False,
    )
    return Result(system, recipe, outcome.metrics, outcome)


def _answer(system: System, data: Data, part: Part, tuned: Tuned | None = None) -> Outcome:
    """With `tuned`, the scores are its held-out ones."""
    split, scorer = getattr(data, part), system.scorer
    asked = system.prepared(split)
    if tuned is None:
        run, answers = system.answer(split)
        verdicts = system.verdicts(split)
    else:
        run = {query: tuned.run[query] for query in split.queries}
        answers = {query: tuned.cutoff.select(ranking) for query, ranking in run.items()}
        verdicts = tuned.verdicts and {query: tuned.verdicts[query] for query in split.queries}
    run = with_tail(run, stages := scorer.first_stages(asked))
    return Outcome(
        system.name,
        data,
        part,
        split,
        run,
        answers,
        {**TASKS[data.task].measures(answers, run, split, verdicts)},
        stages,
        scorer.contributions(asked) if tuned is None else {},
        verdicts=verdicts,
        entailment=scorer.entailment(asked) if isinstance(scorer, Joint) and not tuned else None,
        votes=votes_on(split.queries),
        joined=isinstance(scorer, Evidence) and scorer.join,
    )


def _conclude(system: System, data: Data, validation: Outcome | None, metrics: Metrics) -> Outcome:
    """Answer the test, and put the task's baseline beside both parts."""
    outcome = _answer(system, data, "test") if data.test.queries or not validation else validation
    if validation:
        metrics |= {f"validation_{name}": value for name, value in validation.metrics.items()}
    if outcome is not validation:
        metrics |= outcome.metrics
    if said := [vote.answer for own in outcome.votes.values() for vote in own]:
        metrics |= {"llm_replies": len(said), "llm_unreadable": said.count(None)}
    baseline = _baseline(system, data)

    def beside(each: Outcome) -> Outcome:
        if isinstance(baseline, str):
            return replace(each, baseline=baseline)
        return replace(each, baseline=_answer(baseline, _without_practice(data), each.part))

    return replace(beside(outcome), metrics=metrics, validation=validation and beside(validation))


def _without_practice(data: Data) -> Data:
    return data.map(
        lambda s: replace(s, documents=s.documents.plain) if s.documents.has_statements else s
    )


def _baseline(system: System, data: Data) -> System | str:
    """The task's baseline, or why there is none. That must not cost the run its result."""
    recipe = load_recipe(f"{data.task}-bm25", language=data.language)
    if system.name == recipe.name and not system.practice:
        return "This run is the baseline."
    log.info("Running %s for comparison", recipe.name)
    for split in (data.train, data.test):
        split.documents.derived.clear()  # the system has answered, and its indexes need the room
    try:
        scorer, tuned = fit_and_tune(recipe, _without_practice(data), Settings())
    except ColieeError as error:
        log.warning("The report will have no baseline. %s", error)
        return f"There is no baseline. {error}"
    return System(name=recipe.name, scorer=scorer, cutoff=tuned.cutoff)
