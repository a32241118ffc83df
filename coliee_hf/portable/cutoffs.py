"""Cutoff: from a ranking to an answer."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from .errors import ColieeError
from .ranking import Ranking


@dataclass(frozen=True)
class Cutoff:
    """A rule with one number, `value`, which is tuned when left out.

    | `kind`       | Selects                                           | `value`             |
    |--------------|---------------------------------------------------|---------------------|
    | `top`        | the best documents                                | how many            |
    | `threshold`  | those that reach a score                          | the score           |
    | `margin`     | those close to the best                           | the distance        |
    | `ratio`      | those that reach a share of the best score        | the share           |
    | `expected-f` | the head with the highest expected F-`beta`       | softmax temperature |
    | `any`        | as `threshold`, but perhaps none, which means "N" | the score           |

    >>> Cutoff("margin", 0.5).select({"a": 3.0, "b": 2.6, "c": 1.0})
    ['a', 'b']
    """

    kind: Literal["top", "threshold", "margin", "ratio", "expected-f", "any"] = "top"
    value: float | None = None
    at_most: int = 30
    beta: float = 2.0

    def __post_init__(self) -> None:
        if self.at_most < 1:
            raise ColieeError("a cutoff's at_most must be 1 or more")
        if self.kind in ("top", "expected-f") and self.value is not None and not self.value > 0:
            raise ColieeError(f"the value of a {self.kind} cutoff must be above 0")

    def select(self, ranking: Ranking) -> list[str]:
        """The answer, best first. Only `any` leaves it empty when there are documents."""
        if self.value is None:
            raise ColieeError("this cutoff has no value yet: give one, or fit the recipe")
        if not ranking:
            return []
        count = int(self.value) if self.kind == "top" else self._count(ranking, self.value)
        return list(islice(ranking, count if self.kind == "any" else max(count, 1)))

    def answer(self, ranking: Ranking, blank: Collection[str]) -> tuple[Ranking, list[str]]:
        """The ranking with any `blank` documents last, and the answer, which has none of them."""
        if not blank:
            return ranking, self.select(ranking)
        kept = {doc: score for doc, score in ranking.items() if doc not in blank}
        last = dict.fromkeys(
            (doc for doc in ranking if doc in blank), min(ranking.values(), default=0)
        )
        return kept | last, self.select(kept)

    def _count(self, ranking: Ranking, value: float) -> int:
        scores = np.fromiter(islice(ranking.values(), self.at_most), float)
        if self.kind == "expected-f":
            # With one relevant document, an answer of k that holds it has F = (1 + b²) / (b² + k).
            chance = np.cumsum(np.exp((scores - scores[0]) / value))
            return int(np.argmax(chance / (self.beta**2 + np.arange(1, len(scores) + 1)))) + 1
        if self.kind == "margin":
            return int(np.sum(scores > scores[0] - value))
        if self.kind == "ratio":
            return int(np.sum(scores > scores[0] * value))
        return int(np.sum(scores >= value))

    def __str__(self) -> str:
        return self.kind if self.value is None else f"{self.kind} {self.value:.4g}"
