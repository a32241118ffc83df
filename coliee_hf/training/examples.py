"""Training examples from a labelled split."""

import math
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from coliee_hf.portable.pairs import Pair
from coliee_hf.split import Corpus, Split
from coliee_hf.text import provisions, sentences
from coliee_hf.words import terms


class TrainingGroup(NamedTuple):
    """A query with documents that are relevant and documents that are not, hardest first.

    A negation has the statement that it was made from as its `original`.
    """

    query: str
    positives: list[str]
    negatives: list[str]
    prefix: str = ""
    original: str = ""


Example = tuple[tuple[Pair, float], ...]
"""Pairs with their targets, which go into one batch together."""


def from_gold(split: Split, hardest: int | None) -> Iterator[TrainingGroup]:
    """Each query's gold documents against its other choices, or the hardest of those."""
    for query, gold in split.gold.items():
        pool = split.pool(query)
        choices = (
            _by_bm25(split, query) if hardest and not split.shortlist else split.choices(query)
        )
        right = [pool[doc].full for doc in gold if doc in pool]
        wrong = [pool[doc].full for doc in choices if doc not in gold]
        yield TrainingGroup(split.queries[query], right, wrong[:hardest])


def _by_bm25(split: Split, query: str) -> list[str]:
    from rank_bm25 import BM25Okapi

    if not (pool := split.pool(query)):
        return []
    index = pool.derive("Okapi", lambda: BM25Okapi([terms(d.full) or [0] for d in pool.values()]))
    scores = dict(zip(pool, index.get_scores(terms(split.queries[query])), strict=True))
    return sorted(split.choices(query), key=lambda doc: -scores[doc])


def _judged(
    statement: str, documents: list[str], true: bool, flip: bool
) -> Iterator[TrainingGroup]:
    opposite = negated(statement) if flip else None
    for text, yes in [(statement, true), *([(opposite, not true)] if opposite else [])]:
        right, wrong = (documents, []) if yes else ([], documents)
        yield TrainingGroup(text, right, wrong, original=statement)


def from_verdicts(split: Split, flip: bool) -> Iterator[TrainingGroup]:
    """Each pair of a question and an article takes the question's label."""
    for query, label in split.labels.items():
        articles = [split.pool(query)[doc].full for doc in split.choices(query)]
        yield from _judged(split.queries[query], articles, label == "Y", flip)


def from_statements(split: Split, flip: bool) -> Iterator[TrainingGroup]:
    """Statements alone: past questions, and the sentences of the Code, which are all true."""
    for query, label in split.labels.items():
        yield from _judged(split.queries[query], [""], label == "Y", flip)
    for article in split.documents.values():
        for provision in provisions(article.text):
            for sentence in sentences(provision):
                yield from _judged(sentence, [""], True, flip)


def from_practice(pool: Corpus) -> Iterator[TrainingGroup]:
    """Each labelled practice statement that one document decides, with its closest provision."""
    for document in pool.values():
        for statement in document.statements:
            if statement.label and len(statement.documents) == 1:
                premise = _closest(statement.text, provisions(document.text) or [document.full])
                yield from _judged(statement.text, [premise], statement.label == "Y", flip=False)


def _closest(statement: str, texts: list[str]) -> str:
    asked, *own = ({*terms(text)} for text in (statement, *texts))
    cosines = [len(asked & each) / max(len(each), 1) ** 0.5 for each in own]
    return texts[cosines.index(max(cosines))]


def hold_out(
    groups: list[TrainingGroup], share: float
) -> tuple[list[TrainingGroup], list[TrainingGroup]]:
    """Training and held-out groups. A statement and its negation stay on one side."""
    sides: tuple[list[TrainingGroup], list[TrainingGroup]] = [], []
    for group in groups:
        sides[random.Random(group.original or group.query).random() < share].append(group)
    return sides


def draw(
    groups: list[TrainingGroup], negatives: int | None, listwise: bool, chance: random.Random
) -> list[Example]:
    """One epoch's examples, with `negatives` for each positive document, or all of them.

    A listwise example is a positive followed by negatives. Any other is a single pair.
    """
    examples: list[Example] = []
    for group in groups:
        for own in [[text] for text in group.positives] if listwise else [group.positives]:
            wanted = len(group.negatives) if negatives is None else negatives * max(len(own), 1)
            drawn = chance.sample(group.negatives, min(wanted, len(group.negatives)))
            rows = [(Pair(group.query, text, group.prefix), 1.0) for text in own]
            rows += [(Pair(group.query, text, group.prefix), 0.0) for text in drawn]
            examples += [tuple(rows)] if listwise else [(row,) for row in rows]
    return examples


def oversampling(groups: list[TrainingGroup], drawn: list[Example]) -> float:
    """How much higher a positive's log-odds are among the drawn pairs than among all."""
    negatives = sum(not target for example in drawn for _, target in example)
    return math.log(max(sum(len(group.negatives) for group in groups), 1) / max(negatives, 1))


_VERB = re.compile(r"\b(may|must|shall|can|will|is|are|does|do)( ?not)?\b")
_SUBORDINATE = re.compile(
    r"\b(?:if|unless|when|where|which|who|whom|that|because|cases?|as)\b[^,;]*$", re.I
)
_SWAPS = [(r"\bwithout\b", "with"), (r"\bwith(?= the consent)", "without"), (r"^An? ", "No ")]


def negated(statement: str) -> str | None:
    """The statement with its main clause negated, or None where no rule is safe.

    >>> negated("If a lease is void, the tenant may not stay.")
    'If a lease is void, the tenant may stay.'
    >>> negated("A buyer can refuse goods that are damaged.")
    'A buyer cannot refuse goods that are damaged.'
    >>> negated("A pledge lapses on payment.")
    'No pledge lapses on payment.'
    """
    rule = statement.split("; provided")[0]
    verbs = [v for v in _VERB.finditer(rule) if not _SUBORDINATE.search(rule[: v.start()])]
    if verbs:
        verb = verbs[-1]
        opposite = verb[1] if verb[2] else "cannot" if verb[1] == "can" else f"{verb[1]} not"
        return statement[: verb.start()] + opposite + statement[verb.end() :]
    # In a story, a leading "A" is a person and no article.
    for pattern, replacement in _SWAPS[:2] if re.search(r"\bB\b", rule) else _SWAPS:
        if re.search(pattern, rule):
            return re.sub(pattern, replacement, statement, count=1)
    return None
