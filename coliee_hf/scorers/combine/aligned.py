"""Aligned: a model reads only the passages that match best."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import PositiveInt

from coliee_hf.config import Size
from coliee_hf.portable.ranking import rank
from coliee_hf.progress import track
from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, Scale, Scorer
from coliee_hf.scorers.combine.passages import Passages
from coliee_hf.split import Corpus, Split
from coliee_hf.training.settings import Settings

_INHERITED = ("gold", "labels", "groups")


class Aligned(Scorer):
    """A document's score is the mean of `scorer` over its `pairs` best passage pairs."""

    kind: Literal["aligned"] = "aligned"
    passages: AnyScorer = Passages()
    scorer: AnyScorer
    pairs: PositiveInt = 1

    def model_post_init(self, context: Any) -> None:
        if not isinstance(self.passages, Passages):
            raise ValueError('the kind of `passages` is "passages"')

    @property
    def scale(self) -> Scale:
        return self.scorer.scale

    def _paired(self, split: Split) -> tuple[Split, dict[str, tuple[str, str]]]:
        """A split with one query a pair, which inherits the labels; and each pair's origin."""
        assert isinstance(self.passages, Passages)
        queries, candidates, origins = {}, {}, {}
        asked = ((pool, query) for pool, own in split.pools() for query in own)
        for pool, query in track(asked, "aligning", len(split.queries)):
            found = self.passages.best_pairs(
                pool, split.queries[query], split.choices(query), self.pairs
            )
            for doc, pairs in found.items():
                for number, (part, passage) in enumerate(pairs):
                    name = f"{query} {doc} {number}"
                    queries[name], candidates[name] = part, Corpus({doc: passage})
                    origins[name] = query, doc

        def inherit(values: dict[str, Any]) -> dict[str, Any]:
            return {name: values[q] for name, (q, _) in origins.items() if q in values}

        inherited: dict[str, Any] = {n: inherit(getattr(split, n)) for n in _INHERITED}
        return replace(
            split, queries=queries, candidates=candidates, shortlist=None, **inherited
        ), origins

    def fit(self, split: Split, settings: Settings) -> Self:
        training = self._paired(split)[0] if self.scorer.supervised else split
        passages = self.passages.fit(split, settings)
        return self.replace(passages=passages, scorer=self.scorer.fit(training, settings))

    def score(self, split: Split) -> Run:
        paired, origins = self._paired(split)
        scores: dict[str, dict[str, list[float]]] = {query: {} for query in split.queries}
        for name, ranking in self.scorer.score(paired).items():
            query, doc = origins[name]
            scores[query].setdefault(doc, []).extend(ranking.values())
        return {q: rank(own, [np.mean(v) for v in own.values()]) for q, own in scores.items()}

    def operations(self, split: Split, choices: float, settings: Settings) -> float:
        return self.scorer.operations(split, choices * self.pairs, settings)

    def scaled(self, size: Size) -> Self:
        scaled = super().scaled(size)
        shorter = min(scaled.passages.model_dump()["size"], 400)
        return scaled.replace(pairs=1, passages=scaled.passages.replace(size=shorter))
