"""A learned ranker over other scorers' features."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.ranking import rank
from coliee_hf.run import Run, top
from coliee_hf.scorers.base import AnyScorer, Features, Scale, Scorer, standardised
from coliee_hf.scorers.combine import learners
from coliee_hf.split import Split
from coliee_hf.training.settings import Settings

_EXPLAINED = 8


class Ranker(Scorer):
    """Learns how to combine `parts`. A fine-tuned part gives it out-of-fold scores to learn from.

    Attributes:
        learner: `listwise`: linear, by softmax over each query's documents. `pointwise`: linear, as
            each document's own log-odds of relevance. `trees`: the same by LightGBM. `verdict`:
            linear, as log-odds of the query's label being Y.
        relative: Also give each feature as a z-score among the query's documents.
        penalty: The strength of the linear learners' L2 penalty.
        folds: For the fine-tuned parts.
        weights, bias, trees: Learned.
    """

    kind: Literal["ranker"] = "ranker"
    parts: dict[str, AnyScorer] = Field(min_length=1)
    learner: Literal["listwise", "pointwise", "trees", "verdict"] = "listwise"
    relative: bool = False
    penalty: PositiveFloat = 10.0
    rounds: PositiveInt = 300
    folds: int = Field(2, ge=2)
    weights: dict[str, list[float]] = Field(default_factory=dict)
    bias: float = 0.0
    trees: str = ""

    @property
    def supervised(self) -> bool:
        return True

    @property
    def scale(self) -> Scale:
        return "any" if self.learner == "listwise" else "log-odds"

    def held_out(self, folds: int) -> Self:
        return self.map(lambda part: part.held_out(self.folds))

    def _columns(self, split: Split) -> dict[str, Features]:
        if split.shortlist is None:  # every part must score the same documents, in one order
            every = {query: dict.fromkeys(split.choices(query), 0.0) for query in split.queries}
            split = replace(split, shortlist=every, reranking=False)
        return {
            name: {
                query: np.hstack([table, standardised(table)]) if self.relative else table
                for query, table in part.features(split).items()
            }
            for name, part in self.parts.items()
        }

    def fit(self, split: Split, settings: Settings) -> Self:
        fitted = self.held_out(self.folds).map(lambda part: part.fit(split, settings))
        known = split.labels if self.learner == "verdict" else split.gold
        split = split.select(query for query in known if split.choices(query))
        if not split.queries:
            raise ColieeError("A learned ranker needs labelled training queries, and has none.")
        columns = fitted._columns(split)
        tables = [np.hstack([own[query] for own in columns.values()]) for query in split.queries]
        targets = [
            np.array(
                [
                    known[q] == "Y" if self.learner == "verdict" else doc in known[q]
                    for doc in split.choices(q)
                ]
            )
            for q in split.queries
        ]
        if self.learner == "trees":
            return fitted.replace(
                trees=learners.fit_trees(tables, targets, self.rounds, settings.seed)
            )
        weights, bias = learners.linear(tables, targets, self.penalty, self.learner == "listwise")
        widths = [next(iter(own.values())).shape[1] for own in columns.values()]
        pieces = np.split(np.array(weights), np.cumsum(widths)[:-1])
        named = {name: piece.tolist() for name, piece in zip(columns, pieces, strict=True)}
        return fitted.replace(weights=named, bias=bias)

    def _tables(self, split: Split) -> dict[str, np.ndarray]:
        """Each part's features, stacked over the queries."""
        if not (self.weights or self.trees):
            raise ColieeError("This ranker has learned nothing yet. Fit it before scoring.")
        queries = [query for query in split.queries if split.choices(query)]
        columns = self._columns(split.select(queries)) if queries else {}
        return {name: np.vstack([own[q] for q in queries]) for name, own in columns.items()}

    def score(self, split: Split) -> Run:
        tables = self._tables(split)
        if self.trees and tables:
            return _as_run(split, learners.predict(self.trees, np.hstack([*tables.values()]))[:, 0])
        terms = (table @ self.weights[name] for name, table in tables.items())
        return _as_run(split, np.atleast_1d(sum(terms, self.bias)))

    def contributions(self, split: Split) -> dict[str, Run]:
        tables = self._tables(split)
        if not (self.trees and tables):
            terms = {name: table @ self.weights[name] for name, table in tables.items()}
            terms["bias"] = np.full(sum(len(split.choices(q)) for q in split.queries), self.bias)
            return {name: _as_run(split, own) for name, own in terms.items()}
        # The trees' SHAP values are slow, so only each query's best documents get them.
        features = np.hstack([*tables.values()])
        best = top(_as_run(split, learners.predict(self.trees, features)[:, 0]), _EXPLAINED)
        head = {q: {d: 0.0 for d in split.choices(q) if d in best[q]} for q in split.queries}
        rows = [doc in best[query] for query in split.queries for doc in split.choices(query)]
        values = learners.predict(self.trees, features[rows], contributions=True)
        pieces = np.split(values, np.cumsum([table.shape[1] for table in tables.values()]), axis=1)
        return {
            name: _as_run(split.narrow(head), piece.sum(axis=1))
            for name, piece in zip([*tables, "bias"], pieces, strict=True)
        }


def _as_run(split: Split, scores: np.ndarray) -> Run:
    run, start = {}, 0
    for query in split.queries:
        docs = split.choices(query)
        run[query], start = rank(docs, scores[start : start + len(docs)]), start + len(docs)
    return run
