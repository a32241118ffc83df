"""Stages as a recipe describes them. A stage whose inputs have not changed is not run again."""

import random
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from filelock import FileLock
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
)

from coliee_hf import data, processes
from coliee_hf.cache import digest, home
from coliee_hf.config import Config, Size, by_kind
from coliee_hf.files import failing_as, read_json, write_json
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.split import Split
from coliee_hf.training import corpus, examples, models, weak
from coliee_hf.training.settings import Settings

if TYPE_CHECKING:
    from coliee_hf.portable.batching import PairModel

_REVISION = "1"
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
        leads: Worked examples to show before a query, by the query's text.
    """

    base: str
    split: Split
    settings: Settings
    open: Callable[[Path, Any], "PairModel"]
    reading: str
    leads: dict[str, str]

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

    def prepare(self, job: Job) -> tuple[str, Callable[[Path], Trained]]:
        """A hash of the stage's data, and the function that trains in a work folder."""
        raise NotImplementedError

    def tokens(self, split: Split, choices: float, length: int) -> float:
        """Roughly how many tokens the model is trained on."""
        return 0

    def run(self, name: str, job: Job) -> Path:
        """The folder of the stage's output, trained now or found in the cache."""
        content, train = self.prepare(job)
        setup = repr((_REVISION, job.settings.seed, processes.world_size()))
        own = self.model_dump_json(exclude={"save_steps"})
        folder = home() / "stages" / digest(setup, own, models.fingerprint(job.base), content)
        with ExitStack() as stack:
            if processes.is_main():
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(folder / "lock"))
                (folder / "work").mkdir(exist_ok=True)
            done = processes.gather((folder / "model").exists())[0]
            if not all(processes.gather(folder.exists())):
                raise ColieeError("Every machine must see one cache folder. Set COLIEE_CACHE.")
            log.info("Stage %s: %s", name, "reused" if done else "training")
            if not done:
                self._train(train, folder, job.settings.seed)
            if processes.is_main():
                shutil.rmtree(folder / "work")
        job.settings.notes.append({"stage": name} | read_json(folder / "notes.json"))
        return folder / "model"

    def _train(self, train: Callable[[Path], Trained], folder: Path, seed: int) -> None:
        from transformers import set_seed

        started = time.monotonic()
        set_seed(seed)
        model, tokenizer, notes = train(folder / "work")
        if processes.is_main():
            with failing_as(f"save the model in {folder}"):
                model.save_pretrained(draft := folder / "work/model")
                tokenizer.save_pretrained(draft)
            write_json(
                folder / "notes.json", notes | {"seconds": round(time.monotonic() - started)}
            )
            draft.rename(folder / "model")
        processes.gather(None)


AnyStage = Annotated[SerializeAsAny[Stage], BeforeValidator(by_kind(Stage))]


class Vocabulary(Stage):
    """Train a WordPiece vocabulary, and start a BERT on it from random weights."""

    order = 0
    kind: Literal["tokenizer"] = "tokenizer"
    text: Text = "corpus"
    vocabulary_size: PositiveInt = 32000
    layers: PositiveInt = 12
    width: PositiveInt = 768

    def scaled(self, size: Size) -> Self:
        if size == "tiny":
            return self.replace(vocabulary_size=1000, layers=1, width=32)
        return self.replace(layers=min(self.layers, 4), width=min(self.width, 256))

    def prepare(self, job: Job) -> tuple[str, Callable[[Path], Trained]]:
        def train(work: Path) -> Trained:
            from coliee_hf.training.pretraining import new_bert

            # WordPiece training is not deterministic, so only the main process does it.
            if not processes.is_main():
                return None, None, {}
            return new_bert(lambda: job.texts(self.text), self, models.locate(job.base))

        return digest(*map(digest, job.texts(self.text))), train


class Optimised(Stage):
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


class MaskedLM(Optimised):
    """Masked language modelling on text packed into blocks of `max_length` tokens."""

    order = 1
    kind: Literal["masked-lm"] = "masked-lm"
    text: Text = "training"
    max_length: int = Field(128, ge=16)

    def scaled(self, size: Size) -> Self:
        return super().scaled(size).replace(max_length={"small": 128, "tiny": 32}[size])

    def tokens(self, split: Split, choices: float, length: int) -> float:
        own = sum(len(document.text) for document in split.documents.values()) / 4
        total = own if self.text == "training" else 1e7  # a corpus is not read just to count it
        return self.epochs * (self.limit * self.max_length if self.limit else total)

    def prepare(self, job: Job) -> tuple[str, Callable[[Path], Trained]]:
        def train(work: Path) -> Trained:
            from coliee_hf.training.pretraining import masked_lm

            base = models.locate(job.base)
            return masked_lm(lambda: job.texts(self.text), self, base, job.settings, work)

        return digest(*map(digest, job.texts(self.text))), train


class FineTuning(Optimised):
    """Fine-tuning of a scorer's model.

    Attributes:
        objective: `listwise` ranks one right document against wrong ones; a batch counts lists.
        negatives: Wrong documents for each right one, drawn anew each epoch. Default: all.
        held_out: Keep this share of the queries from training, and note the accuracy on them.
        lora: Train adapters of this rank, and merge them into the weights at the end.
    """

    objective: Literal["classification", "regression", "listwise"] = "classification"
    negatives: PositiveInt | None = None
    held_out: float = Field(0, ge=0, lt=1)
    lora: NonNegativeInt = 0

    def contests(self, job: Job) -> list[examples.Contest]:
        raise NotImplementedError

    def scaled(self, size: Size) -> Self:
        return super().scaled(size).replace(negatives=min(self.negatives or 3, 3))

    def _tokens(self, queries: float, choices: float, length: int) -> float:
        each = min(choices, 1 + (self.negatives or choices))
        most = (self.limit or float("inf")) * (each if self.objective == "listwise" else 1)
        return self.epochs * min(queries * each, most) * length

    def prepare(self, job: Job) -> tuple[str, Callable[[Path], Trained]]:
        contests = [c._replace(lead=job.leads.get(c.query, "")) for c in self.contests(job)]

        def train(work: Path) -> Trained:
            from coliee_hf.training.pairs import fine_tune, measure

            chance, epochs = random.Random(job.settings.seed), []
            kept, held = examples.hold_out(contests, self.held_out)
            for _ in range(self.epochs):
                drawn = examples.draw(kept, self.negatives, self.objective == "listwise", chance)
                epochs.append(chance.sample(drawn, min(self.limit or len(drawn), len(drawn))))
            if not epochs[0]:
                raise ColieeError(f"The data gives no examples for this stage: {self!r}")
            # Under LoRA the base is frozen, and needs no full-precision copy.
            _, dtype = models.placement(None, "auto" if self.lora else "float32")
            with failing_as(f"load the model {job.base}"):
                reader = job.open(models.locate(job.base), dtype)
            model, notes = fine_tune(reader, epochs, self, job.settings, work)
            if held:
                notes["held_out_accuracy"] = measure(reader, examples.draw(held, 1, False, chance))
            return model, reader.tokenizer, notes

        return digest(job.reading, *map(repr, contests)), train


class WeakPairs(FineTuning):
    """Fine-tuning on up to `claims` claims that `weak.mine` finds in unlabelled cases."""

    order = 2
    kind: Literal["weak-pairs"] = "weak-pairs"
    text: Text = "training"
    claims: PositiveInt = 5000

    def scaled(self, size: Size) -> Self:
        return super().scaled(size).replace(claims=min(self.claims, 600))

    def tokens(self, split: Split, choices: float, length: int) -> float:
        return self._tokens(self.claims, 7, length)

    def contests(self, job: Job) -> list[examples.Contest]:
        return weak.mine(job.texts(self.text), self.claims)


class Labels(FineTuning):
    """Fine-tuning on the task's labels.

    Attributes:
        target: `gold`: is the document relevant? `verdicts`: is the statement true, given the
            document? `statements`: is it true on its own? These add the Code's sentences.
        flip: Add each statement's negation, with the other label.
    """

    order = 3
    supervised = True
    kind: Literal["labels"] = "labels"
    target: Literal["gold", "verdicts", "statements"] = "gold"
    flip: bool = False

    def tokens(self, split: Split, choices: float, length: int) -> float:
        code = 2 * len(split.documents) if self.target == "statements" else 0
        return self._tokens((len(split.queries) + code) * (1 + self.flip), choices, length)

    def contests(self, job: Job) -> list[examples.Contest]:
        if self.target == "gold":
            return list(examples.from_gold(job.split))
        build = examples.from_verdicts if self.target == "verdicts" else examples.from_statements
        return list(build(job.split, self.flip))
