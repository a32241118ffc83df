"""What a model is asked, and the scale of its reply."""

import math
from typing import NamedTuple

STATEMENT = "statement"
"""The document id under which a statement is scored when it is judged alone."""


class Pair(NamedTuple):
    """A query and a document. `prefix` goes before both: a language model's worked examples."""

    query: str
    document: str = ""
    prefix: str = ""


def probability(log_odds: float) -> float:
    """The logistic function.

    >>> probability(0.0), probability(-1000.0)
    (0.5, 0.0)
    """
    odds = math.exp(-abs(log_odds))
    return (1 if log_odds >= 0 else odds) / (1 + odds)


def log_odds(probability: float) -> float:
    """The inverse of `probability`, kept finite at 0 and 1."""
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))
