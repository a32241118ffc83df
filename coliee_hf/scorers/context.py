"""Task 2: the fragment in its base case, and a paragraph in its cited case."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, PoolScorer, Scorer
from coliee_hf.split import Corpus, Split
from coliee_hf.text import PLACEHOLDER, squeeze

_RULE = re.compile(
    r"\b(?:must|should|jurisprudence|principle|test|established|law|held|view|opinion)\b"
)
_FACT = re.compile(r"\b(?:19|20)\d\d,? |\b(?:was|were|had)\b")
_ARGUMENT = re.compile(r"\b(?:submits?|argues?|contends?|submitted|argued|alleges?)\b")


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


class ParagraphFacts(PoolScorer):
    """A paragraph's place in its case, its length, and whether it states law, facts or argument."""

    kind: Literal["paragraph-facts"] = "paragraph-facts"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        rows = []
        for row, paragraph in enumerate(pool.values()):
            place, length = row / len(pool), np.log1p(len(paragraph.text))
            counts = [len(cue.findall(paragraph.text)) for cue in (_RULE, _FACT, _ARGUMENT)]
            rows.append([place, place**2, length, length**2, *np.log1p(counts)])
        yield from [np.array(rows)] * len(queries)
