"""An inverted index: term weights as sparse matrices, scored by a matrix product."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import batched

import numpy as np
from scipy.sparse import csr_array

from coliee_hf.scorers.lexical.terms import Analyzer

_SHARD_CHARACTERS = 16_000_000
_DENSE_SETUP, _DENSE_STEP = 1.0, 0.02
"""A dense term's cost for each text, in sparse multiplications: once, and for each query."""
_FEW_QUERIES, _FEW_SCORES = 32, 200_000
_WORKERS = min(4, os.process_cpu_count() or 1)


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
        texts: Iterable[str],
        analyzer: Analyzer,
        idf: Callable[[np.ndarray, int], np.ndarray],
    ) -> Postings:
        """Index raw counts. `idf` maps document frequencies and the number of texts to weights."""
        shards = []
        # A few parts at a time, so that the texts are never all in memory.
        for few in batched(_parts(texts), _WORKERS, strict=False):
            shards += _in_threads(lambda part: Shard(*analyzer.count(part)), few)
        size = sum(shard.weights.shape[1] for shard in shards)
        terms = np.concatenate([shard.terms for shard in shards])
        terms.sort()
        terms = np.delete(terms, np.flatnonzero(terms[1:] == terms[:-1]))
        frequency = np.zeros(len(terms), np.int32)
        for shard in shards:
            frequency[terms.searchsorted(shard.terms)] += np.diff(shard.weights.indptr)
        weights = idf(frequency, size) if len(terms) else frequency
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
            shape = queries.weights.shape[1], shard.weights.shape[1]
            if not len(asked):
                return np.zeros(shape, np.float32)
            left, ends = queries.weights[asked], shard.weights.indptr
            # For a term in many queries and many texts, a dense product beats a sparse one.
            work = np.diff(left.indptr) * (ends[rows + 1] - ends[rows]).astype(float)
            common = work > shape[1] * (_DENSE_SETUP + shape[0] * _DENSE_STEP)
            picked = np.where(common, 0, np.diff(left.indptr))
            kept = np.repeat(~common, np.diff(left.indptr))
            entries = (
                left.data[kept],
                (left.indices[kept], np.repeat(rows, picked).astype(np.int32)),
            )
            rare = csr_array(entries, (shape[0], len(shard.terms)))
            scores = _dense_product(rare, shard.weights)
            if common.any():
                scores += left[common].toarray().T @ shard.weights[rows[common]].toarray()
            return scores

        blocks = _in_threads(multiply, self.shards)
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


def _dense_product(left: csr_array, right: csr_array) -> np.ndarray:
    """scikit-learn's is up to ten times as fast, but a small job would not repay its import."""
    small = left.shape[0] <= _FEW_QUERIES or left.shape[0] * right.shape[1] <= _FEW_SCORES
    if small and "sklearn" not in sys.modules:
        return (left @ right).toarray()
    from sklearn.utils.extmath import safe_sparse_dot

    return safe_sparse_dot(left, right, dense_output=True)


def _find(terms: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions, in each of two sorted arrays, of the values that they share."""
    rows = among.searchsorted(terms)
    inside = np.flatnonzero(rows < len(among))
    asked = inside[among[rows[inside]] == terms[inside]]
    return asked, rows[asked]


def _parts(texts: Iterable[str]) -> Iterator[list[str]]:
    part: list[str] = []
    size = 0
    for text in texts:
        if size > _SHARD_CHARACTERS:
            yield part
            part, size = [], 0
        part.append(text)
        size += len(text)
    yield part


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits no live threads."""
    return ThreadPoolExecutor(_WORKERS)


def _in_threads[T, U](function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    apply = map if len(items) == 1 else _threads(os.getpid()).map
    return list(apply(function, items))
