"""Task 2: the fragment in its base case."""

from dataclasses import replace
from typing import Literal

from pydantic import PositiveInt

from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, Scorer
from coliee_hf.split import Split
from coliee_hf.text import PLACEHOLDER, squeeze


class Context(Scorer):
    """`scorer` is asked the `size` characters of the base case that surround the fragment.

    Where the fragment's own words are not in the base case, its placeholder marks the spot.
    """

    kind: Literal["context"] = "context"
    scorer: AnyScorer
    size: PositiveInt = 800

    def score(self, split: Split) -> Run:
        queries = {
            query: self._around(squeeze(text), squeeze(split.contexts.get(query, "")))
            for query, text in split.queries.items()
        }
        return self.scorer.score(replace(split, queries=queries))

    def _around(self, fragment: str, case: str) -> str:
        start = case.find(fragment[:60])
        end = start + len(fragment)
        if start < 0:
            if not (mark := PLACEHOLDER.search(case)):
                return fragment
            start, end = mark.span()
        half = self.size // 2
        return f"{case[max(0, start - half) : start]} {case[end : end + half]}"
