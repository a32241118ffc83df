"""From texts to term counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from coliee_hf.words import terms_of

_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Analyzer:
    """What counts as a term. Japanese, which has no spaces, gives characters and their pairs.

    `weighting.Lexical` explains the fields. `plain` is scikit-learn's default: lower-cased words of
    two characters or more.
    """

    plain: bool = False
    ngrams: tuple[int, ...] = (1,)
    characters: int = 0
    analysis: int = 2

    def count(self, texts: Sequence[str]) -> tuple[np.ndarray, csr_array]:
        """The sorted 64-bit hashes of the terms, and a terms × texts matrix of their counts."""
        vocabulary, ids, ends = self._sequence(texts)
        if self.ngrams != (1,):
            vocabulary, ids, ends = self._ngrams(vocabulary[ids], ends)
        shape = (len(texts), len(vocabulary))
        ones = np.ones(len(ids), np.float32)
        counts = csr_array((ones, ids.astype(np.int32), ends.astype(np.int32)), shape).T.tocsr()
        counts.sum_duplicates()
        return vocabulary, counts.copy()  # the copy frees the room that the repeats took

    def _sequence(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Arrow splits at spaces, so Python analyses each distinct spelling only once."""
        words = pc.ascii_split_whitespace(_strings(texts))
        encoded = words.flatten().dictionary_encode()
        spellings = encoded.dictionary.to_pylist()
        terms = [terms_of(word, self.plain, self.characters, self.analysis) for word in spellings]
        hashes = np.fromiter(chain.from_iterable(terms), np.uint64)
        vocabulary, ids = np.unique(hashes, return_inverse=True)
        ends = np.cumsum([0, *map(len, terms)], dtype=np.int32)
        table = (np.ones(len(ids), bool), ids.astype(np.int32), ends)
        running = csr_array(table, (len(terms), len(vocabulary)))[_numbers(encoded.indices)]
        return vocabulary, running.indices, running.indptr[_numbers(words.offsets)]

    def _ngrams(
        self, hashes: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        left = np.repeat(ends[1:], np.diff(ends)) - np.arange(len(hashes))
        grams, kept, rolling = [], [], hashes
        for n in range(1, max(self.ngrams) + 1):
            if n > 1:
                rolling = rolling * _MIX + np.roll(hashes, 1 - n)
            if n in self.ngrams:
                grams.append(rolling)
                kept.append(left >= n)
        keep = np.stack(kept, axis=1)
        flat = np.stack(grams, axis=1)[keep]
        encoded = _array(pa.uint64(), len(flat), flat).dictionary_encode()
        vocabulary, ids = np.unique(_numbers(encoded.dictionary), return_inverse=True)
        ends = np.concatenate([[0], np.cumsum(keep.sum(axis=1))])[ends]
        return vocabulary, ids[_numbers(encoded.indices)], ends


# Arrow's own conversions import pandas, which takes longer than a small run's scoring.
def _array(kind: pa.DataType, size: int, *buffers: bytes | np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(kind, size, [None, *map(pa.py_buffer, buffers)])


def _strings(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return _array(pa.large_string(), len(texts), ends, b"".join(encoded))


def _numbers(array: pa.Array) -> np.ndarray:
    return np.from_dlpack(array)
