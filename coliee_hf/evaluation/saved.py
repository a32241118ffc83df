"""answers.json: a run's ids and labels, with no text, for `compare` and `submit`."""

import json
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal, cast

from coliee_hf.evaluation.evaluating import LONG_LIST, Measure
from coliee_hf.evaluation.outcome import Outcome, Part
from coliee_hf.files import read_json
from coliee_hf.names import TaskName
from coliee_hf.outputs import recover
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Split

NAME = "answers.json"


@dataclass(frozen=True)
class SavedPart:
    """The test or the validation queries, with what was answered and what is right."""

    queries: list[str]
    answers: dict[str, list[str]]
    rankings: dict[str, list[str]]
    gold: dict[str, list[str]]
    labels: dict[str, str]
    verdicts: dict[str, str] | None = None
    grades: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def split(self) -> Split:
        return Split(
            dict.fromkeys(self.queries, ""), gold=self.gold, labels=self.labels, grades=self.grades
        )


@dataclass(frozen=True)
class Saved:
    """One run. `exam` names the test's exam, where it has one."""

    version: Literal[1]
    recipe: str
    task: TaskName
    measure: Measure
    year: int | None
    source: str
    exam: str
    parts: dict[Part, SavedPart]
    size: str = "full"


def of(outcome: Outcome, measure: Measure) -> Saved:
    exams, data = set(outcome.split.groups.values()), outcome.data
    exam, task = exams.pop() if len(exams) == 1 else "", cast(TaskName, data.task)
    parts = {each.part: _part(each) for each in outcome.parts}
    size = str(outcome.metrics.get("size", "full"))
    return Saved(1, outcome.recipe, task, measure, data.year, data.source, exam, parts, size)


def save(outcome: Outcome, measure: Measure, folder: Path) -> None:
    (folder / NAME).write_text(json.dumps(asdict(of(outcome, measure))) + "\n", encoding="utf-8")


def load(folder: Path) -> Saved:
    from pydantic import TypeAdapter, ValidationError

    path = recover(folder) / NAME
    if not path.is_file():
        raise ColieeError(f"{folder}: no {NAME} here. Name the --out folder of a `coliee run`.")
    try:
        return TypeAdapter(Saved).validate_python(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        raise ColieeError(
            f"{path}: damaged, or from another version ({'.'.join(map(str, first['loc']))}: "
            f"{first['msg']}). Run the recipe again."
        ) from None


def _part(outcome: Outcome) -> SavedPart:
    split = outcome.split
    rankings = {query: list(islice(docs, LONG_LIST)) for query, docs in outcome.run.items()}
    return SavedPart(
        list(split.queries),
        outcome.answers,
        rankings,
        split.gold,
        split.labels,
        outcome.verdicts,
        split.grades,
    )
