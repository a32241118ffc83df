"""BM25, TF-IDF and coverage: three ways to weigh the same term counts."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt
from rank_bm25 import BM25Okapi

from coliee_hf.scorers.base import Scale, TextScorer
from coliee_hf.scorers.matcher import Matcher
from coliee_hf.split import Document

if TYPE_CHECKING:  # SciPy and Arrow load only when scores are not in the cache
    from coliee_hf.scorers.lexical.postings import Postings, Shard
    from coliee_hf.scorers.lexical.terms import Analyzer


class Lexical(TextScorer, Matcher):
    """A weighted dot product of term counts.

    Attributes:
        plain: Keep stop words and accents, and do not stem.
        ngrams: The lengths of the word sequences that count: [1, 2] is words and word pairs.
        characters: If set, terms are a word's character sequences of this length.
    """

    plain: bool = False
    ngrams: tuple[PositiveInt, ...] = Field((1,), min_length=1)
    characters: NonNegativeInt = 0

    @property
    def scale(self) -> Scale:
        return "non-negative"

    def index_expanded(self, documents: Iterable[Document]) -> Postings:
        return self.index("\n".join([d.full, *(s.text for s in d.statements)]) for d in documents)

    def index(self, texts: Iterable[str]) -> Postings:
        from coliee_hf.scorers.lexical.postings import Postings

        postings = Postings.count(texts, self._analyzer(), self._idf)
        self._weigh_documents(postings)
        return postings

    def match(self, index: Postings, queries: Sequence[str]) -> np.ndarray:
        return index.product(self.weighted(index, queries))

    def weighted(self, index: Postings, queries: Sequence[str]) -> Shard:
        """The queries' terms, with their weights."""
        from coliee_hf.scorers.lexical.postings import Shard

        counts = Shard(*self._analyzer().count(queries))
        self._weigh_queries(counts, index)
        return counts

    def _analyzer(self) -> Analyzer:
        from coliee_hf.scorers.lexical.terms import Analyzer

        return Analyzer(self.plain, self.ngrams, self.characters, self.analysis)

    def _idf(self, frequency: np.ndarray, size: int) -> np.ndarray:
        raise NotImplementedError

    def _weigh_documents(self, postings: Postings) -> None:
        raise NotImplementedError

    def _weigh_queries(self, counts: Shard, postings: Postings) -> None:
        raise NotImplementedError


class BM25(Lexical):
    """BM25. The default idf is always positive; `okapi` is rank-bm25's, which the paper used."""

    kind: Literal["bm25"] = "bm25"
    idf: Literal["positive", "okapi"] = "positive"
    k1: NonNegativeFloat = 1.5
    b: float = Field(0.75, ge=0, le=1)

    def _idf(self, frequency: np.ndarray, size: int) -> np.ndarray:
        if self.idf == "okapi":
            return np.fromiter(_Okapi(frequency, size).idf.values(), float)
        return np.log((size + 1) / (frequency + np.float32(0.5)))

    def _weigh_documents(self, postings: Postings) -> None:
        lengths = [shard.weights.sum(axis=0) for shard in postings.shards]
        average = np.concatenate(lengths).mean() or 1.0
        for shard, length in zip(postings.shards, lengths, strict=True):
            damping = self.k1 * (1 - self.b + self.b * length / average)
            counts = shard.weights.data
            counts *= (self.k1 + 1) / (counts + damping[shard.weights.indices])

    def _weigh_queries(self, counts: Shard, postings: Postings) -> None:
        counts.weights.data *= counts.spread(postings.idf_of(counts.terms))


class _Okapi(BM25Okapi):
    """rank-bm25's idf, from document frequencies that are already counted."""

    def __init__(self, frequency: np.ndarray, size: int) -> None:
        self._frequency, self._size = frequency, size
        super().__init__([])

    def _initialize(self, corpus: list[list[str]]) -> dict[int, int]:
        self.corpus_size = self._size
        return dict(enumerate(self._frequency.tolist()))


class TfIdf(Lexical):
    """The cosine of TF-IDF vectors, weighted as scikit-learn does."""

    kind: Literal["tfidf"] = "tfidf"
    sublinear: bool = True

    def _idf(self, frequency: np.ndarray, size: int) -> np.ndarray:
        return np.log((size + 1) / (frequency + np.float32(1))) + 1

    def _weigh_documents(self, postings: Postings) -> None:
        for shard in postings.shards:
            self._weigh_queries(shard, postings)

    def _weigh_queries(self, counts: Shard, postings: Postings) -> None:
        values, texts = counts.weights.data, counts.weights.indices
        if self.sublinear:
            values[:] = np.log(values) + 1
        values *= counts.spread(postings.idf_of(counts.terms))
        values /= np.sqrt(np.bincount(texts, values**2)).clip(min=1e-12)[texts]


class Coverage(Lexical):
    """The share of a text's terms, weighted by idf, that the query has. It suits captions."""

    kind: Literal["coverage"] = "coverage"
    smoothing: NonNegativeFloat = 5.0

    def _idf(self, frequency: np.ndarray, size: int) -> np.ndarray:
        return np.log((size + 1) / frequency)

    def _weigh_documents(self, postings: Postings) -> None:
        for shard in postings.shards:
            values, texts = shard.weights.data, shard.weights.indices
            values[:] = shard.spread(postings.idf_of(shard.terms))
            values /= (np.bincount(texts, values) + self.smoothing)[texts]

    def _weigh_queries(self, counts: Shard, postings: Postings) -> None:
        counts.weights.data[:] = 1
