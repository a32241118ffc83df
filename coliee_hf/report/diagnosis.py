"""Each query's gold and answered documents, and the stage that lost each miss."""

import math
from dataclasses import dataclass

from coliee_hf.data.ids import natural
from coliee_hf.evaluation.evaluating import Measure, labelled
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.run import verdict
from coliee_hf.split import Document

DOCUMENT_ERRORS = {
    "found": "Gold, and answered.",
    "lost by the first stage": "Gold that was not passed on to the ranker.",
    "lost by the ranker": "Gold that ranks below the first R, where R is the query's gold count.",
    "lost by the cutoff": "Gold that ranks within the first R, but was not answered.",
    "not in the pool": "A label that names a document which could not be answered.",
    "wrong answer": "Answered, but not gold.",
}
ERROR_TYPES = DOCUMENT_ERRORS | {
    "right": "The verdict is the label.",
    "wrong yes": "Answered Y, labelled N.",
    "wrong no": "Answered N, labelled Y.",
    "no readable answer": "A model's reply could not be read, and did not vote.",
    "no answer": "Nothing was answered.",
}
"""What can become of a labelled query or its documents."""

CONTRIBUTIONS_SHOWN, _ANSWERS_SHOWN = 8, 30


@dataclass(frozen=True)
class DocumentRow:
    """One document of one query. `standing` is its rank and score, in words."""

    id: str
    document: Document | None
    standing: str
    gold: bool
    error_type: str
    contributions: dict[str, float]


@dataclass(frozen=True)
class Case:
    """One query.

    Attributes:
        error_types: One for each judged document, and one for a verdict.
        read: The articles that were read as one text for a verdict. The first row stands for it.
    """

    id: str
    text: str
    score: float | None
    summary: str
    error_types: list[str]
    rows: list[DocumentRow]
    read: list[DocumentRow]

    @property
    def widest_contribution(self) -> float:
        terms = (term for row in self.rows + self.read for term in row.contributions.values())
        return max(map(abs, terms), default=0) or 1


def diagnose(outcome: Outcome, measure: Measure, official: QueryScores | None) -> list[Case]:
    """Every query: the worst first, and those without labels last."""
    each = official.each.tolist() if official else []
    scores = dict(zip(labelled(measure, outcome.split), each, strict=True))
    cases = [_case(outcome, measure, query, scores.get(query)) for query in outcome.split.queries]
    return sorted(cases, key=lambda case: 2 if case.score is None else case.score)


def _case(outcome: Outcome, measure: Measure, query: str, score: float | None) -> Case:
    split, ranking = outcome.split, outcome.run.get(query, {})
    gold, answer = set(split.gold.get(query, ())), outcome.answers.get(query, [])
    ranks = {doc: rank for rank, doc in enumerate(ranking, 1)}
    judged, joint = score is not None and measure != "accuracy", measure == "joint_accuracy"

    def error_type(doc: str) -> str:
        if doc in answer and judged:
            return "found" if doc in gold else "selected" if joint else "wrong answer"
        if doc in answer:
            return "selected"
        return _loss(outcome, query, doc, ranks.get(doc)) if judged and doc in gold else ""

    # The head of the ranking is shown too: it is what a missed document lost to.
    head = list(ranking)[: max(len(gold), 1)]
    shown = {*gold, *head, *answer[: 0 if joint else _ANSWERS_SHOWN]}
    read = _read(outcome, measure, query)
    if measure == "accuracy" and read:
        shown = gold - {row.id for row in read}
    docs = sorted(shown, key=lambda doc: (ranks.get(doc, math.inf), doc))
    terms = _contributions(outcome, query, docs)
    rows = [
        DocumentRow(
            doc,
            _document(outcome, query, doc),
            _standing(outcome, query, doc, ranks.get(doc)),
            doc in gold,
            error_type(doc),
            terms[doc],
        )
        for doc in docs
    ]
    summaries, types = [], []
    if judged:
        found, wrong = len(gold.intersection(answer)), len(set(answer) - gold)
        rest = f"among {len(answer)}" if joint else f"{wrong} wrong"
        summaries.append(f"{found} of {len(gold)} found, {rest}")
        types += [error_type(doc) for doc in gold] + ["wrong answer"] * (0 if joint else wrong)
        types += ["no answer"] * (not answer)
    elif measure != "accuracy":
        summaries.append(f"{len(answer)} answered")
    if measure.endswith("accuracy"):
        summary, own = _verdict(outcome, query)
        summaries, types = [*summaries, summary], types + own
    types += ["no readable answer"] * any(not vote.answer for vote in outcome.votes.get(query, ()))
    return Case(query, split.queries[query], score, "; ".join(summaries), types, rows, read)


def _document(outcome: Outcome, query: str, doc: str) -> Document | None:
    return outcome.split.pool(query).get(doc) or outcome.split.documents.get(doc)


def _read(outcome: Outcome, measure: Measure, query: str) -> list[DocumentRow]:
    run = outcome.run if measure == "accuracy" else outcome.entailment or {}
    if not outcome.joined or not (ranking := run.get(query)):
        return []
    first = next(iter(ranking))
    terms = _contributions(outcome, query, [first])[first] if measure == "accuracy" else {}
    standing, gold = f"score {ranking[first]:.4g}", outcome.split.gold.get(query, ())
    return [
        DocumentRow(doc, _document(outcome, query, doc), standing, doc in gold, "", terms)
        for doc in sorted(ranking, key=natural)
    ]


def _dropped(outcome: Outcome, query: str, doc: str) -> str:
    """Where an earlier stage left a document out, if one did."""
    for number, (run, depth) in enumerate(outcome.stages):
        stage = "the first stage" if number == 0 else f"stage {number + 1}"
        if doc not in (ranking := run.get(query, {})):
            return f"not ranked by {stage}, which passed on {depth}"
        if (place := list(ranking).index(doc) + 1) > depth:
            return f"rank {place} and score {ranking[doc]:.4g} in {stage}, which passed on {depth}"
    return ""


def _standing(outcome: Outcome, query: str, doc: str, rank: int | None) -> str:
    if dropped := _dropped(outcome, query, doc):
        return dropped
    return f"rank {rank}, score {outcome.run[query][doc]:.4g}" if rank else "not ranked"


def _loss(outcome: Outcome, query: str, doc: str, rank: int | None) -> str:
    split = outcome.split
    if doc not in split.pool(query) or (split.queries_in_pool and doc == query):
        return "not in the pool"
    if _dropped(outcome, query, doc):
        return "lost by the first stage"
    if rank is not None and rank <= len(set(split.gold[query])):
        return "lost by the cutoff"
    return "lost by the ranker"


def _verdict(outcome: Outcome, query: str) -> tuple[str, list[str]]:
    if query not in outcome.answers:
        return "not answered", ["no answer"]
    said = outcome.verdicts[query] if outcome.verdicts else verdict(outcome.answers[query])
    if (label := outcome.split.labels.get(query)) is None:
        return f"answered {said}", []
    error_type = "right" if said == label else "wrong yes" if said == "Y" else "wrong no"
    return f"answered {said}, labelled {label}", [error_type]


def _contributions(outcome: Outcome, query: str, docs: list[str]) -> dict[str, dict[str, float]]:
    """The terms of each document's score. Of many, those that vary least here are summed."""
    terms = {
        name: {doc: run[query][doc] for doc in docs if math.isfinite(run[query].get(doc, math.nan))}
        for name, run in outcome.contributions.items()
        if query in run
    }

    def influence(name: str) -> tuple[bool, float, float]:
        scores = terms[name].values() or [0.0]
        return name == "bias", max(scores) - min(scores), max(map(abs, scores))

    by_influence = sorted(terms, key=influence, reverse=True)
    minor = by_influence[CONTRIBUTIONS_SHOWN - 1 :] if len(terms) > CONTRIBUTIONS_SHOWN else []
    result: dict[str, dict[str, float]] = {doc: {} for doc in docs}
    for name in sorted(by_influence, key="bias".__eq__):
        label = f"{len(minor)} others" if name in minor else name
        for doc, term in terms[name].items():
            result[doc][label] = result[doc].get(label, 0.0) + term
    return result
