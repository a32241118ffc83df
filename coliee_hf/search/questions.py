"""Scoring every passage for a question: by its words, its meaning and its quoted phrases.

This uses NumPy alone. SciPy, and the pandas that Arrow's conversions import, would double the time
that one search takes.
"""

import re
import unicodedata
from collections import Counter

import numpy as np

from coliee_hf.models.loading import fingerprint
from coliee_hf.portable.errors import ColieeError
from coliee_hf.scorers.combine.feedback import raised
from coliee_hf.search import vectors
from coliee_hf.search.contents import SPARSE, WORDS, Contents
from coliee_hf.words import UNSPACED, terms

WORD_WEIGHT = 0.5
"""Of the word score, beside the cosine."""

_FEEDBACK, _FEEDBACK_WEIGHT = 20, 0.6
"""So many of the best passages add their mean vector to the question's, with this weight."""

_FED_BACK = 10_000
_RELATED = 0.35
"""A passage relates to a question if its cosine, with its word score, comes to this."""

_QUOTED = re.compile(r'["“„]([^"“”„]+)["”“]')
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


def word_scores(contents: Contents, asked: list[int]) -> np.ndarray:
    """BM25, as a share of what a passage of usual length gets for having each term once."""
    arrays = contents.postings[WORDS]
    scores, whole = np.zeros(contents.starts[-1], np.float32), 0.0
    offsets = np.cumsum([0, *arrays["widths"]])
    for term, count in Counter(asked).items():
        whole += (weight := count * idf(contents, term))
        for shard, offset in enumerate(offsets[:-1]):
            if (row := _find(arrays[f"{shard}.terms"], term)) is not None:
                values, texts, ends = (arrays[f"{shard}.{name}"] for name in SPARSE)
                own = slice(ends[row], ends[row + 1])
                scores[offset + texts[own]] += weight * values[own]
    return scores / np.float32(whole or 1)


def idf(contents: Contents, term: int) -> float:
    """Among the passages. A term that none has weighs most."""
    arrays = contents.postings[WORDS]
    row = _find(arrays["terms"], term)
    return float(np.log(contents.starts[-1] + 1) if row is None else arrays["idf"][row])


def _find(among: np.ndarray, term: int) -> int | None:
    row = int(among.searchsorted(np.uint64(term)))
    return row if row < len(among) and int(among[row]) == term else None


def passage_scores(
    contents: Contents, question: str, allowed: np.ndarray, as_statement: bool = False
) -> np.ndarray:
    """Of the `allowed` documents' passages; minus infinity for those that are no match.

    A statement's quotation marks ask for nothing, and it gets no feedback.
    """
    kept = np.repeat(allowed, np.diff(contents.starts))
    quoted = [p for p in _QUOTED.findall(question) if not as_statement and _TOKEN.search(p)]
    for phrase in quoted:
        kept = _holding(contents, phrase, kept)
    asked = terms(question)
    words = word_scores(contents, asked)
    model = contents.model if asked else None
    if not model or contents.vectors is None or not vectors.reads(model, question):
        return np.where(kept & ((words > 0) | bool(quoted)), words, -np.inf)
    if fingerprint(model) != contents.fingerprint:
        raise ColieeError(f"The model {model} has changed since it made this index. Index again.")
    (vector,) = vectors.of_questions(model, [question])
    cosines = vectors.cosines(vector, contents.vectors, contents.neighbours, words, kept)
    kept &= (cosines + words >= _RELATED) | bool(quoted)
    scores = np.where(kept, cosines + WORD_WEIGHT * words, -np.inf)
    return scores if as_statement else _with_feedback(scores, contents.vectors)


def _with_feedback(scores: np.ndarray, passages: np.ndarray) -> np.ndarray:
    """Rocchio's."""
    rows = np.flatnonzero(np.isfinite(scores))
    rows = rows[np.argsort(-scores[rows], kind="stable")[:_FED_BACK]]
    if len(rows) <= _FEEDBACK:
        return scores
    likeness = passages[rows] @ passages[rows[:_FEEDBACK]].mean(axis=0)
    scores[rows] = raised(scores[rows], _FEEDBACK_WEIGHT * likeness.clip(min=0))
    return scores


def _tokens(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(unicodedata.normalize('NFKC', text).casefold()))} "


def _holding(contents: Contents, phrase: str, among: np.ndarray) -> np.ndarray:
    """The passages in which a phrase starts, whatever its case, spacing and punctuation."""
    candidates = among.copy()
    for term in set(terms(phrase)):
        has = word_scores(contents, [term]) > 0
        candidates &= has | np.roll(has, -1)
    found, sought = np.zeros_like(among), _tokens(phrase)
    lasts = set((contents.starts - 1).tolist())
    for row in np.flatnonzero(candidates).tolist():
        own, *rest = contents.passages_between(row, row + 1 + (row not in lasts))
        start = _tokens(own["text"])
        end = "".join(_tokens(p["text"])[1:] for p in rest if p["order"] >= 0)
        found[row] = own["order"] >= 0 and 0 <= (start + end).find(sought) < len(start) - 1
    return found
