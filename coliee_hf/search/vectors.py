"""Embeddings of passages and questions, and their cosines."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from coliee_hf.cache import keeping_scores
from coliee_hf.models import loading
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import language_of
from coliee_hf.progress import track
from coliee_hf.scorers import Dense

MOST_SCANNED = 400_000
"""An exact scan of this many vectors takes about 100 ms. More get a USearch index."""

_NEAREST, _CHUNK = 4000, 20_000
_WORDS_ONLY = "An index of words alone needs no model: --words-only, or words_only=True."


def in_language(model: str, texts: Iterable[str]) -> str:
    """A default model gives way to its multilingual counterpart if any text is Japanese."""
    other = loading.MULTILINGUAL.get(model.split("@")[0])
    return other if other and "jp" in map(language_of, texts) else model


def reads(model: str, question: str) -> bool:
    return language_of(question) != "jp" or _for_questions(model).reads_japanese()


def pinned(model: str) -> str:
    try:
        return loading.pinned(model)
    except ColieeError as error:
        raise ColieeError(f"{error}\n{_WORDS_ONLY}") from error


def of_passages(model: str, texts: list[str]) -> np.ndarray:
    """They are cached as they come, so an interrupted job goes on where it stopped."""
    with keeping_scores():
        return Dense(model=model, precision="int8").index(texts) if texts else np.empty(0)


@lru_cache(maxsize=1)
def _for_questions(model: str) -> Dense:
    return Dense(model=model, precision="int8", device="cpu")


def of_questions(model: str, texts: Sequence[str]) -> np.ndarray:
    """On the CPU, where no torch need be imported."""
    return _for_questions(model).embed_queries(texts)


def neighbours(vectors: np.ndarray) -> Any:
    if len(vectors) <= MOST_SCANNED:
        return None
    from usearch.index import Index

    index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
    for start in track(range(0, len(vectors), _CHUNK), "Linking vectors"):
        own = vectors[start : start + _CHUNK]
        index.add(np.arange(start, start + len(own)), own)
    return index


def cosines(
    question: np.ndarray, vectors: np.ndarray, index: Any, words: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """With a USearch index, only the passages that are nearest or best by `words` get one."""
    if index is None:
        return vectors @ question
    rows = np.flatnonzero(allowed)
    if len(rows) > MOST_SCANNED:
        by_words = rows[np.argsort(-words[rows])[:_NEAREST]]
        rows = np.union1d(by_words, index.search(question, _NEAREST).keys.astype(int))
    found = np.zeros(len(vectors), np.float32)
    found[rows] = vectors[rows] @ question
    return found
