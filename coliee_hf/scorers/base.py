"""Scorer: from a Split to a Run."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, PlainSerializer, SerializeAsAny, field_validator

from coliee_hf.cache import cached, digest, digest_source
from coliee_hf.config import Config, Size, by_kind
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.ranking import Ranking, rank
from coliee_hf.progress import track
from coliee_hf.run import Run, with_tail
from coliee_hf.split import Corpus, Split
from coliee_hf.text import Analysis
from coliee_hf.training.settings import Settings

DEPTH = 500
"""How many documents of a shared pool a scorer keeps for each query."""

MAJORITY = 0.500001
"""The share of votes that decides. A tie does not."""

Features = dict[str, np.ndarray]
"""For each query, a matrix with one row for each of `split.choices(query)`."""


Scale = Literal["probability", "log-odds", "non-negative", "votes", "any"]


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

    def first_stages(self, split: Split) -> list[tuple[Run, int]]:
        """For a system in stages: each earlier one's run, and how many documents it passes on."""
        return []

    def ranked(self, split: Split) -> Run:
        """`score`, followed by the documents that the earlier stages did not pass on."""
        return with_tail(self.score(split), self.first_stages(split))

    def contributions(self, split: Split) -> dict[str, Run]:
        """For a system that adds scores up: each term of the sum, a bias included."""
        return {}

    def operations(self, split: Split, choices: float, settings: Settings) -> float:
        """Roughly how much arithmetic the models inside need to fit and score a split."""
        return sum(part.operations(split, choices, settings) for part in self.parts_of())

    @property
    def scale(self) -> Scale:
        """What kind of number a score is, which tells whether a fixed threshold can fit it."""
        return "any"

    @property
    def even_odds(self) -> float:
        """The score from which its answer to a yes/no question is yes."""
        return {"probability": 0.5, "votes": MAJORITY}.get(self.scale, 0.0)

    def usual_cutoff(self, yes_or_no: bool) -> Cutoff | None:
        """The cutoff that goes with its scores, where that is not the task's usual one."""
        return (
            Cutoff("any" if yes_or_no else "threshold", MAJORITY, at_most=DEPTH)
            if self.scale == "votes"
            else None
        )

    def floor(self, ranking: Ranking) -> float:
        """The score of a document that one of its rankings does not reach."""
        return min(ranking.values(), default=0.0)

    def cache_key(self) -> str | None:
        """A user's own scorer is cached only if this returns a text.

        That text must change whenever anything but the fields and the data would change a score.
        """
        return "" if self.is_shipped() else None

    @property
    def cacheable(self) -> bool:
        return all(part.cache_key() is not None for part in self.walk())

    def _code(self) -> str:
        """Tells a class from an earlier one of its kind, as a notebook's cells leave them."""
        key = self.cache_key()
        return str(id(type(self))) if key is None else key

    def covers(self, split: Split) -> bool:
        """Whether it has scores for these queries, which a file of another system's may not."""
        return all(part.covers(split) for part in self.parts_of())

    @property
    def supervised(self) -> bool:
        """Whether `fit` reads labels."""
        return any(part.supervised for part in self.parts_of())

    @property
    def uses_history(self) -> bool:
        """Whether scoring consults `split.history`, which is never saved with a system."""
        return any(part.uses_history for part in self.parts_of())

    def held_out(self, folds: int) -> Scorer:
        """A version whose fine-tuned models never score a query that they were trained on."""
        return self.map(lambda part: part.held_out(folds))

    def scaled(self, size: Size) -> Self:
        return self.map(lambda part: part.scaled(size))

    def map(self, change: Callable[[Scorer], Scorer]) -> Self:
        """A copy with each scorer directly inside this one changed."""
        changes: dict[str, object] = {}
        for name, value in self:
            if isinstance(value, Scorer):
                changes[name] = change(value)
            elif isinstance(value, dict) and all(isinstance(v, Scorer) for v in value.values()):
                changes[name] = {key: change(part) for key, part in value.items()}
        return self.replace(**changes)

    def parts_of(self) -> list[Scorer]:
        """The scorers directly inside this one."""
        values = [v for _, f in self for v in (f.values() if isinstance(f, dict) else [f])]
        return [value for value in values if isinstance(value, Scorer)]

    def walk(self) -> Iterator[Scorer]:
        """This scorer and all those below it."""
        yield self
        for part in self.parts_of():
            yield from part.walk()


def _name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


class Function(Scorer):
    """A plain function of a query's text and a list of its documents' texts, which gives a score
    for each. It is code, so it is neither cached nor saved with a system.
    """

    kind: Literal["function"] = "function"
    function: Annotated[Callable[[str, list[str]], Any], PlainSerializer(_name, when_used="json")]

    @field_validator("function", mode="before")
    @classmethod
    def _is_code(cls, function: Any) -> Any:
        if not callable(function):
            raise ValueError(f"the function {function} is code, which no file can hold or name")
        return function

    @property
    def name(self) -> str:
        return _name(self.function).strip("<>")

    def cache_key(self) -> None:
        return None

    def score(self, split: Split) -> Run:
        run = {}
        for query, text in track(split.queries.items(), _name(self.function), len(split.queries)):
            docs, pool = split.choices(query), split.pool(query)
            scores = self.function(text, [pool[doc].full for doc in docs])
            run[query] = rank(
                docs, _checked(list(scores), _name(self.function), query, len(docs))[:, 0]
            )
        return run


def as_scorer(given: Any) -> Any:
    return Function(function=given) if callable(given) and not isinstance(given, type) else given


AnyScorer = Annotated[
    SerializeAsAny[Scorer], BeforeValidator(by_kind(Scorer)), BeforeValidator(as_scorer)
]


class TextScorer(Scorer):
    """A scorer whose results depend on our rules for reading text; see `text.Analysis`."""

    analysis: Analysis = 2


def with_analysis[S: Scorer](scorer: S, analysis: Analysis) -> S:
    """A copy in which every part reads text by this revision of the rules."""
    changed = scorer.map(lambda part: with_analysis(part, analysis))
    return changed.replace(analysis=analysis) if isinstance(scorer, TextScorer) else changed


class PoolScorer(Scorer):
    """A scorer that measures every document of a pool at once. Its results are cached by query."""

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        """For each query, one row a document of the pool. The first column is the score."""
        raise NotImplementedError

    def identity(self) -> str:
        """Everything but the data that the results depend on."""
        own = digest(self.model_dump_json(), self._code())
        return digest(own, *(part.identity() for part in self._pool_parts()))

    def _pool_parts(self) -> list[PoolScorer]:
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
                for query, given in zip(asked, tables, strict=True):
                    table = _checked(given, type(self).__name__, query, len(pool))
                    rows = _rows_to_keep(split, query, table[:, 0])
                    kept = np.column_stack([rows, table[rows].astype(np.float32)])
                    yield position[query], np.append(kept.shape[1], kept).tobytes()

        label = str(getattr(self, "kind", "scoring"))
        stored = cached(
            self._keys(split), lambda ask: track(compute(ask), label, len(ask)), self.cacheable
        )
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


def _checked(measured: Any, scorer: str, query: str, size: int) -> np.ndarray:
    """A scorer's rows for one query, as a matrix."""
    table = np.asarray(measured)
    table = table[:, None] if table.ndim == 1 else table
    if table.dtype.kind not in "biuf" or len(table) != size or not np.isfinite(table).all():
        raise ColieeError(
            f"{scorer} must give a finite number to each of {query}'s {size} documents."
        )
    return table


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
