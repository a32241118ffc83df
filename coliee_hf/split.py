"""Split: queries, documents and gold, in one shape for every task."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from coliee_hf.cache import digest
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import Language
from coliee_hf.run import Run

T = TypeVar("T")

TaskName = Literal["task1", "task2", "task3", "task3-joint", "task4"]
JOINT = "task3-joint"
"""Task 3 from 2026: a statement's articles, and its Y or N from those."""


@dataclass(frozen=True)
class Document:
    """A case, a paragraph or an article. An article has a caption and the headings above it."""

    text: str
    caption: str = ""
    headings: tuple[str, ...] = ()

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

    @cached_property
    def fingerprint(self) -> str:
        """A hash of every id and text."""
        return digest(*(digest(n, d.text, d.caption, *d.headings) for n, d in self.items()))

    def derive(self, key: Hashable, build: Callable[[], T]) -> T:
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
        labels: "Y" or "N" for each labelled Task 4 query.
        contexts: The text that a query was taken from: Task 2's base case.
        groups: The exam of each query. Cross-validation keeps a group together.
        queries_in_pool: A query id also names a document, which is never its own answer.
        shortlist: An earlier stage's run. A scorer then scores these documents and no others.
        history: Labelled queries of the past, for scorers that consult them.
    """

    queries: dict[str, str]
    documents: Corpus = field(default_factory=Corpus)
    candidates: dict[str, Corpus] = field(default_factory=dict)
    gold: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    contexts: dict[str, str] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    queries_in_pool: bool = False
    shortlist: Run | None = None
    history: "Split | None" = None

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

    def past(self) -> "Split":
        """The history, for a scorer that cannot do without."""
        if self.history is None:
            raise ColieeError(
                "This system consults past questions, which are never saved with it. "
                "Pass your copy of the data as data_dir=."
            )
        return self.history

    def select(self, queries: Iterable[str]) -> "Split":
        """The same split with these queries only, in this order."""
        kept = list(queries)
        return self._each(lambda _, values: {q: values[q] for q in kept if q in values})

    def join(self, other: "Split") -> "Split":
        """This split's queries followed by those of another over the same shared pool."""
        return self._each(lambda name, values: values | getattr(other, name))

    def _each(self, change: Callable[[str, Any], Any]) -> "Split":
        """A copy with every field that goes by query changed."""
        fields = {name: getattr(self, name) for name in _PER_QUERY}
        return replace(self, **{n: change(n, v) for n, v in fields.items() if v is not None})

    def folds(self, count: int) -> Iterator[tuple["Split", "Split"]]:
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

    def narrow(self, shortlist: Run | None) -> "Split":
        """The same split, limited to the documents of an earlier stage's run."""
        return replace(self, shortlist=shortlist)

    def unlabelled(self) -> "Split":
        """The split as a system may see it when answering."""
        return replace(self, gold={}, labels={})


_PER_QUERY = ("queries", "candidates", "gold", "labels", "contexts", "groups", "shortlist")


@dataclass(frozen=True)
class Data:
    """One task in one competition year. `year` is None for a user's own collection."""

    task: str
    year: int | None
    source: Literal["coliee", "sample", "own"]
    train: Split
    validation: Split
    test: Split
    language: Language = "en"
