"""Out-of-fold scores from a model that is costly to train."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from coliee_hf.cache import digest
from coliee_hf.portable.ranking import rank
from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, Scale, Scorer
from coliee_hf.split import Split
from coliee_hf.training.settings import Settings


class CrossFit(Scorer):
    """One model a fold. A training query gets the model that never saw it; a new one, their mean.

    Attributes:
        members: Learned: each fold's model.
        unseen: Learned: for each member, short hashes of the queries that it was kept from.
    """

    kind: Literal["cross-fit"] = "cross-fit"
    scorer: AnyScorer | None = None
    folds: int = Field(2, ge=2)
    members: dict[str, AnyScorer] = Field(default_factory=dict)
    unseen: dict[str, str] = Field(default_factory=dict)

    @property
    def scale(self) -> Scale:
        return self.parts_of()[0].scale

    def held_out(self, folds: int) -> Scorer:
        return self

    def operations(self, split: Split, choices: float, settings: Settings) -> float:
        return super().operations(split, choices, settings) * (self.folds - 1)

    def fit(self, split: Split, settings: Settings) -> Self:
        if self.scorer is None:
            return self
        members, unseen = {}, {}
        for number, (rest, fold) in enumerate(split.folds(self.folds)):
            members[str(number)] = self.scorer.fit(rest, settings)
            unseen[str(number)] = " ".join(_mark(fold, query) for query in fold.queries)
        return self.replace(scorer=None, members=members, unseen=unseen)

    def score(self, split: Split) -> Run:
        owner = {mark: name for name, marks in self.unseen.items() for mark in marks.split()}
        runs = [
            member.score(
                split.select(q for q in split.queries if owner.get(_mark(split, q), name) == name)
            )
            for name, member in self.members.items()
        ]
        merged = {}
        for query in split.queries:
            own = [run[query] for run in runs if query in run]
            merged[query] = rank(own[0], np.mean([[r[doc] for doc in own[0]] for r in own], axis=0))
        return merged


def _mark(split: Split, query: str) -> str:
    return digest(query, split.queries[query])[:12]
