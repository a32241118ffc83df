"""Fusion: several scorers' scores, added up."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from coliee_hf.portable.ranking import rank
from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, Scorer, standardised
from coliee_hf.split import Split


class Fusion(Scorer):
    """A weighted sum of scores that are normalised for each query, or their maximum.

    Attributes:
        weights: By part; 1 for a part that is left out.
        alpha: For two parts, in place of `weights`: the first one's share, or "tune".
        combine: With probabilities and no normalising, `max` means "if either says so".
    """

    kind: Literal["fusion"] = "fusion"
    parts: dict[str, AnyScorer] = Field(min_length=1)
    weights: dict[str, float] = Field(default_factory=dict)
    alpha: float | Literal["tune"] | None = None
    normalise: Literal["min-max", "z-score", "none"] = "min-max"
    combine: Literal["sum", "max"] = "sum"

    def model_post_init(self, context: Any) -> None:
        if self.alpha is not None and (len(self.parts) != 2 or self.weights):
            raise ValueError("alpha needs exactly two parts, and no weights")
        if isinstance(self.alpha, float) and not 0 <= self.alpha <= 1:
            raise ValueError("alpha lies between 0 and 1")
        if extra := self.weights.keys() - self.parts.keys():
            raise ValueError(f"weights for {sorted(extra)}, which are not among the parts")

    def variants(self) -> list[Self]:
        alphas = [step / 20 for step in range(21)] if self.alpha == "tune" else [self.alpha]
        return [whole.replace(alpha=alpha) for whole in super().variants() for alpha in alphas]

    def _terms(self, split: Split) -> dict[str, tuple[list[str], np.ndarray]]:
        """For each query, its documents and a documents × parts matrix of weighted scores."""
        weights = [self.weights.get(name, 1.0) for name in self.parts]
        if self.alpha is not None:
            alpha = 0.5 if self.alpha == "tune" else self.alpha
            weights = [alpha, 1 - alpha]
        runs = [part.score(split) for part in self.parts.values()]
        terms = {}
        for query in split.queries:
            docs = list(dict.fromkeys(doc for run in runs for doc in run[query]))
            # A document beyond the depth of one part's ranking gets that part's lowest score.
            floors = [min(run[query].values(), default=0.0) for run in runs]
            table = np.array(
                [
                    [run[query].get(doc, low) for doc in docs]
                    for run, low in zip(runs, floors, strict=True)
                ]
            ).T
            if self.normalise == "z-score":
                table = standardised(table)
            elif self.normalise == "min-max" and docs:
                table = (table - floors) / np.ptp(table, axis=0).clip(min=1e-12)
            terms[query] = docs, table * weights
        return terms

    def score(self, split: Split) -> Run:
        combine = np.sum if self.combine == "sum" else np.max
        return {q: rank(docs, combine(t, axis=1)) for q, (docs, t) in self._terms(split).items()}

    def contributions(self, split: Split) -> dict[str, Run]:
        terms = self._terms(split)
        return {
            name: {query: rank(docs, table[:, at]) for query, (docs, table) in terms.items()}
            for at, name in enumerate(self.parts)
        }
