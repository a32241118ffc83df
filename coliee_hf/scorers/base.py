"""Scorer: from a Split to a Run."""

import marshal
from collections.abc import Callable, Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny

from coliee_hf.cache import cached, digest, digest_source
from coliee_hf.config import Config, Size, by_kind
from coliee_hf.portable.ranking import rank
from coliee_hf.progress import track
from coliee_hf.run import Run
from coliee_hf.split import Corpus, Split
from coliee_hf.training.settings import Settings

DEPTH = 500
"""How many documents of a shared pool a scorer keeps for each query."""

Features = dict[str, np.ndarray]
"""For each query, a matrix with one row for each of `split.choices(query)`."""


class Scorer(Config):
    """An immutable description of a way to score. `fit` returns a new one with what it learned.

    A query's scores never depend on which other queries are asked with it.
    """

    def score(self, split: Split) -> Run:
        """Rank each query's choices."""
        raise NotImplementedError

    def fit(self, split: Split, settings: Settings) -> Self:
        """Learn from a labelled split. A model whose stages are done is not trained again."""
        return self.map(lambda part: part.fit(split, settings))

    def features(self, split: Split) -> Features:
        """What a learned ranker gets from this scorer: by default, its score."""
        return {
            query: np.array([ranking[doc] for doc in split.choices(query)]).reshape(-1, 1)
            for query, ranking in self.score(split).items()
        }

    def variants(self) -> list[Self]:
        """Every setting of the values that are left to tuning."""
        found = [self]
        for part in self.parts_of():
            found = [
                whole.map(lambda other: option if other is part else other)  # noqa: B023
                for whole in found
                for option in part.variants()
            ]
        return found

    def first_stage(self, split: Split) -> tuple[Run, Run] | None:
        """For a system in two stages: the first one's run, and the part of it that is passed on."""
        return None

    def contributions(self, split: Split) -> dict[str, Run]:
        """For a system that adds scores up: each term of the sum."""
        return {}

    def operations(self, split: Split, choices: float, settings: Settings) -> float:
        """Roughly how much arithmetic the models inside need to fit and score a split."""
        return sum(part.operations(split, choices, settings) for part in self.parts_of())

    @property
    def supervised(self) -> bool:
        """Whether `fit` reads labels."""
        return any(part.supervised for part in self.parts_of())

    @property
    def uses_history(self) -> bool:
        """Whether scoring consults `split.history`, which is never saved with a system."""
        return any(part.uses_history for part in self.parts_of())

    def held_out(self, folds: int) -> "Scorer":
        """A version whose fine-tuned models never score a query that they were trained on."""
        return self.map(lambda part: part.held_out(folds))

    def scaled(self, size: Size) -> Self:
        return self.map(lambda part: part.scaled(size))

    def map(self, change: Callable[["Scorer"], "Scorer"]) -> Self:
        """A copy with each scorer directly inside this one changed."""
        changes: dict[str, object] = {}
        for name, value in self:
            if isinstance(value, Scorer):
                changes[name] = change(value)
            elif isinstance(value, dict) and all(isinstance(v, Scorer) for v in value.values()):
                changes[name] = {key: change(part) for key, part in value.items()}
        return self.replace(**changes)

    def parts_of(self) -> list["Scorer"]:
        """The scorers directly inside this one."""
        values = [v for _, f in self for v in (f.values() if isinstance(f, dict) else [f])]
        return [value for value in values if isinstance(value, Scorer)]

    def walk(self) -> Iterator["Scorer"]:
        """This scorer and all those below it."""
        yield self
        for part in self.parts_of():
            yield from part.walk()


AnyScorer = Annotated[SerializeAsAny[Scorer], BeforeValidator(by_kind(Scorer))]


class PoolScorer(Scorer):
    """A scorer that measures every document of a pool at once. Its results are cached by query."""

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        """For each query, one row a document of the pool. The first column is the score."""
        raise NotImplementedError

    def identity(self) -> str:
        """Everything but the data that the results depend on."""
        return digest(self.model_dump_json(), *(part.identity() for part in self._pool_parts()))

    def _pool_parts(self) -> list["PoolScorer"]:
        return [part for part in self.parts_of() if isinstance(part, PoolScorer)]

    def score(self, split: Split) -> Run:
        return {
            query: rank([split.pool(query).ids[row] for row in rows.tolist()], table[:, 0])
            for query, (rows, table) in self._tables(split).items()
        }

    def features(self, split: Split) -> Features:
        return {query: table for query, (_, table) in self._tables(split).items()}

    def _tables(self, split: Split) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        queries = list(split.queries)
        position = {query: at for at, query in enumerate(queries)}

        def compute(missing: list[int]) -> Iterator[tuple[int, bytes]]:
            for pool, asked in split.select(queries[at] for at in missing).pools():
                tables = (
                    self.measure(split, pool, asked) if pool else [np.empty((0, 1))] * len(asked)
                )
                for query, table in zip(asked, tables, strict=True):
                    rows = _rows_to_keep(split, query, table[:, 0])
                    kept = np.column_stack([rows, table[rows].astype(np.float32)])
                    yield position[query], np.append(kept.shape[1], kept).tobytes()

        label = str(getattr(self, "kind", "scoring"))
        stored = cached(self._keys(split), lambda ask: track(compute(ask), label, len(ask)))
        found = {}
        for query, value in zip(queries, stored, strict=True):
            flat = np.frombuffer(value)
            table = flat[1:].reshape(-1, int(flat[0]))
            found[query] = table[:, 0].astype(int), table[:, 1:]
        return found

    def _keys(self, split: Split) -> list[str]:
        past = split.history if self.uses_history else None
        shared = digest(
            digest_source("*.py", "scorers/**/*.py"),
            digest(marshal.dumps(type(self).measure.__code__, 2)),  # for a user's own scorer
            self.identity(),
            repr(past and (past.queries, past.gold, past.labels, past.groups)),
            repr(split.queries_in_pool),
        )
        return [
            digest(
                shared,
                query,
                text,
                split.contexts.get(query, ""),
                split.groups.get(query, ""),
                split.pool(query).fingerprint,
                repr(split.shortlist and split.shortlist[query]),
            )
            for query, text in split.queries.items()
        ]


def _rows_to_keep(split: Split, query: str, scores: np.ndarray) -> np.ndarray:
    """The pool's rows for the shortlist; without one, the best `DEPTH` in the order of `rank`."""
    pool = split.pool(query)
    if split.shortlist is not None:
        return np.array([pool.position[doc] for doc in split.choices(query)], dtype=int)
    rows = np.arange(len(pool))
    if split.queries_in_pool and query in pool:
        rows = np.delete(rows, pool.position[query])
    if len(rows) <= DEPTH or query in split.candidates:
        return rows
    scores = scores.astype(np.float32)
    rows = rows[scores[rows] >= np.partition(scores[rows], -DEPTH)[-DEPTH]]
    by_id = pool.derive("id order", lambda: np.argsort(np.argsort(pool.ids)))
    return rows[np.lexsort((by_id[rows], scores[rows]))[-DEPTH:]]


def standardised(table: np.ndarray, axis: int = 0) -> np.ndarray:
    """Z-scores along an axis; zeros where all values are equal."""
    if not table.size:
        return table
    spread = table.std(axis, keepdims=True)
    return (table - table.mean(axis, keepdims=True)) / np.where(spread > 1e-6, spread, np.inf)
