"""Pseudo-relevance feedback: documents that are like the best ones, or cited by them, move up."""

from itertools import islice
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from coliee_hf.citations import citations
from coliee_hf.portable.ranking import Ranking, rank
from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, Scorer, standardised
from coliee_hf.split import Corpus, Split

_VOTES = 5 / (5 + np.arange(20))
"""Of the best documents, in their order."""


class Feedback(Scorer):
    """Adds to `first`'s scores how like its best documents each one is, as a z-score.

    Attributes:
        likeness: It scores the ranking's documents, with one of the best as its query.
        documents: How many of the best are fed back.
        weight: That of the z-score, so it suits a `first` that gives z-scores too.
        citations: The weight of a second step. The best 20 vote for the cases that they cite by
            name, and half as much for those that cite them; log(1 + votes) is added.
        characters: A longer query needs less help: both weights fall in proportion.
    """

    kind: Literal["feedback"] = "feedback"
    first: AnyScorer
    likeness: AnyScorer
    documents: PositiveInt = 2
    weight: NonNegativeFloat = 1.0
    citations: NonNegativeFloat = 0.0
    characters: PositiveInt = 4000

    def score(self, split: Split) -> Run:
        return self._fed_back(split, self.first.score(split))

    def first_stages(self, split: Split) -> list[tuple[Run, int]]:
        return self.first.first_stages(split)

    def contributions(self, split: Split) -> dict[str, Run]:
        before = self.first.score(split)
        gains = {
            query: rank(own, [score - before[query][doc] for doc, score in own.items()])
            for query, own in self._fed_back(split, before).items()
        }
        return (self.first.contributions(split) or {"first": before}) | {"feedback": gains}

    def _fed_back(self, split: Split, run: Run) -> Run:
        seeds = {
            f"{at} {query}": (query, doc)
            for query, ranking in run.items()
            for at, doc in enumerate(islice(ranking, self.documents))
        }
        alike = self.likeness.score(
            Split(
                {key: split.pool(query)[doc].text for key, (query, doc) in seeds.items()},
                split.documents,
                {key: split.pool(q) for key, (q, _) in seeds.items() if q in split.candidates},
                shortlist={key: run[query] for key, (query, _) in seeds.items()},
                history=split.history,
            )
        )
        rows: dict[str, list[np.ndarray]] = {}
        for key, (query, _) in seeds.items():
            rows.setdefault(query, []).append(_capped(alike[key], run[query]))
        found = dict(run)
        for query, own in rows.items():
            need = self.characters / max(self.characters, len(split.queries[query]))
            likeness = standardised(np.mean(own, axis=0))
            found[query] = _with_gains(run[query], need * self.weight * likeness)
            if self.citations:
                votes = np.log1p(_votes(split.pool(query), found[query]))
                found[query] = _with_gains(found[query], need * self.citations * votes)
        return found


def _with_gains(ranking: Ranking, gains: np.ndarray) -> Ranking:
    return rank(ranking, raised(np.array([*ranking.values()]), gains))


def _votes(pool: Corpus, ranking: Ranking) -> np.ndarray:
    citing, cited = citations(pool)
    rows = [pool.position[doc] for doc in ranking]
    held = np.zeros(len(pool))
    held[rows[: len(_VOTES)]] = _VOTES[: len(rows)]
    votes = np.bincount(cited, held[citing], len(pool))
    return (votes + np.bincount(citing, held[cited], len(pool)) / 2)[rows]


def _capped(likeness: Ranking, order: Ranking) -> np.ndarray:
    """A document's likeness to itself, and to a copy, would drown that to all others."""
    *_, cap = islice(likeness.values(), 3)
    return np.minimum([likeness[doc] for doc in order], cap)


def raised(scores: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Feedback finds more of a kind, but would blur the best match, which so stays first."""
    found, is_best = scores + gains, scores == scores.max()
    found[is_best] = (found + 0.001 * ~is_best).max()
    return found
