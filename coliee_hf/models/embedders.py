"""An embedding model, on sentence-transformers or on ONNX Runtime, behind one interface."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

import numpy as np
from tokenizers import Tokenizer

from coliee_hf.models.runtime import TOKENIZER, Session
from coliee_hf.portable.language import reads_japanese

Side = Literal["query", "document"]

_PROMPTS = {"query": ("query",), "document": ("document", "passage", "corpus")}


class Embedder(Protocol):
    def reads_japanese(self) -> bool: ...

    def lengths(self, texts: Sequence[str]) -> list[float]:
        """Each text's tokens and a few more, as a share of what the model reads at once."""

    def encode(self, texts: list[str], side: Side, prefix: str | None, batch: int) -> np.ndarray:
        """With no prefix, a text gets the model's own prompt for its side."""


class TorchEmbedder:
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


class ExportedEmbedder:
    def __init__(self, session: Session) -> None:
        self._session, self._settings = session, session.settings
        self._tokenizer = Tokenizer.from_file(str(session.folder / TOKENIZER))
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
            prefix = next(filter(None, map(settings["prompts"].get, _PROMPTS[side])), "")
        found = self._tokenizer.encode_batch_fast([prefix + text for text in texts])
        ids = (e.ids[:-1][: settings["max_length"] - 1] + e.ids[-1:] for e in found)
        states = self._session.run((own, [0] * len(own)) for own in ids)
        vectors = np.array([s[0] if settings["pooling"] == "cls" else s.mean(0) for s in states])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True) ** settings["normalise"]
