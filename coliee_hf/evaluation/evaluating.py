"""A system's answers against a split's labels: which measures go with which official one."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Literal

from coliee_hf.evaluation.measures import QueryScores, score_labels, score_rankings, score_sets
from coliee_hf.run import Answers, verdict
from coliee_hf.split import Split

Measure = Literal["f1", "f2", "accuracy"]
Rankings = Mapping[str, Iterable[str]]

LONG_LIST = 100
"""How deep a ranking is submitted, and so how deep MAP looks."""

_TITLES = {"map": "MAP", "pooled_f2": "Pooled F2"}


def title(measure: str) -> str:
    """A measure's name in a table.

    >>> title("recall_at_5"), title("f2"), title("map")
    ('R@5', 'F2', 'MAP')
    """
    return _TITLES.get(measure) or measure.replace("recall_at_", "r@").capitalize()


def labelled(measure: Measure, split: Split) -> list[str]:
    """The queries that can be judged, in the order of every measure's scores."""
    truth = split.labels if measure == "accuracy" else split.gold
    return [query for query in split.queries if query in truth]


def evaluate(
    measure: Measure, answers: Answers, split: Split, rankings: Rankings | None = None
) -> dict[str, QueryScores]:
    """The official measure and its companions; those of rankings too, if rankings are given."""
    queries = labelled(measure, split)
    if not queries:
        return {}
    if measure == "accuracy":
        said = [verdict(answers[query]) if query in answers else None for query in queries]
        return {"accuracy": score_labels(said, [split.labels[query] for query in queries])}
    gold = [split.gold[query] for query in queries]
    chosen = [answers.get(query, ()) for query in queries]
    measured = score_sets(chosen, gold, 1 if measure == "f1" else 2, "micro")
    if measure == "f2":
        macro = {name: scores.averaged("macro") for name, scores in measured.items()}
        measured = macro | {"pooled_f2": measured["f2"]}
    if rankings is not None:
        ranked = [list(islice(rankings.get(query, ()), LONG_LIST)) for query in queries]
        measured |= score_rankings(ranked, gold)
    return measured
