"""From documents to an index's contents. What an earlier index has of them is not made again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from coliee_hf.citations import citations
from coliee_hf.data.collection import Entry
from coliee_hf.data.practice import Practice
from coliee_hf.models.loading import fingerprint
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import track
from coliee_hf.recipe import load_recipe
from coliee_hf.scorers import BM25, Feedback, Fusion, Passages
from coliee_hf.search import vectors
from coliee_hf.search.contents import DOCUMENTS, PASSAGES, WORDS, Contents, arrays_of
from coliee_hf.search.passages import Passage, passages_of
from coliee_hf.search.room import check_room
from coliee_hf.split import Corpus, Document, Split

_WORDS = BM25(k1=1.2, b=0.4)


def built(entries: Mapping[str, Entry], model: str | None, earlier: Contents | None) -> Contents:
    """With no embedding `model`, the index has words only."""
    if not entries:
        raise ColieeError("There are no documents to index.")
    check_room(sum(len(entry.document.text) for entry in entries.values()))
    passages, starts, sources = _passages(entries, earlier)
    corpus = Corpus({name: entry.document for name, entry in entries.items()})
    search = load_recipe("search").scorer
    assert isinstance(search, Feedback) and isinstance(search.first, Fusion)
    scorers = {n: part for n, part in search.first.parts.items() if isinstance(part, Passages)}
    postings = {WORDS: arrays_of(_WORDS.index(_texts(passages)), starts)}
    for number, scorer in enumerate(track(scorers.values(), "Indexing words")):
        found = scorer.indexed(corpus)
        postings[str(number)] = arrays_of(found.index, found.starts)
    contents = Contents(
        pa.Table.from_pylist([*map(_row, entries, entries.values(), strict=True)], DOCUMENTS),
        {name: scorer.model_dump(mode="json") for name, scorer in scorers.items()},
        postings,
        passages,
        citations(corpus),
    )
    if model:
        contents.model = vectors.pinned(model)
        contents.fingerprint = fingerprint(contents.model)
        is_same = earlier and earlier.fingerprint == contents.fingerprint
        known = earlier.vectors if earlier and is_same else None
        is_new = (sources < 0) | (known is None)
        new = vectors.of_passages(contents.model, [*_texts(passages.filter(is_new))])
        contents.vectors = new if known is None else known[sources]
        if known is not None and is_new.any():
            contents.vectors[is_new] = new
        contents.neighbours = vectors.neighbours(contents.vectors)
    return contents


def _passages(
    entries: Mapping[str, Entry], earlier: Contents | None
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """The passages, where each document's start, and each one's row in `earlier` or else -1."""
    old = earlier.passages if earlier and earlier.passages else PASSAGES.empty_table()
    known: dict[tuple[Any, ...], range] = {}
    if earlier and earlier.passages:
        spans = map(range, earlier.starts[:-1], earlier.starts[1:], strict=True)
        known = dict(zip(map(_content, earlier.corpus.values()), spans, strict=True))
    new: list[dict[str, Any]] = []
    owned = []
    for entry in track(entries.values(), "Finding sections"):
        if (own := known.get(_content(entry.document))) is None:
            first = len(old) + len(new)
            new += _cut(entry.document)
            own = range(first, len(old) + len(new))
        owned.append(own)
    rows = np.concatenate([np.arange(own.start, own.stop) for own in owned])
    table = pa.concat_tables([old, pa.Table.from_pylist(new, PASSAGES)]).take(rows)
    return table, np.cumsum([0, *map(len, owned)]), np.where(rows < len(old), rows, -1)


def _content(document: Document) -> tuple[Any, ...]:
    statements = (statement.text for statement in document.statements)
    return document.text, document.caption, document.headings, *statements


def _cut(document: Document) -> Iterator[dict[str, Any]]:
    above = [*document.headings, document.caption]
    own = [
        replace(passage, titles=". ".join(filter(None, [*above, passage.titles])))
        for passage in passages_of(document.text)
    ]
    for each in [*own, *(Passage(s.text, order=-1) for s in document.statements)]:
        yield vars(each) | {"first_page": each.pages[0], "last_page": each.pages[1]}


def _texts(passages: pa.Table) -> Iterator[str]:
    """Each passage, after those of its titles that it does not start with."""
    for batch in passages.select(["titles", "text"]).to_batches(4096):
        for titles, text in zip(*batch.to_pydict().values(), strict=True):
            others = [
                title for title in titles.split(". ") if title not in text[: len(titles) + 40]
            ]
            yield "\n".join([*others, text])


def _row(name: str, entry: Entry) -> dict[str, Any]:
    statements = [statement.text for statement in entry.document.statements]
    return vars(entry) | vars(entry.document) | {"id": name, "statements": statements}


def with_practice(entries: Mapping[str, Entry], file: Path) -> dict[str, Entry]:
    """The entries with this file's statements in the place of any that they had."""
    practice = Practice.of(file)
    pool = Corpus({name: entry.document for name, entry in entries.items()}).plain
    practice.check_suits(pool)
    documents = practice.added_to(Split({}, pool)).documents
    return {name: replace(entry, document=documents[name]) for name, entry in entries.items()}
