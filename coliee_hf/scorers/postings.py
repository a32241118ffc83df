"""An inverted index: term weights as sparse matrices, scored by a matrix product."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import safe_sparse_dot

from coliee_hf.scorers.terms import Analyzer

T = TypeVar("T")
U = TypeVar("U")

_SHARD_CHARACTERS = 16_000_000
_WORKERS = min(4, os.cpu_count() or 1)


@dataclass
class Shard:
    """A run of consecutive texts: its terms' sorted hashes, and a terms × texts matrix."""

    terms: np.ndarray
    weights: csr_array

    def spread(self, per_term: np.ndarray) -> np.ndarray:
        """One value a term, repeated for each of the term's postings."""
        return np.repeat(per_term, np.diff(self.weights.indptr))


@dataclass
class Postings:
    """Shards over one collection. They are never merged, so building needs little spare memory."""

    shards: list[Shard]
    terms: np.ndarray
    idf: np.ndarray

    @classmethod
    def count(
        cls,
        texts: Sequence[str],
        analyzer: Analyzer,
        idf: Callable[[np.ndarray, int], np.ndarray],
    ) -> "Postings":
        """Index raw counts. `idf` maps document frequencies and the number of texts to weights."""
        shards = _in_threads(lambda part: Shard(*analyzer.count(part)), list(_parts(texts)))
        terms = np.concatenate([shard.terms for shard in shards])
        terms.sort()
        terms = np.delete(terms, np.flatnonzero(terms[1:] == terms[:-1]))
        frequency = np.zeros(len(terms), np.int32)
        for shard in shards:
            frequency[terms.searchsorted(shard.terms)] += np.diff(shard.weights.indptr)
        weights = idf(frequency, len(texts)) if len(terms) else frequency
        return cls(shards, terms, weights.astype(np.float32))

    def idf_of(self, terms: np.ndarray) -> np.ndarray:
        """Each term's idf, and zero for a term that the collection lacks."""
        asked, rows = _find(terms, self.terms)
        idf = np.zeros(len(terms), np.float32)
        idf[asked] = self.idf[rows]
        return idf

    def product(self, queries: Shard) -> np.ndarray:
        """The queries × texts matrix of dot products."""

        def multiply(shard: Shard) -> np.ndarray:
            asked, rows = _find(queries.terms, shard.terms)
            if not len(asked):
                return np.zeros((queries.weights.shape[1], shard.weights.shape[1]), np.float32)
            left = queries.weights[asked].T.tocsr()
            return safe_sparse_dot(left, shard.weights[rows], dense_output=True)

        return np.hstack(_in_threads(multiply, self.shards))


def _find(terms: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions, in each of two sorted arrays, of the values that they share."""
    rows = among.searchsorted(terms)
    inside = np.flatnonzero(rows < len(among))
    asked = inside[among[rows[inside]] == terms[inside]]
    return asked, rows[asked]


def _parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for at, text in enumerate(texts):
        if size > _SHARD_CHARACTERS:
            yield texts[start:at]
            start, size = at, 0
        size += len(text)
    yield texts[start:]


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits no live threads."""
    return ThreadPoolExecutor(_WORKERS)


def _in_threads(function: Callable[[T], U], items: list[T]) -> list[U]:
    apply = map if len(items) == 1 else _threads(os.getpid()).map
    return list(apply(function, items))
