"""Index: a collection that can be searched, asked and kept up to date."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from coliee_hf.data.collection import Entry, read_entries
from coliee_hf.data.ids import some
from coliee_hf.models import loading, server
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.run import Run, top
from coliee_hf.scorers.base import DEPTH
from coliee_hf.search import ranking, storage
from coliee_hf.search.contents import Contents
from coliee_hf.search.filters import Folders, Where, allowed
from coliee_hf.search.hits import Answer, Hit
from coliee_hf.search.ranking import LONGEST_QUESTION, RERANKED
from coliee_hf.search.vectors import in_language
from coliee_hf.split import Corpus, Document

Source = str | Path | Mapping[str, str | Document]
"""Texts by id; or a folder, a zip, a table or one file."""

_QUERY, _ADDED = "the query", "added"


class Index:
    """Documents, indexed whole and by passage.

    >>> texts = {"a": "A tenant pays the rent.", "b": "A gift is free."}
    >>> index = Index.build(texts, words_only=True)
    >>> [(hit.id, hit.passage) for hit in index.search("rents")]
    [('a', 'A tenant pays the rent.')]

    Attributes:
        unread: Why each file that the last change left out could not be read.
    """

    def __init__(self, contents: Contents, unread: Sequence[str] = ()) -> None:
        self._contents, self.unread = contents, list(unread)

    def __len__(self) -> int:
        return len(self._contents.documents)

    def __repr__(self) -> str:
        return f"<Index of {len(self)} documents>"

    @property
    def documents(self) -> Corpus:
        """The documents by id."""
        return self._contents.corpus

    @classmethod
    def build(
        cls,
        source: Source,
        *,
        words_only: bool = False,
        model: str | Path | None = None,
        practice: str | Path | None = None,
    ) -> Self:
        """Index texts by id, or a folder, zip, table or file.

        Args:
            words_only: Use no embeddings, so that nothing is downloaded.
            model: A sentence-transformers model, in the place of the default for the language.
            practice: A file of practice statements, which help to find their documents.
        """
        entries, unread = _read(source, {})
        return cls(_built(entries, None, words_only, model, practice), unread)

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """A saved index, mapped into memory. Nothing is indexed again."""
        return cls(storage.load(Path(folder).expanduser()))

    def save(self, folder: str | Path) -> None:
        """Write it to a new folder, or in the place of an earlier index."""
        storage.save(self._contents, Path(folder).expanduser())

    def update(
        self,
        source: Source,
        *,
        words_only: bool | None = None,
        model: str | Path | None = None,
        practice: str | Path | None = None,
    ) -> Self:
        """Follow a source: read its new and changed files, and drop those that are gone.

        What `add` brought stays. So do the settings and practice statements, unless given.
        """
        old = self._contents.entries
        entries, self.unread = _read(source, {entry.file: entry for entry in old.values()})
        for name, entry in old.items():
            if name in entries and (statements := entry.document.statements):
                document = replace(entries[name].document, statements=statements)
                entries[name] = replace(entries[name], document=document)
            elif entry.stamp == _ADDED:
                entries.setdefault(name, entry)
        if words_only is None and not model and self._contents.passages is not None:
            words_only = not self._contents.model
        self._contents = _built(entries, self._contents, bool(words_only), model, practice)
        return self

    def add(self, source: Source) -> Self:
        """Add documents. One with the id of an indexed document takes its place."""
        entries, self.unread = _read(source, {})
        added = {name: replace(entry, stamp=_ADDED) for name, entry in entries.items()}
        return self._holding(self._contents.entries | added)

    def remove(self, ids: str | Iterable[str]) -> Self:
        """Remove a document, or several."""
        entries, names = self._contents.entries, {ids} if isinstance(ids, str) else set(ids)
        if unknown := sorted(names - entries.keys()):
            raise ColieeError(f"This index has no document {some(unknown)}.")
        return self._holding({name: e for name, e in entries.items() if name not in names})

    def _holding(self, entries: dict[str, Entry]) -> Self:
        self._contents = _built(entries, self._contents, not self._contents.model)
        return self

    def search(
        self,
        query: str,
        k: int = 10,
        model: str | Path | None = None,
        *,
        rerank: bool | str = False,
        where: Where | None = None,
        folder: Folders | None = None,
    ) -> list[Hit]:
        """The best passages for a question, a "quoted phrase" or a whole case.

        Each document gives one, unless fewer than `k` match a question.

        Args:
            model: A run folder, whose system then does the ranking.
            rerank: Let a cross-encoder order the best hits: the default one, or one by its name.
            where: Only rows of a table with these values, such as `{"year": [2020, 2021]}`.
            folder: Only files under this folder of the collection, or under one of these.
        """
        if not query.strip():
            raise ColieeError("The query is empty.")
        contents, depth = self._contents, _depth(k, rerank)
        among = allowed(contents, where, folder)
        if cases := self._cases({_QUERY: query}, depth, among, model):
            found = ranking.case_hits(contents, query, cases[_QUERY])
        else:
            scores = ranking.question_scores(contents, query, among)
            found = ranking.question_hits(
                contents, query, ranking.best_sections(contents, scores, depth)
            )
        return ranking.reranked([found], rerank)[0][:k] if rerank else [hit for _, hit in found]

    def run(
        self,
        queries: Mapping[str, str],
        k: int = 100,
        model: str | Path | None = None,
        *,
        rerank: bool | str = False,
        where: Where | None = None,
        folder: Folders | None = None,
    ) -> Run:
        """The scores of the best `k` documents for each query. The options are those of `search`.

        A query with the id and the text of a document is not its own answer.
        """
        contents, depth = self._contents, _depth(k, rerank)
        among = allowed(contents, where, folder)
        cases = self._cases(queries, depth, among, model)
        questions = {query: text for query, text in queries.items() if query not in cases}
        matches = ranking.question_matches(contents, questions, among, depth)
        if not rerank:
            run = cases | {
                query: {contents.document(m.document, "id"): m.score for m in own}
                for query, own in matches.items()
            }
            return {query: run[query] for query in queries}
        found = [
            ranking.case_hits(contents, text, cases[query])
            if query in cases
            else ranking.question_hits(contents, text, matches[query])
            for query, text in queries.items()
        ]
        ordered = zip(queries, ranking.reranked(found, rerank), strict=True)
        return {query: {hit.id: hit.score for hit in hits[:k]} for query, hits in ordered}

    def _cases(
        self, queries: Mapping[str, str], depth: int, among: np.ndarray, model: str | Path | None
    ) -> Run:
        """The run of those queries that are ranked as whole cases."""
        cases = {
            query: text
            for query, text in queries.items()
            if model or self._contents.passages is None or len(text) > LONGEST_QUESTION
        }
        return top(ranking.as_cases(self._contents, cases, among, model), depth) if cases else {}

    def ask(
        self,
        statement: str,
        model: str | Path | None = None,
        *,
        llm: str | server.Server | None = None,
        llm_model: str | Sequence[str] | None = None,
        where: Where | None = None,
        folder: Folders | None = None,
    ) -> Answer:
        """Whether the documents support a statement, contradict it, or do not say.

        Args:
            model: An NLI cross-encoder, or the run folder of a Task 4 system.
            llm, llm_model: A chat server's address, and which of its models answer or vote.
            where, folder: As in `search`.
        """
        from coliee_hf.search.asking import answer
        from coliee_hf.system import is_saved

        if not statement.strip():
            raise ColieeError("The statement is empty.")
        contents = self._contents
        if contents.passages is None:
            contents = _built(contents.entries, None, words_only=True)
        if llm and model and not is_saved(model):
            raise ColieeError("Name an NLI model or a server, and not both.")
        among = allowed(contents, where, folder)
        return answer(contents, statement, among, model, server.as_server(llm, llm_model))


def _depth(k: int, rerank: bool | str) -> int:
    if not 1 <= k <= DEPTH:
        raise ColieeError(f"The number of results must be between 1 and {DEPTH}, not {k}.")
    return max(k, RERANKED) if rerank else k


def _read(source: Source, known: Mapping[str, Entry]) -> tuple[dict[str, Entry], list[str]]:
    if isinstance(source, Mapping):
        if odd := [repr(n) for n, d in source.items() if not isinstance(d, str | Document)]:
            raise ColieeError(f"A document is a text, and these are none: {some(odd)}.")
        return {str(name): Entry(document) for name, document in Corpus(source).items()}, []
    from coliee_hf.search.room import check_room

    if (path := Path(source).expanduser()).suffix.lower() in (".csv", ".tsv") and path.is_file():
        check_room(path.stat().st_size)
    unread: list[str] = []
    entries = read_entries(source, known=known, unread=unread)
    if unread:
        log.warning("These files are left out:\n%s", "\n".join(f"  {why}" for why in unread))
    return entries, unread


def _built(
    entries: dict[str, Entry],
    earlier: Contents | None,
    words_only: bool,
    model: str | Path | None = None,
    practice: str | Path | None = None,
) -> Contents:
    from coliee_hf.search.building import built, with_practice

    if words_only and model:
        raise ColieeError("An index of words only has no embedding model. Give one or the other.")
    if practice:
        entries = with_practice(entries, Path(practice).expanduser())
    usual = (earlier and earlier.model) or loading.EMBEDDING_MODEL
    chosen = str(model or in_language(usual, (e.document.text for e in entries.values())))
    return built(entries, None if words_only else chosen, earlier)
