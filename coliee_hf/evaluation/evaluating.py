"""A system's answers against a split's labels: which measures go with which official one."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Literal

from coliee_hf.evaluation import measures
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.run import Answers, verdict
from coliee_hf.split import Split

Measure = Literal["f1", "f2", "accuracy", "joint_accuracy"]
Rankings = Mapping[str, Iterable[str]]
Verdicts = Mapping[str, str]

LONG_LIST = 100
"""How deep a ranking is submitted, and so how deep MAP looks."""

_TITLES = {"map": "MAP", "mrr": "MRR", "pooled_f2": "Pooled F2", "joint_accuracy": "Joint accuracy"}
_AT = {"recall": "R", "precision": "P", "ndcg": "nDCG", "judged_ndcg": "Judged nDCG"}


def title(measure: str) -> str:
    """A measure's name in a table.

    >>> title("recall_at_5"), title("f2"), title("ndcg_at_10")
    ('R@5', 'F2', 'nDCG@10')
    """
    name, at, depth = measure.partition("_at_")
    return f"{_AT[name]}@{depth}" if at else _TITLES.get(measure) or measure.capitalize()


def labelled(measure: Measure, split: Split) -> list[str]:
    """The queries that can be judged, in the order of every measure's scores."""
    has_gold, has_label = measure != "accuracy", measure.endswith("accuracy")
    return [
        query
        for query in split.queries
        if (query in split.gold or not has_gold) and (query in split.labels or not has_label)
    ]


def evaluate(
    measure: Measure,
    answers: Answers,
    split: Split,
    rankings: Rankings | None = None,
    verdicts: Verdicts | None = None,
) -> dict[str, QueryScores]:
    """The official measure and its companions; those of rankings too, if rankings are given."""
    queries = labelled(measure, split)
    if not queries:
        return {}
    if measure == "accuracy":
        said = [verdict(answers[query]) if query in answers else None for query in queries]
        return {"accuracy": measures.score_labels(said, [split.labels[query] for query in queries])}
    gold = [split.gold[query] for query in queries]
    chosen = [answers.get(query, ()) for query in queries]
    measured = measures.score_sets(chosen, gold, 1 if measure == "f1" else 2, "micro")
    if measure != "f1":
        macro = {name: scores.averaged("macro") for name, scores in measured.items()}
        measured = macro | {"pooled_f2": measured["f2"]}
    if measure == "joint_accuracy":
        ours, truth = (
            [{"articles": articles.get(q, ()), "label": labels.get(q)} for q in queries]
            for articles, labels in ((answers, verdicts or {}), (split.gold, split.labels))
        )
        measured = measures.score_joint(ours, truth) | measured
    if rankings is not None:
        ranked = [list(islice(rankings.get(query, ()), LONG_LIST)) for query in queries]
        measured |= measures.score_rankings(ranked, gold)
        if split.grades:
            measured |= _graded(ranked, [split.grades.get(query, {}) for query in queries])
    return measured


def _graded(ranked: measures.Lists, grades: list[dict[str, float]]) -> dict[str, QueryScores]:
    """What collections with qrels are published in. Judged-only needs judged non-relevant ones."""
    measured = measures.score_graded(ranked, grades, (5, 10))
    if any(0 in own.values() for own in grades):
        judged = measures.score_graded(ranked, grades, (5, 10), judged_only=True)
        measured |= {f"judged_{name}": s for name, s in judged.items() if name.startswith("ndcg")}
    return measured
