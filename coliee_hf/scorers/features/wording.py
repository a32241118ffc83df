"""Task 4: signs in the wording that a statement departs from its article."""

import re
from collections.abc import Iterator
from typing import Literal

import numpy as np

from coliee_hf.scorers.base import PoolScorer
from coliee_hf.split import Corpus, Split
from coliee_hf.text import clauses, negations

_WORD = re.compile(r"\w{3,}")
_SWEEPING = re.compile(r"\b(?:even|regardless|irrespective|always|whether or not|any case)\b", re.I)
_NARROWING = re.compile(r"\b(?:only|unless|limited to|except)\b", re.I)
_CONDITION = re.compile(r"\b(?:even )?(?:if|when|unless|in cases? where)\b[^,]*,?", re.I)


def _words(text: str) -> set[str]:
    return {word[:6] for word in _WORD.findall(text.lower())}


class Wording(PoolScorer):
    """Features of a statement and the clause that shares most words with it.

    They are: whether their main clauses agree in negation; whether their conditions do; the
    first again, weighted by the share of the statement's words that the clause has; that share;
    whether the statement negates, sweeps ("even if") or narrows ("only"); and whether it sweeps
    where the clause has a proviso.
    """

    kind: Literal["wording"] = "wording"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        for query in queries:
            yield np.array([_compare(split.queries[query], a.text) for a in pool.values()], float)


def _polarity(text: str) -> tuple[int, int]:
    """The sign of the main clause and of the conditions: -1 if negated."""
    main = negations(_CONDITION.sub(" ", text))
    return (-1) ** main, (-1) ** (negations(text) - main)


def _compare(statement: str, article: str) -> list[float]:
    words = _words(statement)
    clause = max(
        clauses(article) or [""],
        key=lambda text: len(words & _words(text)) / (len(text) + 200) ** 0.3,
    )
    rule, _, proviso = clause.partition("provided, however")
    (main, condition), (its_main, its_condition) = _polarity(statement), _polarity(rule)
    shared = len(words & _words(clause)) / max(len(words), 1)
    sweeps, narrows = (bool(cue.search(statement)) for cue in (_SWEEPING, _NARROWING))
    agrees = main * its_main
    return [
        agrees,
        condition * its_condition,
        agrees * shared,
        shared,
        main,
        sweeps,
        narrows,
        sweeps and bool(proviso),
    ]
