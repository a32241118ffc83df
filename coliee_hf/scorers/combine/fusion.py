"""Fusion: several scorers' scores, ranks or votes, added up."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from coliee_hf.portable.pairs import STATEMENT
from coliee_hf.portable.ranking import Ranking, rank
from coliee_hf.run import Run, top
from coliee_hf.scorers.base import AnyScorer, Scale, Scorer, standardised
from coliee_hf.scorers.run_file import RunFile
from coliee_hf.split import Split
from coliee_hf.submission.formats import Format


class Fusion(Scorer):
    """Several scorers as one.

    Attributes:
        combine: `sum` and `max` are of scores that are normalised for each query; with
            probabilities and no normalising, `max` means "if either says so". `rrf` sums
            1 / (`k` + rank). `vote` is the share of the parts that answer a document, or say yes.
        weights: By part; 1 for a part that is left out.
        alpha: For two parts, in place of `weights`: the first one's share, or "tune".
        votes: How many of its best documents a part votes for. By default a file votes for all
            that it lists, and any other scorer for its best.
    """

    kind: Literal["fusion"] = "fusion"
    parts: dict[str, AnyScorer] = Field(min_length=1)
    weights: dict[str, float] = Field(default_factory=dict)
    alpha: float | Literal["tune"] | None = None
    normalise: Literal["min-max", "z-score", "none"] = "min-max"
    combine: Literal["sum", "max", "rrf", "vote"] = "sum"
    k: NonNegativeFloat = 60
    votes: PositiveInt | None = None

    def model_post_init(self, context: Any) -> None:
        if self.alpha is not None and (len(self.parts) != 2 or self.weights):
            raise ValueError("alpha needs exactly two parts, and no weights")
        if isinstance(self.alpha, float) and not 0 <= self.alpha <= 1:
            raise ValueError("alpha lies between 0 and 1")
        if extra := self.weights.keys() - self.parts.keys():
            raise ValueError(f"weights for {sorted(extra)}, which are not among the parts")

    @property
    def scale(self) -> Scale:
        if self.combine in ("vote", "rrf"):
            return "votes" if self.combine == "vote" else "non-negative"
        scales = {part.scale for part in self.parts.values()}
        if self.normalise == "none" and scales == {"probability"}:
            return (
                "probability" if self.combine == "max" or self.alpha is not None else "non-negative"
            )
        return "non-negative" if self.normalise == "min-max" else "any"

    def variants(self) -> list[Self]:
        alphas = [step / 20 for step in range(21)] if self.alpha == "tune" else [self.alpha]
        return [whole.replace(alpha=alpha) for whole in super().variants() for alpha in alphas]

    def _terms(self, split: Split) -> dict[str, tuple[list[str], np.ndarray]]:
        """For each query, its documents and a documents × parts matrix of weighted scores."""
        weights = [self.weights.get(name, 1.0) for name in self.parts]
        if self.alpha is not None:
            alpha = 0.5 if self.alpha == "tune" else self.alpha
            weights = [alpha, 1 - alpha]
        parts = list(self.parts.values())
        runs = [part.score(split) for part in parts]
        if self.combine == "vote":
            weights = [weight / sum(weights) for weight in weights]
            runs = _ballots(parts, runs, split, self.votes)
        terms = {}
        for query in split.queries:
            docs = list(dict.fromkeys(doc for run in runs for doc in run[query]))
            columns = [
                self._column(p, run[query], docs) for p, run in zip(parts, runs, strict=True)
            ]
            terms[query] = docs, np.column_stack(columns) * weights
        return terms

    def _column(self, part: Scorer, ranking: Ranking, docs: list[str]) -> np.ndarray:
        if self.combine == "rrf":
            # A submission with no scores has no order either: equal scores share the best rank.
            order = -np.array(list(ranking.values()))
            is_set = isinstance(part, RunFile) and part.submission.form is not Format.TREC
            places = order.searchsorted(order) if is_set else np.arange(len(order))
            ranking = dict(zip(ranking, 1 / (self.k + 1 + places), strict=True))
        floor = 0.0 if self.combine in ("rrf", "vote") else part.floor(ranking)
        column = np.array([ranking.get(doc, floor) for doc in docs])
        if self.combine in ("rrf", "vote") or self.normalise == "none" or not docs:
            return column
        if self.normalise == "z-score":
            return standardised(column)
        return (column - column.min()) / np.ptp(column).clip(min=1e-12)

    def score(self, split: Split) -> Run:
        combine = np.maximum if self.combine == "max" else np.add
        return {q: rank(docs, combine.reduce(t, 1)) for q, (docs, t) in self._terms(split).items()}

    def contributions(self, split: Split) -> dict[str, Run]:
        terms = self._terms(split)
        if self.combine == "max":  # only the highest counts
            terms = {
                query: (docs, table * (np.arange(table.shape[1]) == table.argmax(axis=1)[:, None]))
                for query, (docs, table) in terms.items()
            }
        return {
            name: {query: rank(docs, table[:, at]) for query, (docs, table) in terms.items()}
            for at, name in enumerate(self.parts)
        }


def _ballots(parts: list[Scorer], runs: list[Run], split: Split, count: int | None) -> list[Run]:
    """Each part's run with 1 for what it votes for, and 0 for the rest."""
    ballots = []
    for part, run in zip(parts, runs, strict=True):
        if split.yes_or_no:
            said = {q: any(s >= part.even_odds for s in own.values()) for q, own in run.items()}
            docs = {q: split.shortlist[q] if split.shortlist else [STATEMENT] for q in run}
            ballots.append({q: dict.fromkeys(docs[q], float(said[q])) for q in run})
            continue
        listed = part.listed(split) if isinstance(part, RunFile) else run
        chosen = listed if listed is not run and not count else top(listed, count or 1)
        ballots.append({q: {d: float(d in chosen[q]) for d in own} for q, own in run.items()})
    return ballots
