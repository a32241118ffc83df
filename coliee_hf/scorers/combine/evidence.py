"""Evidence: the articles on which a Task 4 statement is judged."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import NonNegativeInt

from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.ranking import rank
from coliee_hf.run import Run
from coliee_hf.scorers.base import AnyScorer, Scale, Scorer
from coliee_hf.split import Corpus, Split
from coliee_hf.training.settings import Settings

_ALL = "all"


class Evidence(Scorer):
    """`scorer` reads a statement's given articles, or retrieved ones where none are given.

    Attributes:
        given: False ignores the given articles when answering, and always retrieves.
        retrieve: What is kept of the retriever's ranking.
        extra: Add this many of the retriever's best to the given articles.
        join: Read the articles as one text. Each of them then gets that text's score.
    """

    kind: Literal["evidence"] = "evidence"
    retriever: AnyScorer
    scorer: AnyScorer
    given: bool = True
    retrieve: Cutoff = Cutoff("top", 2)
    extra: NonNegativeInt = 0
    join: bool = False

    @property
    def scale(self) -> Scale:
        return self.scorer.scale

    def _articles(self, split: Split, given: bool = False) -> dict[str, Corpus]:
        own = split.candidates if given or self.given or not split.documents else {}
        asked = [query for query in split.queries if self.extra or query not in own]
        found = self.retriever.score(_in_the_code(split).select(asked))
        articles = {}
        for query in split.queries:
            ranking = found.get(query, {})
            ids = list(ranking)[: self.extra] if query in own else self.retrieve.select(ranking)
            retrieved = {doc: split.documents[doc] for doc in ids}
            articles[query] = Corpus(retrieved | dict(own.get(query, {})))
        return articles

    def _read(self, split: Split, articles: dict[str, Corpus]) -> Split:
        if self.join:
            articles = {
                query: Corpus({_ALL: "\n".join(a.text for a in own.values())} if own else {})
                for query, own in articles.items()
            }
        return replace(split, candidates=articles, shortlist=None, yes_or_no=True)

    def fit(self, split: Split, settings: Settings) -> Self:
        fitted = self.replace(retriever=self.retriever.fit(_in_the_code(split), settings))
        if not self.scorer.supervised:  # retrieving for it could cost a server's requests
            split = split.select(split.candidates)
        training = self._read(split, fitted._articles(split, given=True))
        return fitted.replace(scorer=self.scorer.fit(training, settings))

    def _by_article(self, run: Run, articles: dict[str, Corpus]) -> Run:
        if not self.join:
            return run
        return {
            q: rank(own, [max(run[q].values(), default=0) for _ in own])
            for q, own in articles.items()
        }

    def score(self, split: Split) -> Run:
        articles = self._articles(split)
        return self._by_article(self.scorer.score(self._read(split, articles)), articles)

    def contributions(self, split: Split) -> dict[str, Run]:
        articles = self._articles(split)
        contributions = self.scorer.contributions(self._read(split, articles))
        return {name: self._by_article(run, articles) for name, run in contributions.items()}

    def operations(self, split: Split, choices: float, settings: Settings) -> float:
        read = self.scorer.operations(split, 1.3 + self.extra, settings)
        return read + self.retriever.operations(split, len(split.documents), settings)


def _in_the_code(split: Split) -> Split:
    return replace(split, candidates={}, shortlist=None, yes_or_no=False)
