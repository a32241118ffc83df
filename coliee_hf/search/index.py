"""Index: a collection that can be searched and asked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from coliee_hf.cache import keeping_scores
from coliee_hf.data.collection import read_documents
from coliee_hf.models.loading import ENTAILMENT_MODEL
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.recipe import load_recipe
from coliee_hf.run import Run, top, verdict
from coliee_hf.scorers import CrossEncoder, Fusion, Passages
from coliee_hf.scorers.base import DEPTH
from coliee_hf.scorers.lexical.terms import Analyzer
from coliee_hf.search import storage
from coliee_hf.split import Corpus, Document, Split
from coliee_hf.system import System, is_saved
from coliee_hf.text import squeeze

_QUERY = "the query"
_ASKED_DOCUMENTS = 3
_LEAST_COVERAGE = 0.3
"""A document bears on a statement only if it has this share of the statement's terms."""


@dataclass(frozen=True)
class Hit:
    """A document that matches, and the passage of it that matches best."""

    id: str
    score: float
    passage: str


@dataclass(frozen=True)
class Answer:
    """ "Y" if a clause entails the statement, else "N"; None if nothing relevant was found.

    `score` is the model's probability of yes. `clause`, of document `id`, is what it rests on.
    """

    label: str | None = None
    score: float | None = None
    id: str | None = None
    clause: str | None = None


class Index:
    """Documents, indexed whole and by passage.

    >>> index = Index.build({"a": "A tenant pays the rent.", "b": "A gift is free."})
    >>> [(hit.id, hit.passage) for hit in index.search("rents")]
    [('a', 'A tenant pays the rent.')]
    """

    def __init__(self, documents: Corpus, scorers: dict[str, Passages]) -> None:
        self.documents, self._scorers = documents, scorers

    @classmethod
    def build(cls, source: str | Path | Mapping[str, str | Document]) -> Self:
        """From texts by id, a folder of text files, a table, or a statute."""
        documents = Corpus(source) if isinstance(source, Mapping) else read_documents(source)
        if not documents:
            raise ColieeError("There are no documents to index.")
        fusion = load_recipe("search").scorer
        assert isinstance(fusion, Fusion)
        return cls(documents, {n: s for n, s in fusion.parts.items() if isinstance(s, Passages)})

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """A saved index. Nothing is indexed again."""
        return cls(*storage.load(Path(folder).expanduser()))

    def save(self, folder: str | Path) -> None:
        storage.save(self.documents, self._scorers, Path(folder).expanduser())

    def run(self, queries: Mapping[str, str], k: int = 100, model: str | Path | None = None) -> Run:
        """The best `k` documents for each query, of those that share a term with it.

        A query with the id and the text of a document is not its own answer. `model` is a run
        folder, whose system then does the ranking.
        """
        if not 1 <= k <= DEPTH:
            raise ColieeError(f"The number of results must be between 1 and {DEPTH}, not {k}.")
        system = None if model is None else System.load(model)
        if system and system.task == "task4":
            raise ColieeError(f"{model} answers yes or no. Use it with `coliee ask`.")
        split = Split(dict(queries), self.documents, history=Split({}))
        own = {
            q
            for q, text in queries.items()
            if q in self.documents and self.documents[q].text == text.strip()
        }
        run = self._rank(replace(split.select(own), queries_in_pool=True), system)
        run |= self._rank(split.select(query for query in queries if query not in own), system)
        return top({query: run[query] for query in queries}, k)

    def _rank(self, split: Split, system: System | None) -> Run:
        if system is None:
            run = Fusion(parts={**self._scorers}, normalise="z-score").score(split)
        else:
            with keeping_scores():  # or each search would embed the collection again
                run = system.scorer.ranked(system.prepared(split))
        overlap = self._scorers["case"].score(split.narrow(run))
        return {
            q: {d: s for d, s in ranking.items() if overlap[q][d] > 0} for q, ranking in run.items()
        }

    def search(self, query: str, k: int = 10, model: str | Path | None = None) -> list[Hit]:
        """The best documents for some words or a whole case, each with its best passage."""
        if not query.strip():
            raise ColieeError("The query is empty.")
        ranking = self.run({_QUERY: query}, k, model)[_QUERY]
        best = self._scorers["passages"].best_pairs(self.documents, query, list(ranking))
        return [Hit(doc, score, best[doc][0][1]) for doc, score in ranking.items()]

    def ask(self, statement: str, model: str | Path = ENTAILMENT_MODEL) -> Answer:
        """Judge a statement by the best documents' closest clauses.

        `model` is an NLI cross-encoder, or the run folder of a Task 4 system.
        """
        clauses = {
            hit.id: self._clause(statement, hit)
            for hit in self.search(statement, _ASKED_DOCUMENTS)
            if _coverage(statement, self.documents[hit.id].full) >= _LEAST_COVERAGE
        }
        if not clauses:
            return Answer()
        split = Split({_QUERY: statement}, candidates={_QUERY: Corpus(clauses)}, history=Split({}))
        run, answers = _judge(str(model)).answer(split)
        doc = max(answers[_QUERY] or clauses, key=lambda doc: _coverage(statement, clauses[doc]))
        return Answer(verdict(answers[_QUERY]), max(run[_QUERY].values()), doc, clauses[doc])

    def _clause(self, statement: str, hit: Hit) -> str:
        """An article's closest numbered paragraph; of any other document, its closest passage."""
        document = self.documents[hit.id]
        if not (document.caption or document.headings):
            return hit.passage
        aligner = Passages(query="whole", document="provisions")
        pool = Corpus({hit.id: document.text})
        return squeeze(aligner.best_pairs(pool, statement, [hit.id])[hit.id][0][1])


def _coverage(statement: str, text: str) -> float:
    _, counts = Analyzer().count([statement, text])
    asked, present = counts.toarray().T > 0
    return float(present[asked].mean())


def _judge(model: str) -> System:
    if not is_saved(model):
        return _zero_shot(model)
    system = System.load(model)
    if system.shape != "entailment":
        raise ColieeError(f"{model} does not judge a statement by articles, as Task 4 systems do.")
    return system


@lru_cache(maxsize=1)
def _zero_shot(model: str) -> System:
    return System(name="zero-shot", scorer=CrossEncoder(model=model), cutoff=Cutoff("any", 0.5))
