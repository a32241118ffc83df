"""System: a fitted scorer with its tuned cutoff, and the folder that it is saved in."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Self

from coliee_hf.config import Config
from coliee_hf.files import read_versioned, recover, write_json
from coliee_hf.models import loading
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.recipe import TaskName, validated
from coliee_hf.run import Answers, Run, with_tail
from coliee_hf.scorers import AnyScorer, CrossEncoder, Scorer
from coliee_hf.scorers.neural.base import ModelScorer
from coliee_hf.split import Split

FORMAT = 1
SYSTEM_FILE = "coliee.json"


class System(Config):
    """What `RUN_DIR/model` holds. It has weights and settings, and none of the data's text."""

    format: int = FORMAT
    name: str
    task: TaskName | None = None
    year: int | None = None
    source: Literal["coliee", "sample", "own"] = "own"
    scorer: AnyScorer
    cutoff: Cutoff | None = None

    @property
    def judges_alone(self) -> bool:
        """Whether it reads a statement and no document."""
        return isinstance(self.scorer, CrossEncoder) and self.scorer.alone

    @property
    def shape(self) -> Literal["entailment", "retrieval", "lawfulness"]:
        """The pipeline that suits it."""
        if self.judges_alone:
            return "lawfulness"
        return "entailment" if self.task == "task4" else "retrieval"

    def check_complete(self) -> Cutoff:
        """The cutoff, which only a pretrained model lacks."""
        if self.cutoff is None:
            raise ColieeError(
                f"{self.name} is a pretrained model and no system. Start a recipe from it with "
                "--set model=FOLDER."
            )
        return self.cutoff

    def answer(self, split: Split) -> tuple[Run, Answers]:
        """Score a split, whose labels it never sees, and apply the cutoff."""
        cutoff = self.check_complete()
        run = self.scorer.score(split.unlabelled())
        return run, {query: cutoff.select(run[query]) for query in split.queries}

    def with_tail(self, run: Run, split: Split) -> Run:
        """The split's rankings, each followed by what the first stage did not pass on."""
        first, _ = self.scorer.first_stage(split.unlabelled()) or (run, None)
        return with_tail({query: run[query] for query in split.queries}, first)

    def with_models(self, change: Callable[[ModelScorer], Scorer]) -> Self:
        """A copy in which every scorer that has a model is changed."""

        def visit(scorer: Scorer) -> Scorer:
            return change(scorer) if isinstance(scorer, ModelScorer) else scorer.map(visit)

        return self.replace(scorer=visit(self.scorer))

    def save(self, folder: Path) -> Self:
        """Write the system and copy its local models. Returns it as saved, with relative paths.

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
            return scorer.replace(model=str(path))

        return validated(cls, table, str(file)).with_models(anchor)


def find_model(source: str | Path) -> Path:
    """The folder with a saved system: this one, or its `model`."""
    folder = recover(Path(source).expanduser())
    recover(folder.parent)
    for candidate in (folder, folder / "model"):
        if (candidate / SYSTEM_FILE).is_file():
            return candidate
    raise ColieeError(f"{folder}: no saved system here. `coliee run RECIPE --out DIR` makes one.")
