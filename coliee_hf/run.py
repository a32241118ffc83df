"""Run: what scorers make, and what cutoffs, measures and reports read."""

from itertools import islice

from coliee_hf.portable.ranking import Ranking, rank

Run = dict[str, Ranking]
"""A ranking for each query id."""

Answers = dict[str, list[str]]
"""The documents that a cutoff selected for each query id, best first."""


def top(run: Run, k: int) -> Run:
    """Keep each query's best `k` documents."""
    return {query: dict(islice(ranking.items(), k)) for query, ranking in run.items()}


def with_tail(run: Run, stages: list[tuple[Run, int]]) -> Run:
    """Each ranking, then the documents that only earlier stages have, under lower filler scores."""
    whole = {}
    for query, ranking in run.items():
        earlier = dict.fromkeys(doc for first, _ in reversed(stages) for doc in first[query])
        tail = [doc for doc in earlier if doc not in ranking]
        floor = min(ranking.values(), default=0.0)
        whole[query] = ranking | rank(tail, [floor - 1 - n for n in range(len(tail))])
    return whole


def verdict(selected: list[str]) -> str:
    """Task 4's answer: yes if any article was selected."""
    return "Y" if selected else "N"
