"""Each query's gold and answered documents, and the stage that lost each miss."""

import math
from dataclasses import dataclass

from coliee_hf.evaluation.evaluating import Measure, labelled
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.run import verdict
from coliee_hf.split import Document

ERROR_TYPES = {
    "found": "Gold, and answered.",
    "lost by the first stage": "Gold that was not passed on to the ranker.",
    "lost by the ranker": "Gold that ranks below the first R, where R is the query's gold count.",
    "lost by the cutoff": "Gold that ranks within the first R, but was not answered.",
    "not in the pool": "A label that names a document which could not be answered.",
    "wrong answer": "Answered, but not gold.",
    "right": "The verdict is the label.",
    "wrong yes": "Answered Y, labelled N.",
    "wrong no": "Answered N, labelled Y.",
    "no answer": "Nothing was answered.",
}
"""What can become of a labelled query or its documents."""

CONTRIBUTIONS_SHOWN = 8


@dataclass(frozen=True)
class DocumentRow:
    """One document of one query."""

    id: str
    document: Document | None
    rank: int | None
    score: float | None
    gold: bool
    error_type: str
    contributions: dict[str, float]


@dataclass(frozen=True)
class Case:
    """One query. `error_types` has one entry for each judged document, or one for a verdict."""

    id: str
    text: str
    score: float | None
    summary: str
    error_types: list[str]
    rows: list[DocumentRow]

    @property
    def widest_contribution(self) -> float:
        contributions = (abs(share) for row in self.rows for share in row.contributions.values())
        return max(contributions, default=0) or 1


def diagnose(outcome: Outcome, measure: Measure, official: QueryScores | None) -> list[Case]:
    """Every query: the worst first, and those without labels last."""
    each = official.each.tolist() if official else []
    scores = dict(zip(labelled(measure, outcome.split), each, strict=True))
    cases = [_case(outcome, measure, query, scores.get(query)) for query in outcome.split.queries]
    return sorted(cases, key=lambda case: 2 if case.score is None else case.score)


def _case(outcome: Outcome, measure: Measure, query: str, score: float | None) -> Case:
    split, ranking = outcome.split, outcome.run.get(query, {})
    gold, chosen = set(split.gold.get(query, ())), set(outcome.answers.get(query, ()))
    ranks = {doc: rank for rank, doc in enumerate(ranking, 1)}
    judged = score is not None and measure != "accuracy"

    def error_type(doc: str) -> str:
        if doc in chosen:
            return ("found" if doc in gold else "wrong answer") if judged else "selected"
        return _loss(outcome, query, doc, ranks.get(doc)) if judged and doc in gold else ""

    # The head of the ranking is shown too: it is what a missed document lost to.
    shown = gold | chosen | set(list(ranking)[: max(len(gold), 1)])
    docs = sorted(shown, key=lambda doc: (ranks.get(doc, math.inf), doc))
    contributions, pool = _contributions(outcome, query, docs), split.pool(query)
    rows = [
        DocumentRow(
            doc,
            pool.get(doc),
            ranks.get(doc),
            ranking.get(doc),
            doc in gold,
            error_type(doc),
            contributions[doc],
        )
        for doc in docs
    ]
    if measure == "accuracy":
        summary, error_types = _verdict(outcome, query)
    elif judged:
        summary = f"{len(gold & chosen)} of {len(gold)} found, {len(chosen - gold)} wrong"
        error_types = [row.error_type for row in rows if row.error_type] + ["no answer"] * (
            not chosen
        )
    else:
        summary, error_types = f"{len(chosen)} answered", []
    return Case(query, split.queries[query], score, summary, error_types, rows)


def _loss(outcome: Outcome, query: str, doc: str, rank: int | None) -> str:
    split = outcome.split
    if doc not in split.pool(query) or (split.queries_in_pool and doc == query):
        return "not in the pool"
    if outcome.shortlist is not None and doc not in outcome.shortlist.get(query, ()):
        return "lost by the first stage"
    if rank is not None and rank <= len(set(split.gold[query])):
        return "lost by the cutoff"
    return "lost by the ranker"


def _verdict(outcome: Outcome, query: str) -> tuple[str, list[str]]:
    if query not in outcome.answers:
        return "not answered", ["no answer"]
    said, label = verdict(outcome.answers[query]), outcome.split.labels.get(query)
    if label is None:
        return f"answered {said}", []
    error_type = "right" if said == label else "wrong yes" if said == "Y" else "wrong no"
    return f"answered {said}, labelled {label}", [error_type]


def _contributions(outcome: Outcome, query: str, docs: list[str]) -> dict[str, dict[str, float]]:
    """Each document's contributions. Of many scorers, those that vary least here are summed."""
    contributions = {
        name: {doc: run[query][doc] for doc in docs if math.isfinite(run[query].get(doc, math.nan))}
        for name, run in outcome.contributions.items()
        if query in run
    }

    def influence(name: str) -> tuple[float, float]:
        scores = contributions[name].values() or [0.0]
        return max(scores) - min(scores), max(map(abs, scores))

    by_influence = sorted(contributions, key=influence, reverse=True)
    minor = (
        by_influence[CONTRIBUTIONS_SHOWN - 1 :] if len(contributions) > CONTRIBUTIONS_SHOWN else []
    )
    result: dict[str, dict[str, float]] = {doc: {} for doc in docs}
    for name in by_influence:
        label = f"{len(minor)} others" if name in minor else name
        for doc, share in contributions[name].items():
            result[doc][label] = result[doc].get(label, 0.0) + share
    return result
