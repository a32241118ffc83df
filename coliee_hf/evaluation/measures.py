"""The competition's measures, over one list of ids (or one label) for each query.

An id that is listed twice counts once. A query with no answer or no gold scores zero, and is never
skipped. A "micro" average pools the counts of all queries; a "macro" one averages their scores.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from heapq import nlargest
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from coliee_hf.portable.errors import ColieeError

Array = NDArray[Any]
Lists = Sequence[Sequence[str]]
Judgments = Sequence[Sequence[str] | Mapping[str, float]]
"""For each query, its relevant ids, or the grade of each judged id. Above 0 is relevant."""
Joined = Mapping[str, Any]
"""A question's "articles" and its "label"."""
Depths = int | Iterable[int]
Average = Literal["micro", "macro"]

DEPTHS = (5, 10, 30)
"""The depths at which the organisers report recall."""


@dataclass(frozen=True)
class QueryScores:
    """A measure as sum(parts) / sum(wholes), with a term for each query, so it can be resampled."""

    parts: Array
    wholes: Array

    @property
    def value(self) -> float:
        return float(ratio(self.parts.sum(), self.wholes.sum()))

    @property
    def each(self) -> Array:
        """Each query's own score."""
        return ratio(self.parts, self.wholes)

    def averaged(self, average: Average) -> QueryScores:
        """The pooled counts as they are ("micro"), or with all queries of equal weight."""
        if average not in ("micro", "macro"):
            raise ColieeError(f'average must be "micro" or "macro", not {average!r}.')
        return self if average == "micro" else _mean(self.each)


def ratio(parts: Array, wholes: Array) -> Array:
    """`parts / wholes`, and zero where there is no whole."""
    return np.divide(parts, wholes, out=np.zeros(np.shape(parts)), where=wholes != 0)


def values(measured: dict[str, QueryScores]) -> dict[str, float]:
    return {name: scores.value for name, scores in measured.items()}


def f1(predictions: Lists, references: Lists, average: Average = "micro") -> dict[str, float]:
    """Precision, recall and F1. Tasks 1 and 2 pool the counts.

    >>> f1([["a", "b"], []], [["a"], ["c"]])
    {'precision': 0.5, 'recall': 0.5, 'f1': 0.5}
    """
    return values(score_sets(predictions, references, 1, average))


def f2(predictions: Lists, references: Lists, average: Average = "macro") -> dict[str, float]:
    """Precision, recall and F2. Task 3 averages the queries' scores.

    >>> f2([["a"], []], [["a"], ["b", "c"]])
    {'precision': 0.5, 'recall': 0.5, 'f2': 0.5}
    """
    return values(score_sets(predictions, references, 2, average))


def mean_average_precision(predictions: Lists, references: Lists) -> float:
    """MAP of rankings, best first. Gold that is not ranked counts as zero.

    >>> mean_average_precision([["x", "a"]], [["a", "b"]])
    0.25
    """
    return score_rankings(predictions, references, ())["map"].value


def recall_at_k(
    predictions: Lists,
    references: Lists,
    k: Depths = DEPTHS,
    average: Average = "macro",
) -> dict[str, float]:
    """The share of gold in the first `k` of each ranking.

    >>> recall_at_k([["x", "a"]], [["a", "b"]], k=[1, 2])
    {'recall_at_1': 0.0, 'recall_at_2': 0.5}
    """
    measured = score_rankings(predictions, references, _depths(k), average)
    del measured["map"]
    return values(measured)


def ndcg(
    predictions: Lists, references: Judgments, k: Depths = 10, judged_only: bool = False
) -> dict[str, float]:
    """nDCG of rankings, as trec_eval's `ndcg_cut`: a document's gain is its grade.

    >>> ndcg([["x", "a"]], [{"a": 2, "b": 0}], k=1, judged_only=True)
    {'ndcg_at_1': 1.0}
    """
    return _graded("ndcg", predictions, references, k, judged_only)


def precision_at_k(
    predictions: Lists, references: Judgments, k: Depths = (5, 10), judged_only: bool = False
) -> dict[str, float]:
    """The share of the first `k` places that hold a relevant document."""
    return _graded("precision", predictions, references, k, judged_only)


def mean_reciprocal_rank(
    predictions: Lists, references: Judgments, judged_only: bool = False
) -> float:
    """The mean of one over the rank of the first relevant document."""
    return score_graded(predictions, references, (), judged_only)["mrr"].value


def _graded(
    name: str, predictions: Lists, references: Judgments, k: Depths, judged_only: bool
) -> dict[str, float]:
    measured = score_graded(predictions, references, _depths(k), judged_only)
    return {key: scores.value for key, scores in measured.items() if key.startswith(name)}


def _depths(k: Depths) -> list[int]:
    depths = list(k) if isinstance(k, Iterable) else [k]
    if not depths or not all(isinstance(d, int | np.integer) and d > 0 for d in depths):
        raise ColieeError(f"k must be a positive whole number, or a list of them, not {k!r}.")
    return depths


def score_graded(
    predictions: Lists, references: Judgments, depths: Sequence[int], judged_only: bool = False
) -> dict[str, QueryScores]:
    """MRR, and nDCG and precision at each depth. `judged_only` first drops unjudged documents."""
    deepest = max(depths, default=0)
    gains, ideal = np.zeros((2, len(references), deepest))
    reciprocal = np.zeros(len(references))
    for at, (ranking, judged) in enumerate(_paired(predictions, references)):
        grades = judged if isinstance(judged, Mapping) else dict.fromkeys(judged, 1)
        found = [grades.get(doc, -1) for doc in dict.fromkeys(ranking)]
        found = [grade for grade in found if grade >= 0] if judged_only else found
        reciprocal[at] = next((1 / place for place, g in enumerate(found, 1) if g > 0), 0)
        for table, row in (gains, found[:deepest]), (ideal, nlargest(deepest, grades.values())):
            table[at, : len(row)] = row
    discounts = 1 / np.log2(np.arange(deepest) + 2)
    dcg, best = ((table.clip(min=0) * discounts).cumsum(axis=1) for table in (gains, ideal))
    measured = {f"ndcg_at_{k}": _mean(ratio(dcg[:, k - 1], best[:, k - 1])) for k in depths}
    measured |= {f"precision_at_{k}": _mean((gains[:, :k] > 0).sum(axis=1) / k) for k in depths}
    return measured | {"mrr": _mean(reciprocal)}


def joint_accuracy(predictions: Sequence[Joined], references: Sequence[Joined]) -> dict[str, float]:
    """Task 3 from 2026: the share of questions with the right label and all the gold articles.

    >>> gold = [{"articles": ["5"], "label": "Y"}]
    >>> joint_accuracy([{"articles": ["9", "5"], "label": "Y"}], gold)
    {'joint_accuracy': 1.0, 'accuracy': 1.0, 'f2': 0.8333333333333334}
    """
    measured = score_joint(predictions, references)
    said, gold = ([row["articles"] for row in rows] for rows in (predictions, references))
    return values(measured) | {"f2": f2(said, gold)["f2"]}


def score_joint(
    predictions: Sequence[Joined], references: Sequence[Joined]
) -> dict[str, QueryScores]:
    """Joint accuracy, and the accuracy of the labels alone."""
    pairs = list(_paired(predictions, references))
    labels = score_labels(*([row["label"] for row in rows] for rows in (predictions, references)))
    covered = [set(gold["articles"]) <= set(said["articles"]) for said, gold in pairs]
    return {"joint_accuracy": _mean(labels.parts * covered), "accuracy": labels}


def accuracy(predictions: Sequence[object], references: Sequence[object]) -> float:
    """The share of labels that are right.

    >>> accuracy(["Y", "N"], ["Y", "Y"])
    0.5
    """
    return score_labels(predictions, references).value


def score_sets(
    predictions: Lists, references: Lists, beta: int, average: Average
) -> dict[str, QueryScores]:
    """Precision, recall and F-beta of the answers."""
    sets = ((set(answer), set(gold)) for answer, gold in _paired(predictions, references))
    counts = [(len(answer & gold), len(answer), len(gold)) for answer, gold in sets]
    hits, answered, relevant = np.array(counts, dtype=float).reshape(-1, 3).T
    pooled = {
        "precision": QueryScores(hits, answered),
        "recall": QueryScores(hits, relevant),
        f"f{beta}": QueryScores((1 + beta**2) * hits, beta**2 * relevant + answered),
    }
    return {name: scores.averaged(average) for name, scores in pooled.items()}


def score_rankings(
    predictions: Lists,
    references: Lists,
    depths: Iterable[int] = DEPTHS,
    average: Average = "macro",
) -> dict[str, QueryScores]:
    """MAP, and recall at each depth. `average` applies to recall."""
    found: list[tuple[int, int, int]] = []
    sizes = []
    for query, (ranking, reference) in enumerate(_paired(predictions, references)):
        gold = set(reference)
        places = [place for place, doc in enumerate(dict.fromkeys(ranking), 1) if doc in gold]
        found.extend((query, hit, place) for hit, place in enumerate(places, 1))
        sizes.append(len(gold))
    queries, hits, ranks = np.array(found, dtype=int).reshape(-1, 3).T
    relevant = np.array(sizes, dtype=float)

    def per_gold(weights: Array) -> QueryScores:
        return QueryScores(np.bincount(queries, weights, len(sizes)), relevant)

    recalls = {f"recall_at_{k}": per_gold(ranks <= k).averaged(average) for k in depths}
    return {"map": per_gold(hits / ranks).averaged("macro"), **recalls}


def score_labels(predictions: Sequence[object], references: Sequence[object]) -> QueryScores:
    """Accuracy of the labels."""
    right = [bool(said == truth) for said, truth in _paired(predictions, references)]
    return _mean(np.array(right, dtype=float))


def check_paired(predictions: Sized, references: Sized) -> None:
    if len(predictions) != len(references):
        raise ColieeError(
            f"{len(predictions)} predictions for {len(references)} references. "
            "Give one of each for every query."
        )


def _mean(scores: Array) -> QueryScores:
    return QueryScores(scores, np.ones(len(scores)))


def _paired[T](predictions: Sequence[T], references: Sequence[T]) -> Iterator[tuple[T, T]]:
    check_paired(predictions, references)
    return zip(predictions, references, strict=True)
