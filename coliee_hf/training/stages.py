"""The kinds of stage that a recipe can name."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
)

from coliee_hf import processes
from coliee_hf.cache import digest
from coliee_hf.config import Size
from coliee_hf.files import failing_as
from coliee_hf.models import loading
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Split
from coliee_hf.training import examples, weak
from coliee_hf.training.stage import Job, Stage, Text, Trained, TrainerStage


class Vocabulary(Stage):
    """Train a WordPiece vocabulary, and start a BERT on it from random weights.

    A vocabulary is published with its model, so it learns only from words that `min_documents`
    different documents hold. A name or a number that few hold is spelt in pieces.
    """

    order = 0
    kind: Literal["tokenizer"] = "tokenizer"
    text: Text = "corpus"
    vocabulary_size: PositiveInt = 32000
    min_documents: PositiveInt = 5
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
            shape = self.vocabulary_size, self.min_documents, self.layers, self.width
            return new_bert(lambda: job.texts(self.text), *shape, loading.locate(job.base))

        return digest(*map(digest, job.texts(self.text))), train


class MaskedLM(TrainerStage):
    """Masked language modelling on text packed into blocks of `max_length` tokens.

    A classifier keeps its head and its labels.
    """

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

            base = loading.locate(job.base)
            return masked_lm(
                lambda: job.texts(self.text), self, self.max_length, base, job.settings, work
            )

        return digest(*map(digest, job.texts(self.text))), train


class FineTuning(TrainerStage):
    """Fine-tuning of a scorer's model.

    Attributes:
        objective: `listwise` ranks one right document against wrong ones; a batch counts lists.
        negatives: Wrong documents for each right one, drawn anew each epoch. Default: all.
        calibrate: With `negatives`, a classifier still learns the odds among all documents, so a
            threshold means what it would without sampling.
        held_out: Keep this share of the queries from training, and note the accuracy on them.
        lora: Train adapters of this rank, and merge them into the weights at the end.
        frozen: The share of the layers, from the lowest, that stay as they are, with the
            embeddings. Such a layer costs a third of the time of one that learns.
    """

    objective: Literal["classification", "regression", "listwise"] = "classification"
    negatives: PositiveInt | None = None
    calibrate: bool = False
    held_out: float = Field(0, ge=0, lt=1)
    lora: NonNegativeInt = 0
    frozen: float = Field(0, ge=0, le=1)

    def groups(self, job: Job) -> list[examples.TrainingGroup]:
        raise NotImplementedError

    def scaled(self, size: Size) -> Self:
        return super().scaled(size).replace(negatives=min(self.negatives or 3, 3))

    def _tokens(self, queries: float, choices: float, length: int) -> float:
        each = min(choices, 1 + (self.negatives or choices))
        most = (self.limit or float("inf")) * (each if self.objective == "listwise" else 1)
        return self.epochs * min(queries * each, most) * length * (1 - self.frozen * 2 / 3)

    def prepare(self, job: Job) -> tuple[str, Callable[[Path], Trained]] | None:
        prefixes = job.few_shot_prefixes
        groups = [
            group._replace(prefix=prefixes.get(group.query, "")) for group in self.groups(job)
        ]
        if not groups and not self.supervised:
            return None

        def train(work: Path) -> Trained:
            from coliee_hf.training.pairs import fine_tune, freeze, measure, regression_line

            chance, epochs = random.Random(job.settings.seed), []
            kept, held = examples.hold_out(groups, self.held_out)
            for _ in range(self.epochs):
                drawn = examples.draw(kept, self.negatives, self.objective == "listwise", chance)
                epochs.append(chance.sample(drawn, min(self.limit or len(drawn), len(drawn))))
            if not epochs[0]:
                raise ColieeError(f"The data gives no examples for this stage: {self!r}")
            # Under LoRA the base is frozen, and needs no full-precision copy.
            _, dtype = loading.placement(None, "auto" if self.lora else "float32")
            with failing_as(f"load the model {job.base}"):
                reader = job.open(loading.locate(job.base), dtype)
            if self.frozen:
                freeze(reader.model, self.frozen)
            line = 1.0, 0.0
            if self.objective == "regression":
                line = regression_line(reader, epochs[0])
            elif self.objective == "classification" and self.calibrate:
                line = 1.0, examples.oversampling(kept, drawn)
            model, notes = fine_tune(
                reader, epochs, self, self.objective, line, self.lora, job.settings, work
            )
            if held:
                notes["held_out_accuracy"] = measure(reader, examples.draw(held, 1, False, chance))
            return model, reader.tokenizer, notes

        return digest(job.reading, *map(repr, groups)), train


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

    def groups(self, job: Job) -> list[examples.TrainingGroup]:
        return weak.mine(job.texts(self.text), self.claims)


class PracticeStatements(FineTuning):
    """Fine-tuning on whether each practice statement is true, given its closest provision."""

    order = 2
    kind: Literal["practice"] = "practice"

    def tokens(self, split: Split, choices: float, length: int) -> float:
        return self._tokens(sum(len(d.statements) for d in split.documents.values()), 1, length)

    def resources(self, job: Job) -> tuple[str, ...]:
        return job.settings.provenance.resources

    def groups(self, job: Job) -> list[examples.TrainingGroup]:
        return list(examples.from_practice(job.split.documents))


class Labels(FineTuning):
    """Fine-tuning on the task's labels.

    Attributes:
        target: `gold`: is the document relevant? `verdicts`: is the statement true, given the
            document? `statements`: is it true on its own? These add the Code's sentences.
        flip: Add each statement's negation, with the other label.
        hardest: With `gold`, negatives come only from this many wrong documents: the best by the
            first stage, or else by BM25.
    """

    order = 3
    supervised = True
    kind: Literal["labels"] = "labels"
    target: Literal["gold", "verdicts", "statements"] = "gold"
    flip: bool = False
    hardest: PositiveInt | None = None

    def tokens(self, split: Split, choices: float, length: int) -> float:
        code = 2 * len(split.documents) if self.target == "statements" else 0
        return self._tokens((len(split.queries) + code) * (1 + self.flip), choices, length)

    def groups(self, job: Job) -> list[examples.TrainingGroup]:
        if self.target == "gold":
            return list(examples.from_gold(job.split, self.hardest))
        build = examples.from_verdicts if self.target == "verdicts" else examples.from_statements
        return list(build(job.split, self.flip))
