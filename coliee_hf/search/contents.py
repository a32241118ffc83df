"""What an index holds: tables of documents and passages, postings and vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from coliee_hf.citations import KEY
from coliee_hf.config import validated
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Corpus, Document, Statement

if TYPE_CHECKING:
    from coliee_hf.data.collection import Entry
    from coliee_hf.scorers import Passages
    from coliee_hf.scorers.combine.passages import PassageIndex
    from coliee_hf.scorers.lexical.postings import Postings

Arrays = dict[str, np.ndarray]

_TEXT = pa.large_string()
DOCUMENTS = pa.schema(
    dict.fromkeys(["id", "text", "caption", "file", "part", "stamp"], _TEXT)
    | dict.fromkeys(["headings", "statements"], pa.list_(_TEXT))
    | {"columns": pa.map_(pa.string(), pa.string())}
)
PASSAGES = pa.schema(
    dict.fromkeys(["text", "section", "titles"], _TEXT)
    | dict.fromkeys(["order", "first_page", "last_page"], pa.int32())
)
"""A document's passages, and then its practice statements, whose `order` is -1."""

WORDS = "words"
SPARSE = ("data", "indices", "indptr")


@dataclass
class Contents:
    """An index of format 1 has documents and the postings of its `scorers`, and no more.

    Attributes:
        scorers: The settings of those that compare whole cases, by name.
        postings: Theirs in the same order, and under `WORDS` the BM25 weights of the passages.
        citations: The rows of citing documents, and below them those of the cited ones.
        model: The embedding model, if there are `vectors`: one for each passage.
        fingerprint: That of the model's files.
        neighbours: A USearch index of the vectors, if they are too many to scan.
    """

    documents: pa.Table
    scorers: dict[str, Any]
    postings: dict[str, Arrays]
    passages: pa.Table | None = None
    citations: np.ndarray | None = None
    model: str | None = None
    fingerprint: str | None = None
    vectors: np.ndarray | None = None
    neighbours: Any = None
    place: str = "This index"

    @property
    def starts(self) -> np.ndarray:
        """Document `row` owns the passages `starts[row]:starts[row + 1]`."""
        return self.postings[WORDS]["starts"]

    def document(self, row: int, column: str) -> Any:
        return self.documents[column][row].as_py()

    def passages_between(self, start: int, end: int) -> list[dict[str, Any]]:
        assert self.passages is not None
        return self.passages.slice(start, end - start).to_pylist()

    def passage(self, row: int) -> dict[str, Any]:
        return self.passages_between(row, row + 1)[0]

    def owner(self, passage: int) -> int:
        """The row of a passage's document."""
        return int(self.starts.searchsorted(passage, "right")) - 1

    @cached_property
    def entries(self) -> dict[str, Entry]:
        from coliee_hf.data.collection import Entry

        return {
            r["id"]: Entry(
                _document(r),
                r["file"] or "",
                r["part"] or "",
                r["stamp"] or "",
                dict(r["columns"] or ()),
            )
            for r in self.documents.to_pylist()
        }

    @cached_property
    def corpus(self) -> Corpus:
        corpus = Corpus({name: entry.document for name, entry in self.entries.items()})
        if self.citations is not None:
            corpus.derived[KEY] = self.citations
        return corpus

    @cached_property
    def case_scorers(self) -> dict[str, Passages]:
        """The scorers, once `corpus` has their stored postings."""
        from coliee_hf.scorers import Passages

        scorers = {n: validated(Passages, table, self.place) for n, table in self.scorers.items()}
        with undamaged(self.place):
            for number, scorer in enumerate(scorers.values()):
                self.corpus.derived[scorer.index_key()] = _index(self.postings[str(number)])
        return scorers


@contextmanager
def undamaged(place: object) -> Iterator[None]:
    try:
        yield
    except ColieeError:
        raise
    except (OSError, EOFError, LookupError, ValueError, TypeError, pa.ArrowException) as error:
        raise ColieeError(f"{place}: the index is damaged ({error}). Index again.") from error


def _document(row: dict[str, Any]) -> Document:
    statements = tuple(Statement(text, "", (row["id"],)) for text in row["statements"] or ())
    return Document(row["text"], row["caption"], tuple(row["headings"]), statements)


def arrays_of(postings: Postings, starts: np.ndarray) -> Arrays:
    arrays = {"starts": starts, "terms": postings.terms, "idf": postings.idf}
    arrays["widths"] = np.array([shard.weights.shape[1] for shard in postings.shards])
    for number, shard in enumerate(postings.shards):
        arrays[f"{number}.terms"] = shard.terms
        arrays |= {f"{number}.{name}": getattr(shard.weights, name) for name in SPARSE}
    return arrays


def _index(arrays: Arrays) -> PassageIndex:
    from scipy.sparse import csr_array

    from coliee_hf.scorers.combine.passages import PassageIndex
    from coliee_hf.scorers.lexical.postings import Postings, Shard

    shards = []
    for number, width in enumerate(arrays["widths"]):
        terms = arrays[f"{number}.terms"]
        weights = csr_array(tuple(arrays[f"{number}.{n}"] for n in SPARSE), (len(terms), width))
        weights.check_format(full_check=True)
        shards.append(Shard(terms, weights))
    return PassageIndex(Postings(shards, arrays["terms"], arrays["idf"]), arrays["starts"])
