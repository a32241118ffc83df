"""Scoring pairs of texts with a model: windows for long texts, batches by token budget."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from .errors import ColieeError
from .pairs import Pair
from .workers import in_workers

Tokens = list[int]

_YES_LABELS = {"entailment", "entails", "y", "yes", "true", "relevant", "positive"}


@dataclass(frozen=True)
class Template:
    """The fixed tokens before, between and after a model's two texts."""

    prefix: Tokens
    middle: Tokens
    suffix: Tokens
    second_type: int = 0

    @classmethod
    def of(cls, tokenizer: Any, *texts: str) -> "Template":
        """Read the template from how a tokenizer encodes one text or two."""
        probe = tokenizer(*texts, return_token_type_ids=True)
        ids = probe["input_ids"]
        gaps: list[Tokens] = []
        for text in texts:  # by search, as a slow tokenizer does not say whose a token is
            own = tokenizer.encode(text, add_special_tokens=False)
            at = next(at for at in range(len(ids)) if ids[at : at + len(own)] == own)
            gaps, ids = [*gaps, ids[:at]], ids[at + len(own) :]
        return cls(gaps[0], gaps[1] if gaps[1:] else [], ids, probe["token_type_ids"][-1])

    def __len__(self) -> int:
        return len(self.prefix) + len(self.middle) + len(self.suffix)


@dataclass(frozen=True)
class Window:
    """One model input. The second text starts at `boundary`."""

    ids: Tokens
    boundary: int


class PairModel:
    """A sequence classifier as a function from pairs to the log-odds of yes.

    It reads the head from the model's config: NLI labels, two classes, or a single logit. An NLI
    model gets the document first, as its premise. With `contrast`, its score is entailment against
    contradiction alone. With `alone`, the model sees the query and no document. A system that was
    saved under `analysis` 1 reads a document's last window at full length too.
    """

    padding_side = "right"

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        max_length: int | None = None,
        *,
        alone: bool = False,
        contrast: bool = False,
        analysis: int = 2,
    ) -> None:
        self.model, self.tokenizer, self.alone, self.contrast = model, tokenizer, alone, contrast
        positions = getattr(model.config, "max_position_embeddings", None) or 512
        self.max_length = min(max_length or positions, positions, tokenizer.model_max_length)
        self.document_first, self.analysis = False, analysis
        self.template = self._read_model()

    def _read_model(self) -> Template:
        labels = {str(name).lower(): int(at) for at, name in self.model.config.id2label.items()}
        known = [at for name, at in labels.items() if name in _YES_LABELS]
        if not known and len(labels) > 2:
            raise ColieeError(
                f"Cannot tell which of the model's labels {list(labels)} means yes. "
                'Name one "entailment" in id2label of its config.json.'
            )
        self.yes = known[0] if known else len(labels) - 1
        self.no = [at for at in labels.values() if at != self.yes]
        self.contradiction = labels.get("contradiction")
        self.contrast = self.contrast and self.contradiction is not None
        if self.contrast:
            self.no = [labels["contradiction"]]
        self.document_first = not self.alone and any(name.startswith("entail") for name in labels)
        self.padding_side = self.tokenizer.padding_side
        return Template.of(self.tokenizer, *(["a"] if self.alone else ["a", "b"]))

    def log_odds(self, model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        """One forward pass. `model` is this model, or the wrapper that a Trainer put round it."""
        return self.from_logits(model(**batch).logits.float())

    def from_logits(self, logits: torch.Tensor) -> torch.Tensor:
        return logits[:, self.yes] - (logits[:, self.no].logsumexp(1) if self.no else 0)

    def classes(self, pairs: Sequence[Pair]) -> np.ndarray:
        """For each pair's most decisive window, the probabilities of yes and of a contradiction.

        A model that knows no neutral class contradicts whatever it does not entail.
        """
        tokens, found = self.tokenize(pairs), []
        for pair in pairs:
            logits = self.logits([row for rows in self.windows(pair, tokens) for row in rows])
            yes = self.from_logits(logits).sigmoid()
            no = 1 - yes if self.contradiction is None else logits.softmax(1)[:, self.contradiction]
            found.append(max(zip(yes.tolist(), no.tolist(), strict=True), key=max))
        return np.array(found).reshape(-1, 2)

    @torch.inference_mode()
    def logits(self, rows: Sequence[Window]) -> torch.Tensor:
        batch = {name: values.to(self.model.device) for name, values in self.collate(rows).items()}
        return self.model(**batch).logits.float()

    def tokenize(self, pairs: Iterable[Pair]) -> dict[str, Tokens]:
        """The tokens of each distinct text. One that spells a special token stays text."""
        texts = list({"", *(text for pair in pairs for text in pair)})
        encoded = self.tokenizer(
            texts,
            add_special_tokens=False,
            split_special_tokens=True,
            return_attention_mask=False,
            return_token_type_ids=False,
            verbose=False,
        )
        return dict(zip(texts, encoded["input_ids"], strict=True))

    def windows(self, pair: Pair, tokens: dict[str, Tokens]) -> list[list[Window]]:
        """Inputs that cover a pair: for each window of the query, each window of the document."""
        query, document = tokens[pair.query], tokens["" if self.alone else pair.document]
        prefix = tokens[pair.prefix][-(self.max_length // 2) :]
        room = self.max_length - len(self.template) - len(prefix)
        if room < 8:
            raise ColieeError(f"A max_length of {self.max_length} leaves no room for the texts.")
        query_room = min(len(query), max(room - len(document), room * 2 // 3))
        others = (_slide if self.analysis == 1 else _stride)(document, room - query_room)
        return [
            [self._row(prefix, part, other) for other in others]
            for part in _slide(query, query_room)
        ]

    def _row(self, prefix: Tokens, query: Tokens, document: Tokens) -> Window:
        first, second = (document, query) if self.document_first else (query, document)
        start = self.template.prefix + prefix + first + self.template.middle
        return Window(start + second + self.template.suffix, len(start))

    def collate(self, rows: Sequence[Window], multiple: int = 1) -> dict[str, torch.Tensor]:
        """Pad rows to the longest of them. A `multiple` leaves fewer shapes to compile and keep."""
        longest = max(len(row.ids) for row in rows)
        width = min(math.ceil(longest / multiple) * multiple, self.max_length)
        ids = np.full((len(rows), width), self.tokenizer.pad_token_id or 0, dtype=np.int64)
        mask, types = np.zeros_like(ids), np.zeros_like(ids)
        for at, row in enumerate(rows):
            start = width - len(row.ids) if self.padding_side == "left" else 0
            end = start + len(row.ids)
            ids[at, start:end], mask[at, start:end] = row.ids, 1
            types[at, start + row.boundary : end] = self.template.second_type
        batch = {"input_ids": ids, "attention_mask": mask}
        if self.template.second_type and "token_type_ids" in self.tokenizer.model_input_names:
            batch["token_type_ids"] = types
        return {name: torch.from_numpy(values) for name, values in batch.items()}

    def score(
        self, pairs: Sequence[Pair], batch_size: int | None = None
    ) -> Iterator[tuple[int, float]]:
        """Yield each pair's position and log-odds, as its last window is scored.

        The document's most decisive window counts, averaged over the windows of the query.
        """
        tokens = self.tokenize(pairs)
        grids = [self.windows(pair, tokens) for pair in pairs]
        scores = [np.empty((len(grid), len(grid[0]))) for grid in grids]
        waiting = [table.size for table in scores]
        jobs = [
            (row, at, (i, j))
            for at, grid in enumerate(grids)
            for i, rows in enumerate(grid)
            for j, row in enumerate(rows)
        ]
        jobs.sort(key=lambda job: -len(job[0].ids))
        values = self.forward([row for row, _, _ in jobs], batch_size)
        for (_, at, cell), value in zip(jobs, values, strict=True):
            scores[at][cell] = value
            waiting[at] -= 1
            if not waiting[at]:
                best = [max(row, key=abs if self.contrast else float) for row in scores[at]]
                yield at, float(np.mean(best))

    def forward(self, rows: Sequence[Window], batch_size: int | None) -> Iterator[float]:
        """The log-odds of each row. The longest come first."""
        device, budget = self.model.device, _batch_tokens(self.model)
        batches, start = [], 0
        while start < len(rows):
            size = batch_size or max(1, budget // len(rows[start].ids))
            batches.append(rows[start : start + size])
            start += size

        @torch.inference_mode()
        def run(chosen: Sequence[Window]) -> list[float]:
            batch = {name: values.to(device) for name, values in self.collate(chosen).items()}
            return self.log_odds(self.model, batch).tolist()

        for values in in_workers(run, batches) if device.type == "cpu" else map(run, batches):
            yield from values


def _batch_tokens(model: Any) -> int:
    """On a CPU, a wide model's large batches lose a quarter of their time to page faults."""
    if model.device.type != "cpu":
        return 16384
    return 1536 if getattr(model.config, "hidden_size", 0) <= 512 else 512


def _stride(tokens: Tokens, size: int) -> list[Tokens]:
    """Windows that overlap by a quarter. The last has only what is left, which saves its cost."""
    if len(tokens) <= size:
        return [tokens]
    overlap = size // 4
    starts = range(0, len(tokens) - overlap, size - overlap)
    return [tokens[start : start + size] for start in starts]


def _slide(tokens: Tokens, size: int) -> list[Tokens]:
    """Equal windows that cover the tokens and overlap by a quarter or more."""
    if len(tokens) <= size:
        return [tokens]
    steps = math.ceil((len(tokens) - size) / (size * 0.75))
    starts = ((len(tokens) - size) * step // steps for step in range(steps + 1))
    return [tokens[start : start + size] for start in starts]
