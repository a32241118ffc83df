"""Split: queries, documents and gold, in one shape for every task."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from coliee_hf.cache import digest
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import Language
from coliee_hf.portable.ranking import Ranking
from coliee_hf.run import Run


@dataclass(frozen=True)
class Statement:
    """A practice statement, its label ("Y", "N" or ""), and the documents that decide it."""

    text: str
    label: str
    documents: tuple[str, ...]


@dataclass(frozen=True)
class Document:
    """A case, a paragraph or an article. An article has a caption and the headings above it.

    `statements` are about it and may be false, so they help to find it, and are never its text.
    """

    text: str
    caption: str = ""
    headings: tuple[str, ...] = ()
    statements: tuple[Statement, ...] = ()

    @property
    def full(self) -> str:
        """Headings, caption and text, each on its own line."""
        return "\n".join(filter(None, (*self.headings, self.caption, self.text)))


class Corpus(Mapping[str, Document]):
    """Documents by id, in a fixed order. It keeps the indexes that scorers build on it."""

    def __init__(self, documents: Mapping[str, Document | str] | None = None) -> None:
        self._documents = {
            name: Document(document) if isinstance(document, str) else document
            for name, document in (documents or {}).items()
        }
        self.ids = list(self._documents)
        self.position = {name: row for row, name in enumerate(self.ids)}
        self.derived: dict[Hashable, Any] = {}

    def __getitem__(self, name: str) -> Document:
        return self._documents[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return (
            self.fingerprint == other.fingerprint
            if isinstance(other, Corpus)
            else super().__eq__(other)
        )

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of every id and text."""
        return digest(
            *(
                digest(n, d.text, d.caption, repr(d.statements), *d.headings)
                for n, d in self.items()
            )
        )

    @cached_property
    def has_statements(self) -> bool:
        return any(document.statements for document in self.values())

    @cached_property
    def plain(self) -> Corpus:
        """The same documents without practice statements."""
        return Corpus({name: replace(document, statements=()) for name, document in self.items()})

    @cached_property
    def blank(self) -> set[str]:
        """The documents with no text, which are never an answer."""
        return {name for name, document in self.items() if not document.full.strip()}

    def derive[T](self, key: Hashable, build: Callable[[], T]) -> T:
        """Build something from these documents once, and return the same thing afterwards."""
        if key not in self.derived:
            self.derived[key] = build()
        return self.derived[key]


@dataclass(frozen=True)
class Split:
    """Queries, and the documents among which their answers lie.

    Attributes:
        queries: Text by query id.
        documents: The pool that queries share: the cases, or the Civil Code.
        candidates: A query's own documents, under ids local to it. They replace the shared pool.
        gold: The relevant documents of each labelled query.
        grades: Of a collection with qrels: each judged document's grade, the zeros included.
        labels: "Y" or "N" for each labelled statement.
        contexts: The text that a query was taken from: Task 2's base case.
        groups: The exam of each query. Cross-validation keeps a group together.
        yes_or_no: The answer to a query is Y or N, and no set of documents.
        queries_in_pool: A query id also names a document, which is never its own answer.
        shortlist: An earlier stage's run. A scorer then scores these documents and no others.
        reranking: The shortlist has a first stage's scores and order, and not only its documents.
        history: Labelled queries of the past, for scorers that consult them.
    """

    queries: dict[str, str]
    documents: Corpus = field(default_factory=Corpus)
    candidates: dict[str, Corpus] = field(default_factory=dict)
    gold: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    contexts: dict[str, str] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    grades: dict[str, dict[str, float]] = field(default_factory=dict)
    yes_or_no: bool = False
    queries_in_pool: bool = False
    shortlist: Run | None = None
    reranking: bool = False
    history: Split | None = None

    def pool(self, query: str) -> Corpus:
        """The documents that a query is answered from."""
        return self.candidates.get(query, self.documents)

    def pools(self) -> Iterator[tuple[Corpus, list[str]]]:
        """Each distinct pool, with the queries that are answered from it.

        A query's own pool then drops its indexes: those of all queries would not fit in memory.
        """
        if shared := [query for query in self.queries if query not in self.candidates]:
            yield self.documents, shared
        for query in filter(self.candidates.__contains__, self.queries):
            yield self.candidates[query], [query]
            self.candidates[query].derived.clear()

    def choices(self, query: str) -> list[str]:
        """The ids that a scorer has to score for a query."""
        if self.shortlist is not None:
            return list(self.shortlist[query])
        ids = self.pool(query).ids
        return [doc for doc in ids if doc != query] if self.queries_in_pool else ids

    def past(self) -> Split:
        """The history, for a scorer that cannot do without."""
        if self.history is None:
            raise ColieeError(
                "This system consults past questions, which are never saved with it. "
                "Pass your copy of the data as data_dir=."
            )
        return self.history

    def select(self, queries: Iterable[str]) -> Split:
        """The same split with these queries only, in this order."""
        kept = list(queries)
        return self._each(lambda _, values: {q: values[q] for q in kept if q in values})

    def join(self, other: Split) -> Split:
        """This split's queries followed by those of another over the same shared pool."""
        return self._each(lambda name, values: values | getattr(other, name))

    def _each(self, change: Callable[[str, Any], Any]) -> Split:
        """A copy with every field that goes by query changed."""
        fields = {name: getattr(self, name) for name in _PER_QUERY}
        return replace(self, **{n: change(n, v) for n, v in fields.items() if v is not None})

    def folds(self, count: int) -> Iterator[tuple[Split, Split]]:
        """(the rest, one fold) for each fold. Exams stay whole, if there are enough of them."""
        groups = self.groups if len(set(self.groups.values())) >= count else {}
        names = {query: groups.get(query, query) for query in self.queries}
        fold = {name: at % count for at, name in enumerate(dict.fromkeys(names.values()))}
        if len(fold) < 2:
            raise ColieeError("Cross-validation needs at least two labelled training queries.")
        for number in range(min(count, len(fold))):
            rest = self.select(q for q in self.queries if fold[names[q]] != number)
            held = self.select(q for q in self.queries if fold[names[q]] == number)
            # A fold's labels must not reach the learner through the history either.
            past = self.history
            past = past and past.select(q for q in past.queries if q not in held.queries)
            yield replace(rest, history=past), replace(held, history=past)

    def narrow(self, shortlist: Run | None) -> Split:
        """The same split, limited to the documents of an earlier stage's run."""
        return replace(self, shortlist=shortlist, reranking=shortlist is not None)

    def first_stage(self, query: str) -> Ranking:
        """The shortlist with its scores, for a scorer that cannot do without."""
        if self.shortlist is None or not self.reranking:
            raise ColieeError(
                'A "first-stage", "structure" or "residual" scorer builds on a first stage. '
                'Put it in the second stage of a "rerank".'
            )
        return self.shortlist[query]

    def unlabelled(self) -> Split:
        """The split as a system may see it when answering."""
        return replace(self, gold={}, grades={}, labels={})


PARTS = ("train", "validation", "test")
_PER_QUERY = (
    "queries",
    "candidates",
    "gold",
    "grades",
    "labels",
    "contexts",
    "groups",
    "shortlist",
)


@dataclass(frozen=True, repr=False)
class Data:
    """One task in one competition year. `year` is None for a user's own collection."""

    task: str
    year: int | None
    source: Literal["coliee", "sample", "own"]
    train: Split
    validation: Split
    test: Split
    language: Language = "en"
    path: Path | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        sizes = (f"{part}={len(getattr(self, part).queries)}" for part in PARTS)
        which = f"{self.task} {self.year or ''} ({self.source}, {self.language})"
        return f"<Data {which}: {' '.join(sizes)}>"

    def map(self, change: Callable[[Split], Split]) -> Data:
        """A copy with each of the three splits changed."""
        parts: dict[str, Any] = {part: change(getattr(self, part)) for part in PARTS}
        return replace(self, **parts)
