"""Task 2: the fragment in its base case."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import PositiveInt

from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, Scale, Scorer
from coliee_hf.split import Split
from coliee_hf.text import PLACEHOLDER, squeeze
from coliee_hf.training.settings import Settings


class Context(Scorer):
    """`scorer` is asked the `size` characters of the base case that surround the fragment.

    Where the fragment's own words are not in the base case, its placeholder marks the spot.
    """

    kind: Literal["context"] = "context"
    scorer: AnyScorer
    size: PositiveInt = 800

    @property
    def scale(self) -> Scale:
        return self.scorer.scale

    def fit(self, split: Split, settings: Settings) -> Self:
        return self.replace(scorer=self.scorer.fit(self._in_context(split), settings))

    def score(self, split: Split) -> Run:
        return self.scorer.score(self._in_context(split))

    def _in_context(self, split: Split) -> Split:
        queries = {
            query: self._around(squeeze(text), squeeze(split.contexts.get(query, "")))
            for query, text in split.queries.items()
        }
        return replace(split, queries=queries)

    def _around(self, fragment: str, case: str) -> str:
        start = case.find(fragment[:60])
        end = start + len(fragment)
        if start < 0:
            if not (mark := PLACEHOLDER.search(case)):
                return fragment
            start, end = mark.span()
        half = self.size // 2
        return f"{case[max(0, start - half) : start]} {case[end : end + half]}"
