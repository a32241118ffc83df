"""An embedding model as a matcher."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np

from coliee_hf.cache import cached, digest, digest_source
from coliee_hf.config import Size
from coliee_hf.models import loading
from coliee_hf.progress import track
from coliee_hf.scorers.matcher import Matcher
from coliee_hf.scorers.neural.base import ModelScorer
from coliee_hf.text import windows

_CHUNK_TEXTS = 256


class Dense(ModelScorer, Matcher):
    """The cosine under any sentence-transformers model. A long text is the mean of its windows.

    The prefixes are for models such as E5; the prompts in a model's own config apply without them.
    """

    kind: Literal["dense"] = "dense"
    query_prefix: str | None = None
    document_prefix: str | None = None

    def scaled(self, size: Size) -> Self:
        return self.replace(model=loading.TINY if size == "tiny" else loading.EMBEDDING_MODEL)

    def load(self) -> Any:
        from sentence_transformers import SentenceTransformer

        device, dtype = loading.placement(self.device, self.precision)
        folder = loading.locate(self.model)
        loading.check_modules(folder)
        options = {"dtype": dtype, "use_safetensors": True}
        return SentenceTransformer(str(folder), device=str(device), model_kwargs=options)

    def index(self, texts: Iterable[str]) -> np.ndarray:
        return self._embed(list(texts), "encode_document", self.document_prefix)

    def match(self, index: np.ndarray, queries: Sequence[str]) -> np.ndarray:
        return self._embed(queries, "encode_query", self.query_prefix) @ index.T

    def _embed(self, texts: Sequence[str], method: str, prefix: str | None) -> np.ndarray:
        def compute(missing: list[int]) -> Iterator[tuple[int, bytes]]:
            encode = getattr(self.loaded, method)
            missing.sort(key=lambda at: len(texts[at]))
            for start in range(0, len(missing), _CHUNK_TEXTS):
                chunk = missing[start : start + _CHUNK_TEXTS]
                parts = [self._windows(texts[at]) for at in chunk]
                flat = [part for own in parts for part in own]
                vectors = encode(flat, prompt=prefix, batch_size=self.batch_size or 16)
                starts = np.cumsum([0, *map(len, parts[:-1])])
                sums = np.add.reduceat(vectors.astype(np.float32), starts)
                sums /= np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-12)
                yield from zip(chunk, (vector.tobytes() for vector in sums), strict=True)

        shared = digest(digest_source("scorers/neural/dense.py"), self.identity(), method)
        keys = [digest(shared, text) for text in texts]
        stored = cached(keys, lambda missing: track(compute(missing), "texts", len(missing)))
        return np.frombuffer(b"".join(stored), np.float32).reshape(len(texts), -1)

    def _windows(self, text: str) -> list[str]:
        """Equal pieces that each fit the model, with a margin for their uneven token counts."""
        tokens = len(self.loaded.tokenizer.tokenize(text, verbose=False)) + 8
        pieces = -(-tokens * 10 // (self.loaded.max_seq_length * 9))
        return [text] if pieces == 1 else windows(text, len(text) // pieces + 20)
