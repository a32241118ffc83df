"""An embedding model as a matcher."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from coliee_hf.cache import cached, digest, digest_source
from coliee_hf.config import Size
from coliee_hf.models import exports, loading
from coliee_hf.progress import track
from coliee_hf.scorers.matcher import Matcher
from coliee_hf.scorers.neural.base import ModelScorer
from coliee_hf.split import Document, Split
from coliee_hf.text import cut, windows
from coliee_hf.training.settings import Settings

if TYPE_CHECKING:
    from coliee_hf.models.embedders import Embedder, Side

_CHUNK_TEXTS = 256
_PREFIXES = {
    r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?": ("query: ", "passage: "),
    r"bge-(small|base|large)-en(-v1\.5)?": (
        "Represent this sentence for searching relevant passages: ",
        "",
    ),
    r"nomic-embed-text-v1(\.5)?": ("search_query: ", "search_document: "),
    r"ruri-v3-\w+": ("検索クエリ: ", "検索文書: "),
}


class Dense(ModelScorer, Matcher):
    """The cosine under any sentence-transformers model. A long text is the mean of its windows.

    With no prefixes given, a model gets the prompts in its own config, or else those that its
    family was trained with: "query: " and "passage: " for E5.
    """

    kind: Literal["dense"] = "dense"
    query_prefix: str | None = None
    document_prefix: str | None = None

    def scaled(self, size: Size) -> Self:
        return self.replace(model=loading.TINY if size == "tiny" else loading.EMBEDDING_MODEL)

    def load(self) -> Embedder:
        from coliee_hf.models import embedders
        from coliee_hf.models.pooling import load_plain

        if session := self.session(self.model, "embedder"):
            return embedders.on_runtime(session)
        device, dtype = loading.placement(self.device, self.precision)
        folder, is_usual = loading.locate(self.model), exports.is_supported(self.model)
        if device.type == "cpu" and is_usual and (plain := load_plain(folder, dtype)):
            return embedders.on_cpu(*plain)
        return embedders.SentenceEmbedder(loading.load_embedder(folder, device, dtype))

    def reads_japanese(self) -> bool:
        return self.loaded.reads_japanese()

    def fit(self, split: Split, settings: Settings) -> Self:
        """The prefixes are kept, as a saved copy of the model will not have its name."""
        query, document = self._prefixes()
        return super().fit(split, settings).replace(query_prefix=query, document_prefix=document)

    def _prefixes(self) -> tuple[str | None, str | None]:
        given = self.query_prefix, self.document_prefix
        if given != (None, None) or self.analysis == 1:
            return given
        name = self.model.split("@")[0].lower().rstrip("/").rsplit("/", 1)[-1]
        return next((own for family, own in _PREFIXES.items() if re.fullmatch(family, name)), given)

    def index(self, texts: Iterable[str]) -> np.ndarray:
        return self._embed(list(texts), "document", self._prefixes()[1])

    def index_expanded(self, documents: Iterable[Document]) -> np.ndarray:
        """The direction of the sum of a document's paragraphs and its statements."""
        own = [
            [
                *(f"{d.caption}\n{part}" for part in cut(d.text, "provisions", 0)),
                *(s.text for s in d.statements),
            ]
            for d in documents
        ]
        return _summed(self.index(text for texts in own for text in texts), own)

    def match(self, index: np.ndarray, queries: Sequence[str]) -> np.ndarray:
        return self.embed_queries(queries) @ index.T

    def embed_queries(self, queries: Sequence[str]) -> np.ndarray:
        return self._embed(queries, "query", self._prefixes()[0])

    def _embed(self, texts: Sequence[str], side: Side, prefix: str | None) -> np.ndarray:
        def compute(missing: list[int]) -> Iterator[tuple[int, bytes]]:
            self.check_language(texts)
            missing.sort(key=lambda at: len(texts[at]))
            for start in range(0, len(missing), _CHUNK_TEXTS):
                chunk = missing[start : start + _CHUNK_TEXTS]
                own = [texts[at] for at in chunk]
                parts = [*map(_windows, own, self.loaded.lengths(own), strict=True)]
                flat = [part for own in parts for part in own]
                vectors = self.loaded.encode(flat, side, prefix, self.batch_size or 16)
                sums = _summed(vectors, parts)
                yield from zip(chunk, (vector.tobytes() for vector in sums), strict=True)

        code = digest_source("scorers/neural/dense.py", "models/embedders.py")
        shared = digest(code, self.identity(), side, repr(prefix))
        keys = [digest(shared, text) for text in texts]
        stored = cached(
            keys, lambda missing: track(compute(missing), "texts", len(missing)), self.cacheable
        )
        return np.frombuffer(b"".join(stored), np.float32).reshape(len(texts), -1)


def _windows(text: str, length: float) -> list[str]:
    """Equal pieces that each fit the model, with a margin for their uneven token counts."""
    pieces = math.ceil(length / 0.9 - 1e-9)
    return [text] if pieces == 1 else windows(text, len(text) // pieces + 20)


def _summed(vectors: np.ndarray, groups: list[list[str]]) -> np.ndarray:
    """The unit vector of each group's sum."""
    sums = np.add.reduceat(vectors.astype(np.float32), np.cumsum([0, *map(len, groups[:-1])]))
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-12)
