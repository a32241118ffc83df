"""Provenance: what a model or a system was made from. It holds no text."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field

from coliee_hf.cache import digest
from coliee_hf.config import Config, Size
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Data, Split
from coliee_hf.text import letters

CONFIG_KEY = "coliee_provenance"
"""Where a checkpoint's config.json keeps it, so that every copy of the model has it."""

_SIZES: list[Size] = ["full", "small", "tiny"]


class Provenance(Config):
    """It only grows: whatever is made from a model inherits that model's.

    Attributes:
        size: The smallest at which any part was trained.
        sample: Some part was fitted on the bundled sample.
        years: By series of tests, the latest year for which any part was fitted.
        queries: For each query that was learned from, short hashes of its id, text and gold.
        models: The hub models that were used or started from, as `name@commit`.
        local_models: The folder names of any others, whose origin is unknown.
        served_models: Those that a chat server ran, by their names there.
        resources: What else was used: "shipped practice", "own practice" or "corpus".
    """

    size: Size = "full"
    sample: bool = False
    years: dict[str, int] = Field(default_factory=dict)
    queries: str = ""
    models: tuple[str, ...] = ()
    local_models: tuple[str, ...] = ()
    served_models: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()

    @classmethod
    def of_year(cls, task: str | None, source: str, year: int | None) -> Self:
        """Task 1's years share no queries, nor do those of a user's collection."""
        years = {_series(task, source): year} if year and task not in (None, "task1") else {}
        return cls(sample=source == "sample", years=years)

    def with_queries(self, split: Split) -> Provenance:
        marks = (_mark(split, query) for query in split.queries)
        return Provenance.merged([self, Provenance(queries=" ".join(marks))])

    @classmethod
    def merged(cls, parts: Iterable[Provenance]) -> Provenance:
        every = list(parts)
        return cls(
            size=max((part.size for part in every), key=_SIZES.index, default="full"),
            sample=any(part.sample for part in every),
            years=dict(sorted(item for part in every for item in part.years.items())),
            queries=" ".join(sorted({mark for part in every for mark in part.queries.split()})),
            **{
                key: tuple(sorted({name for part in every for name in getattr(part, key)}))
                for key in ("models", "local_models", "served_models", "resources")
            },
        )

    def check_year(self, what: str, data: Data) -> None:
        """Each year's test is part of every later year's training, in both languages."""
        fitted = self.years.get(_series(data.task, data.source))
        if fitted and data.year and data.year < fitted:
            raise ColieeError(
                f"{what} was fitted for {fitted}, on data that holds the test of {data.year}. "
                f"To answer {data.year}, fit it with --year {data.year}."
            )

    def learned(self, split: Split, own: bool) -> list[str]:
        """The queries of a split that were learned from.

        An exam may ask an old question again, so there the id must agree with the text. In a user's
        `own` collection either may have changed, and an id counts once the collection is known.
        """
        known = [mark.split(":") for mark in self.queries.split()]
        texts, pairs = {text for _, text, _ in known}, {(name, text) for name, text, _ in known}
        names, golds = {name for name, _, _ in known}, {(name, gold) for name, _, gold in known}
        marks = {query: _mark(split, query).split(":") for query in split.queries}
        same = [query for query, (name, text, _) in marks.items() if (name, text) in pairs]
        if not own:
            return same
        agreeing = sum((name, gold) in golds for name, _, gold in marks.values())
        by_id = bool(same) or 2 * agreeing > sum(name in names for name, _, _ in marks.values())
        return [
            q for q, (name, text, _) in marks.items() if text in texts or (by_id and name in names)
        ]


def _series(task: str | None, source: str) -> str:
    return f"{source} {task if task in ('task1', 'task2') else 'statute'}"


def _mark(split: Split, query: str) -> str:
    gold = sorted(split.gold.get(query, ()))
    return ":".join(
        h[:10] for h in (digest(query), digest(letters(split.queries[query])), digest(*gold))
    )
