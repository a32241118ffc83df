"""answers.json: a run's ids and labels, with no text, for `compare` and `submit`."""

import json
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from coliee_hf.evaluation.evaluating import LONG_LIST, Measure
from coliee_hf.evaluation.outcome import Outcome, Part
from coliee_hf.files import read_json, recover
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

    @property
    def split(self) -> Split:
        return Split(dict.fromkeys(self.queries, ""), gold=self.gold, labels=self.labels)


@dataclass(frozen=True)
class Saved:
    """One run. `exam` names the test's exam, where it has one."""

    version: Literal[1]
    recipe: str
    task: Literal["task1", "task2", "task3", "task4"]
    measure: Measure
    year: int | None
    source: str
    exam: str
    parts: dict[Part, SavedPart]


def save(outcome: Outcome, measure: Measure, folder: Path) -> None:
    exams = set(outcome.split.groups.values())
    saved = {
        "version": 1,
        "recipe": outcome.recipe,
        "task": outcome.data.task,
        "measure": measure,
        "year": outcome.data.year,
        "source": outcome.data.source,
        "exam": exams.pop() if len(exams) == 1 else "",
        "parts": {each.part: vars(_part(each)) for each in outcome.parts},
    }
    (folder / NAME).write_text(json.dumps(saved) + "\n", encoding="utf-8")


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
    return SavedPart(list(split.queries), outcome.answers, rankings, split.gold, split.labels)
