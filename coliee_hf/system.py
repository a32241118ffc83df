"""System: a fitted scorer with its tuned cutoff, and the folder that it is saved in."""

import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Self

from coliee_hf.config import Config, validated
from coliee_hf.data.practice import Practice
from coliee_hf.files import read_text, read_versioned, write_json
from coliee_hf.models import loading
from coliee_hf.names import TaskName
from coliee_hf.outputs import recover
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import Language
from coliee_hf.provenance import Provenance
from coliee_hf.run import Answers, Run
from coliee_hf.scorers import AnyScorer, CrossEncoder, Joint, LanguageModel, Scorer
from coliee_hf.scorers.base import with_analysis
from coliee_hf.scorers.neural.base import ModelScorer, with_models
from coliee_hf.split import Split

FORMAT = 2
SYSTEM_FILE, PRACTICE_FILE = "coliee.json", "practice.tsv"


class System(Config):
    """What `RUN_DIR/model` holds. It has weights and settings, and none of the data's text."""

    format: int = FORMAT
    name: str
    task: TaskName | None = None
    year: int | None = None
    source: Literal["coliee", "sample", "own"] = "own"
    language: Language | None = None
    scorer: AnyScorer
    cutoff: Cutoff | None = None
    practice: Practice | None = None
    provenance: Provenance = Provenance()

    @property
    def judges_alone(self) -> bool:
        """Whether it reads a statement and no document."""
        return isinstance(self.scorer, CrossEncoder) and self.scorer.alone

    @property
    def shape(self) -> Literal["entailment", "retrieval", "lawfulness"]:
        """The pipeline that suits it."""
        if self.judges_alone:
            return "lawfulness"
        return "entailment" if self.task in ("task4", "task3-joint") else "retrieval"

    def check_complete(self) -> Cutoff:
        """The cutoff, which only a pretrained model lacks."""
        if self.cutoff is None:
            raise ColieeError(
                f"{self.name} is a pretrained model and no system. Start a recipe from it with "
                "--set model=FOLDER."
            )
        return self.cutoff

    def prepared(self, split: Split) -> Split:
        """A split as the scorer gets it: with the system's practice statements, and no labels."""
        return (self.practice.added_to(split) if self.practice else split).unlabelled()

    def answer(self, split: Split) -> tuple[Run, Answers]:
        """Score a split and apply the cutoff."""
        cutoff = self.check_complete()
        run = self.scorer.score(self.prepared(split))
        answers = {}
        for query in split.queries:
            blank = () if self.judges_alone else split.pool(query).blank
            run[query], answers[query] = cutoff.answer(run[query], blank)
        return run, answers

    def verdicts(self, split: Split) -> dict[str, str] | None:
        """The Y or N of a system for the joint task."""
        return (
            self.scorer.verdicts(self.prepared(split)) if isinstance(self.scorer, Joint) else None
        )

    def with_models(self, change: Callable[[ModelScorer], Scorer]) -> Self:
        """A copy in which every scorer that has a model is changed."""
        return self.replace(scorer=with_models(self.scorer, change))

    def save(self, folder: Path) -> Self:
        """Write the system and copy its local files. Returns it as saved, with relative paths.

        A single model goes at the top, where `transformers` looks; several go under `parts/`.
        Hub models are named by commit and not copied.
        """
        named = [part.model for part in self.scorer.walk() if isinstance(part, ModelScorer)]
        local = list(dict.fromkeys(filter(loading.is_local, named)))
        places = {m: "." if len(local) == 1 else f"./parts/{n}" for n, m in enumerate(local)}
        folder.mkdir(parents=True, exist_ok=True)
        for model, place in places.items():
            for file in loading.files(source := loading.locate(model)):
                (folder / place / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / file, folder / place / file)
        saved = self.with_models(
            lambda s: s.replace(model=places.get(s.model, s.model), device=None)
        )
        if self.practice:
            self.practice.write(folder / PRACTICE_FILE)
            saved = saved.replace(practice=self.practice.replace(file=PRACTICE_FILE))
        write_json(folder / SYSTEM_FILE, saved.model_dump(mode="json"))
        return saved

    @classmethod
    def load(cls, source: str | Path) -> Self:
        """Open a run folder, or the `model` folder within it."""
        folder = find_model(source)
        file = folder / SYSTEM_FILE
        table = read_versioned(file, FORMAT)

        def anchor(scorer: ModelScorer) -> Scorer:
            if not scorer.model.startswith("."):
                return scorer
            path = (folder / scorer.model).resolve()
            if not path.is_relative_to(folder.resolve()) or not path.is_dir():
                raise ColieeError(f"{file}: the model {scorer.model} is not within its folder.")
            if not any(path.glob("**/*.safetensors")):
                raise ColieeError(f"{file}: the model {scorer.model} has no safetensors weights.")
            return scorer.replace(model=str(path))

        system = validated(cls, table, str(file)).with_models(anchor)
        if system.practice:
            own = str((folder / PRACTICE_FILE).absolute())
            system = system.replace(practice=system.practice.replace(file=own))
        if system.format == 1:
            scorer, provenance = with_analysis(system.scorer, 1), _of_format_1(folder, table)
            scorer = with_models(scorer, lambda s: s.for_job(0))  # it knew no int8
            system = system.replace(format=FORMAT, scorer=scorer, provenance=provenance)
        return system


def _of_format_1(folder: Path, table: dict[str, Any]) -> Provenance:
    """Its year is in its file, and its size in the recipe of its run, if that lies beside it."""
    recipe = folder.parent / "recipe.toml"
    size = tomllib.loads(read_text(recipe)).get("scaled_to", "full") if recipe.is_file() else "full"
    known = Provenance.of_year(table.get("task"), table.get("source", "own"), table.get("year"))
    return known.replace(size=size)


def provenance_of(scorer: Scorer) -> Provenance:
    """What the models within a scorer were made from."""
    found = []
    for model in {part.model for part in scorer.walk() if isinstance(part, ModelScorer)} - {
        loading.SERVER
    }:
        found.append(loading.provenance(model))
        folder = loading.locate(model).absolute()
        for home in (folder, folder.parent.parent if folder.parent.name == "parts" else folder):
            if (home / SYSTEM_FILE).is_file():  # a checkpoint of format 1 has none of its own
                table = read_versioned(home / SYSTEM_FILE, FORMAT)
                found += [_of_format_1(home, table)] if table["format"] == 1 else []
    return Provenance.merged(found)


def on_server(scorer: Scorer) -> list[LanguageModel]:
    """The parts of a scorer that ask a chat server."""
    return [part for part in scorer.walk() if isinstance(part, LanguageModel) and part.on_server]


def is_saved(source: str | Path) -> bool:
    return any(
        (Path(source).expanduser() / name / SYSTEM_FILE).is_file() for name in (".", "model")
    )


def find_model(source: str | Path) -> Path:
    """The folder with a saved system: this one, or its `model`."""
    folder = recover(Path(source).expanduser())
    recover(folder.parent)
    if not is_saved(folder):
        raise ColieeError(
            f"{folder}: no saved system here. `coliee run RECIPE --out DIR` makes one."
        )
    return folder if (folder / SYSTEM_FILE).is_file() else folder / "model"
