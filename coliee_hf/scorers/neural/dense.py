"""An embedding model as a matcher."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np

from coliee_hf.cache import cached, digest, digest_source
from coliee_hf.config import Size
from coliee_hf.models import loading
from coliee_hf.portable.language import reads_japanese
from coliee_hf.progress import track
from coliee_hf.scorers.matcher import Matcher
from coliee_hf.scorers.neural.base import ModelScorer
from coliee_hf.split import Document, Split
from coliee_hf.text import cut, windows
from coliee_hf.training.settings import Settings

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

    def load(self) -> Any:
        from sentence_transformers import SentenceTransformer

        device, dtype = loading.placement(self.device, self.precision)
        folder = loading.locate(self.model)
        loading.check_modules(folder)
        options = {"dtype": dtype, "use_safetensors": True}
        return SentenceTransformer(str(folder), device=str(device), model_kwargs=options)

    def reads_japanese(self) -> bool:
        """A static model has no `transformers` tokenizer to ask."""
        config = getattr(getattr(self.loaded[0], "auto_model", None), "config", None)
        tokenizer = self.loaded.tokenizer
        if config is None:
            from transformers import PreTrainedTokenizerFast

            unknown = getattr(tokenizer.model, "unk_token", None)
            tokenizer = PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token=unknown)
        return reads_japanese(tokenizer, config)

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
        return self._embed(list(texts), "encode_document", self._prefixes()[1])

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
        return self._embed(queries, "encode_query", self._prefixes()[0]) @ index.T

    def _embed(self, texts: Sequence[str], method: str, prefix: str | None) -> np.ndarray:
        def compute(missing: list[int]) -> Iterator[tuple[int, bytes]]:
            self.check_language(texts)
            encode = getattr(self.loaded, method)
            missing.sort(key=lambda at: len(texts[at]))
            for start in range(0, len(missing), _CHUNK_TEXTS):
                chunk = missing[start : start + _CHUNK_TEXTS]
                parts = [self._windows(texts[at]) for at in chunk]
                flat = [part for own in parts for part in own]
                vectors = encode(flat, prompt=prefix, batch_size=self.batch_size or 16)
                sums = _summed(vectors, parts)
                yield from zip(chunk, (vector.tobytes() for vector in sums), strict=True)

        shared = digest(
            digest_source("scorers/neural/dense.py"), self.identity(), method, repr(prefix)
        )
        keys = [digest(shared, text) for text in texts]
        stored = cached(
            keys, lambda missing: track(compute(missing), "texts", len(missing)), self.cacheable
        )
        return np.frombuffer(b"".join(stored), np.float32).reshape(len(texts), -1)

    def _windows(self, text: str) -> list[str]:
        """Equal pieces that each fit the model, with a margin for their uneven token counts."""
        if not hasattr(self.loaded.tokenizer, "tokenize"):  # a static model reads any length
            return [text]
        tokens = len(self.loaded.tokenizer.tokenize(text, verbose=False)) + 8
        pieces = -(-tokens * 10 // (self.loaded.max_seq_length * 9))
        return [text] if pieces == 1 else windows(text, len(text) // pieces + 20)


def _summed(vectors: np.ndarray, groups: list[list[str]]) -> np.ndarray:
    """The unit vector of each group's sum."""
    sums = np.add.reduceat(vectors.astype(np.float32), np.cumsum([0, *map(len, groups[:-1])]))
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-12)
