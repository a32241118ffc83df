"""What each language model said of each query, kept for the report while a run lasts."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Vote(NamedTuple):
    """`answer` is Y, N or the chosen ids; None if no reply could be read, however often asked."""

    model: str
    answer: str | None
    reasoning: str


Votes = dict[tuple[str, str], dict[object, Vote]]
"""By a query's id and text, each request's vote."""

_kept: ContextVar[Votes | None] = ContextVar("votes", default=None)


@contextmanager
def keeping_votes() -> Iterator[None]:
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def record(query: str, text: str, request: object, vote: Vote) -> None:
    if (votes := _kept.get()) is not None:
        votes.setdefault((query, text), {})[request] = vote


def votes_on(queries: dict[str, str]) -> dict[str, list[Vote]]:
    votes = _kept.get() or {}
    return {
        query: [*votes[query, text].values()]
        for query, text in queries.items()
        if (query, text) in votes
    }
