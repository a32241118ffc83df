"""`compare`: results, run folders and other systems' files, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from coliee_hf.evaluation import comparison, saved
from coliee_hf.evaluation.evaluating import LONG_LIST
from coliee_hf.evaluation.outcome import Outcome, Part
from coliee_hf.evaluation.saved import Saved
from coliee_hf.names import JOINT
from coliee_hf.portable.errors import ColieeError
from coliee_hf.record import Record
from coliee_hf.report.comparison import ShownComparison
from coliee_hf.run import Run
from coliee_hf.split import Corpus, Data, Split
from coliee_hf.submission import outside
from coliee_hf.submission.formats import FORMATS, Format, beside, parse, verdicts_of
from coliee_hf.tasks import TASKS

Compared = Record | str | Path

_RANKING_LENGTH = 10
"""A file that lists more than this many documents a query is a ranking too."""


def compare(
    runs: Mapping[str, Compared] | Sequence[Compared],
    data: Data | None = None,
    part: Part | None = None,
) -> ShownComparison:
    """The runs' measures with paired significance tests, as tables.

    A run is a result, a run folder, or a TREC run or submission file. Files take their labels from
    the other runs, or else from `data`.
    """
    given = list(runs.values() if isinstance(runs, Mapping) else runs)
    if isinstance(runs, str) or not given:
        raise ColieeError("Give the runs to compare as a list, or as a dict by name.")
    ours = [_ours(run) for run in given]
    reference = _labels(data) if data else next(filter(None, ours), None)
    if reference is None:
        raise ColieeError(
            "Files hold no labels. Name their --task and --data, or add a run folder."
        )
    every = [
        own or _outside(Path(str(run)).expanduser(), reference)
        for own, run in zip(ours, given, strict=True)
    ]
    names = list(map(str, runs)) if isinstance(runs, Mapping) else _names(given, every)
    names = [
        name if run.size == "full" else f"{name} [size={run.size}]"
        for name, run in zip(names, every, strict=True)
    ]
    return ShownComparison(**vars(comparison.compare(every, names, part)))


def _ours(run: Compared) -> Saved | None:
    if not isinstance(run, Record):
        path = Path(run).expanduser()
        return None if path.is_file() else saved.load(path)
    if run.outcome is None:
        raise ColieeError(f"{run.recipe.name} only trained a model, and has no answers to compare.")
    return saved.of(run.outcome, TASKS[run.outcome.data.task].measure)


def _labels(data: Data) -> Saved:
    validation = Outcome("", data, "validation", data.validation, {}, {})
    test = Outcome("", data, "test", data.test, {}, {}, validation=validation)
    return saved.of(test, TASKS[data.task].measure)


def _outside(path: Path, reference: Saved) -> Saved:
    """A file as a run, on the part that has more of its queries."""
    submission = parse(path)
    if (submission.form is Format.VERDICTS) != (FORMATS[reference.task] is Format.VERDICTS):
        raise ColieeError(
            f"{path}: its lines are `{submission.form.value}`, not {reference.task}'s."
        )
    parts = reference.parts
    part = max(parts, key=lambda name: len(outside.answered(submission, parts[name].split)))
    gold = Corpus({doc: "" for docs in parts[part].gold.values() for doc in docs})
    split = Split(parts[part].split.queries, gold)
    run = long = outside.as_run(submission, split)
    if submission.form is Format.TREC and (long_list := beside(path, "L")):
        long = outside.as_run(parse(long_list), split)
    elif submission.form is not Format.TREC or fmean(map(len, run.values())) <= _RANKING_LENGTH:
        long = {}
    verdicts = None
    if reference.task == JOINT:
        said = _said(outside.as_run(verdicts_of(path), split))
        verdicts = {query: "NY"[bool(answer)] for query, answer in said.items()}
    answers = _said(run) if submission.form is Format.VERDICTS else {q: [*run[q]] for q in run}
    rankings = {query: list(ranking)[:LONG_LIST] for query, ranking in long.items()}
    own = replace(parts[part], answers=answers, rankings=rankings, verdicts=verdicts)
    return replace(reference, recipe=path.name, parts={part: own}, size="full")


def _said(run: Run) -> dict[str, list[str]]:
    return {query: [doc for doc in own if own[doc]] for query, own in run.items() if own}


def _names(given: list[Compared], runs: list[Saved]) -> list[str]:
    """Each run's recipe, with its folder or its number where recipes repeat."""
    recipes = [run.recipe for run in runs]
    return [
        recipe
        if recipes.count(recipe) == 1
        else f"{recipe} ({at if isinstance(run, Record) else run})"
        for at, (recipe, run) in enumerate(zip(recipes, given, strict=True), 1)
    ]
