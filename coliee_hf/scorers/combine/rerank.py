"""Rerank: a cheap scorer chooses what a costly one reads."""

from typing import Literal, Self

from pydantic import PositiveInt

from coliee_hf import processes
from coliee_hf.config import Size
from coliee_hf.run import Run, top
from coliee_hf.scorers.base import AnyScorer, Scale, Scorer
from coliee_hf.split import Split
from coliee_hf.training.settings import Settings


class Rerank(Scorer):
    """`second` scores the best `depth` documents of `first`, in training and in answering."""

    kind: Literal["rerank"] = "rerank"
    first: AnyScorer
    second: AnyScorer
    depth: PositiveInt = 100

    def first_stages(self, split: Split) -> list[tuple[Run, int]]:
        return [*self.first.first_stages(split), (self.first.score(split), self.depth)]

    @property
    def scale(self) -> Scale:
        return self.second.scale

    def _narrowed(self, split: Split) -> Split:
        shortlist = top(self.first.score(split), self.depth)
        return split.narrow(processes.gather(shortlist)[0])  # every process must pass on the same

    def fit(self, split: Split, settings: Settings) -> Self:
        fitted = self.replace(first=self.first.fit(split, settings))
        training = fitted._narrowed(split) if self.second.supervised else split
        return fitted.replace(second=self.second.fit(training, settings))

    def score(self, split: Split) -> Run:
        return self.second.score(self._narrowed(split))

    def contributions(self, split: Split) -> dict[str, Run]:
        return self.second.contributions(self._narrowed(split))

    def operations(self, split: Split, choices: float, settings: Settings) -> float:
        second = self.second.operations(split, min(choices, self.depth), settings)
        return self.first.operations(split, choices, settings) + second

    def scaled(self, size: Size) -> Self:
        depth = min(self.depth, {"small": 30, "tiny": 6}[size])
        return super().scaled(size).replace(depth=depth)


class FirstStage(Scorer):
    """The scores that the first stage gave, for use within the second."""

    kind: Literal["first-stage"] = "first-stage"

    def score(self, split: Split) -> Run:
        return {query: split.first_stage(query) for query in split.queries}
