"""An embedding model, on sentence-transformers, torch or ONNX Runtime, behind one interface."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal, Protocol

import numpy as np
from tokenizers import Tokenizer

from coliee_hf.models.runtime import TOKENIZER, Session, Tokens
from coliee_hf.portable.language import reads_japanese

Side = Literal["query", "document"]


class Embedder(Protocol):
    def reads_japanese(self) -> bool: ...

    def lengths(self, texts: Sequence[str]) -> list[float]:
        """Each text's tokens and a few more, as a share of what the model reads at once."""

    def encode(self, texts: list[str], side: Side, prefix: str | None, batch: int) -> np.ndarray:
        """With no prefix, a text gets the model's own prompt for its side."""


class SentenceEmbedder:
    def __init__(self, model: Any) -> None:
        self._model = model

    def reads_japanese(self) -> bool:
        """A static model has no `transformers` tokenizer to ask."""
        config = getattr(getattr(self._model[0], "auto_model", None), "config", None)
        tokenizer = self._model.tokenizer
        if config is None:
            from transformers import PreTrainedTokenizerFast

            unknown = getattr(tokenizer.model, "unk_token", None)
            tokenizer = PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token=unknown)
        return reads_japanese(tokenizer, config)

    def lengths(self, texts: Sequence[str]) -> list[float]:
        if not hasattr(tokenizer := self._model.tokenizer, "tokenize"):  # static: any length
            return [0.5] * len(texts)
        counts = (len(tokenizer.tokenize(text, verbose=False)) for text in texts)
        return [(count + 8) / self._model.max_seq_length for count in counts]

    def encode(self, texts: list[str], side: Side, prefix: str | None, batch: int) -> np.ndarray:
        return getattr(self._model, f"encode_{side}")(texts, prompt=prefix, batch_size=batch)


class PlainEmbedder:
    """Pools the token states that `run` gives. `pooling.load_plain` makes the settings."""

    def __init__(
        self,
        run: Callable[[list[Tokens], int], Iterable[np.ndarray]],
        tokenizer: Tokenizer,
        settings: dict[str, Any],
    ) -> None:
        self._run, self._tokenizer, self._settings = run, tokenizer, settings
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def reads_japanese(self) -> bool:
        return self._settings["reads_japanese"]

    def lengths(self, texts: Sequence[str]) -> list[float]:
        found = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [(len(each) + 8) / self._settings["max_length"] for each in found]

    def encode(self, texts: list[str], side: Side, prefix: str | None, batch: int) -> np.ndarray:
        settings = self._settings
        if prefix is None:
            prefix = settings["prompts"].get(side) or ""
        case = str.lower if settings["lower_case"] else str
        found = self._tokenizer.encode_batch_fast([case(prefix + text) for text in texts])
        ids = [e.ids[:-1][: settings["max_length"] - 1] + e.ids[-1:] for e in found]
        order = np.argsort([-len(own) for own in ids], kind="stable")
        states = self._run([(ids[at], [0] * len(ids[at])) for at in order], batch)
        pooled = [s[0].copy() if settings["pooling"] == "cls" else s.mean(0) for s in states]
        vectors = np.array(pooled)[order.argsort()]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True) ** settings["normalise"]


def on_runtime(session: Session) -> PlainEmbedder:
    tokenizer = Tokenizer.from_file(str(session.folder / TOKENIZER))
    return PlainEmbedder(lambda texts, _: session.run(texts), tokenizer, session.settings)


def on_cpu(model: Any, tokenizer: Any, settings: dict[str, Any]) -> PlainEmbedder:
    run = partial(_states, model, tokenizer.pad_token_id or 0)
    return PlainEmbedder(run, tokenizer.backend_tokenizer, settings)


def _states(model: Any, padding: int, texts: list[Tokens], batch: int) -> Iterator[np.ndarray]:
    import torch
    from torch.nn.utils.rnn import pad_sequence

    from coliee_hf.portable.workers import in_workers

    @torch.inference_mode()
    def forward(chosen: list[Tokens]) -> list[np.ndarray]:
        rows = [torch.tensor(ids) for ids, _ in chosen]
        mask = pad_sequence([*map(torch.ones_like, rows)], batch_first=True)
        states = model(pad_sequence(rows, True, padding), attention_mask=mask)[0].float().numpy()
        return [own[: len(row)] for own, row in zip(states, rows, strict=True)]

    size = min(batch, max(4, len(texts) // 12))  # few texts differ much in length
    batches = [texts[start : start + size] for start in range(0, len(texts), size)]
    return chain.from_iterable(in_workers(forward, batches))
