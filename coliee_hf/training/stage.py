"""Stage: one step of training. One whose inputs have not changed is not run again."""

import gc
import shutil
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
)

from coliee_hf import data, processes
from coliee_hf.cache import building, digest, private_folder
from coliee_hf.config import Config, Size, by_kind
from coliee_hf.files import failing_as, read_json, write_json
from coliee_hf.models import loading
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.provenance import CONFIG_KEY, Provenance
from coliee_hf.split import Split
from coliee_hf.training import corpus
from coliee_hf.training.settings import Settings

if TYPE_CHECKING:
    from coliee_hf.portable.batching import PairModel

_REVISION = "3"
"""Raise this when the same settings and examples would now train another model."""

Trained = tuple[Any, Any, dict[str, Any]]
"""A model, its tokenizer, and notes on the training."""

Text = Literal["training", "task1", "corpus"]
"""Unlabelled text: the training split's documents, Task 1's cases, or `--set corpus=PATH`."""


@dataclass(frozen=True)
class Job:
    """What a stage works on.

    Attributes:
        base: The model to start from.
        split: The training queries.
        open: Loads a checkpoint in a dtype for training, as the scorer will read it.
        reading: The scorer's settings that change what the model sees.
        few_shot_prefixes: Worked examples to show before a query, by the query's text.
        reusable: False if the scorer is a user's own, whose code may have changed unseen.
    """

    base: str
    split: Split
    settings: Settings
    open: Callable[[Path, Any], PairModel]
    reading: str
    few_shot_prefixes: dict[str, str]
    reusable: bool = True

    def texts(self, text: Text) -> Iterable[str]:
        if text == "corpus":
            return corpus.stream(self.settings.corpus)
        if text == "task1":
            try:
                split = data.load("task1", self.settings.data).train
            except ColieeError as error:
                hint = "To mine this task's own cases instead: --set text=training"
                raise ColieeError(f"This recipe mines Task 1's cases. {error} {hint}") from error
        else:
            split = self.split
        if split.documents:
            return (document.full for document in split.documents.values())
        own = [[document.full for document in pool.values()] for pool in split.candidates.values()]
        if split.contexts:  # Task 2: the candidates are the paragraphs of one case
            return [*split.contexts.values(), *("\n".join(parts) for parts in own)]
        return [case for cases in own for case in cases]


class Stage(Config):
    """One step from a checkpoint to the next. Stages run by `order`, then as listed."""

    order: ClassVar[int]
    supervised: ClassVar[bool] = False

    def prepare(self, job: Job) -> tuple[str, Callable[[Path], Trained]] | None:
        """A hash of the stage's data, and the function that trains in a work folder, if any."""
        raise NotImplementedError

    def tokens(self, split: Split, choices: float, length: int) -> float:
        """Roughly how many tokens the model is trained on."""
        return 0

    def run(self, name: str, job: Job) -> str:
        """The stage's model, trained now or found in the cache."""
        if (prepared := self.prepare(job)) is None:
            log.warning(
                "The stage %s has nothing to learn from in this data, and is left out.", name
            )
            return job.base
        content, train = prepared
        setup = repr((_REVISION, job.settings.seed, processes.world_size()))
        own = self.model_dump_json(exclude={"save_steps"})
        if not (self.is_shipped() and job.reusable):
            own += processes.gather(uuid.uuid4().hex)[0]
        provenance = self._provenance(job)
        key = digest(setup, own, loading.fingerprint(job.base), content, repr(provenance))
        folder = private_folder("stages") / key
        with ExitStack() as stack:
            if processes.is_main():
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(building(folder / "lock"))
                (folder / "work").mkdir(exist_ok=True)
            done = processes.gather((folder / "model").exists())[0]
            if not all(processes.gather(folder.exists())):
                raise ColieeError("Every machine must see one cache folder. Set COLIEE_CACHE.")
            log.info("Stage %s: %s", name, "reused" if done else "training")
            if not done:
                self._train(train, folder, job.settings.seed, provenance)
                gc.collect()  # a Trainer's cycles hold the model and the optimiser
            if processes.is_main():
                shutil.rmtree(folder / "work")
        job.settings.notes.append({"stage": name} | read_json(folder / "notes.json"))
        return str(folder / "model")

    def _provenance(self, job: Job) -> Provenance:
        run = job.settings.provenance
        if self.supervised:
            own = run.replace(resources=()).with_queries(job.split)
        else:
            own = Provenance(size=run.size, sample=run.sample, resources=self.resources(job))
        return Provenance.merged([loading.provenance(job.base), own])

    def resources(self, job: Job) -> tuple[str, ...]:
        """What it learns from, besides the competition's data."""
        return ("corpus",) if getattr(self, "text", "") == "corpus" else ()

    def _train(
        self, train: Callable[[Path], Trained], folder: Path, seed: int, provenance: Provenance
    ) -> None:
        from transformers import set_seed

        started = time.monotonic()
        set_seed(seed)
        model, tokenizer, notes = train(folder / "work")
        if processes.is_main():
            with failing_as(f"save the model in {folder}"):
                setattr(model.config, CONFIG_KEY, provenance.model_dump(mode="json"))
                model.save_pretrained(draft := folder / "work/model")
                tokenizer.save_pretrained(draft)
            write_json(
                folder / "notes.json", notes | {"seconds": round(time.monotonic() - started)}
            )
            draft.rename(folder / "model")
        processes.gather(None)


AnyStage = Annotated[SerializeAsAny[Stage], BeforeValidator(by_kind(Stage))]


class TrainerStage(Stage):
    """A stage that runs the `Trainer`.

    Attributes:
        limit: The most examples in an epoch.
        attention_dropout: On a CPU it takes up to half of a small model's training time.
    """

    epochs: PositiveInt = 3
    learning_rate: PositiveFloat = 2e-5
    batch_size: PositiveInt = 16
    warmup: float = Field(0.1, ge=0, le=1)
    weight_decay: float = Field(0.01, ge=0)
    limit: PositiveInt | None = None
    attention_dropout: bool = True
    save_steps: PositiveInt = 200

    def scaled(self, size: Size) -> Self:
        limit = {"small": 1200, "tiny": 48}[size]
        return self.replace(
            epochs=1,
            attention_dropout=False,
            batch_size=min(self.batch_size, 16),
            limit=min(self.limit or limit, limit),
            learning_rate=max(self.learning_rate, 5e-5),
        )
