"""Judging a statement by the clauses that are closest to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coliee_hf.models import loading, server
from coliee_hf.portable.language import language_of
from coliee_hf.search import judges, vectors
from coliee_hf.search.clauses import concerns, exceptions_to, in_plain_words, rules
from coliee_hf.search.contents import Contents
from coliee_hf.search.hits import Answer, Clause, Hit
from coliee_hf.search.questions import WORD_WEIGHT, idf, passage_scores
from coliee_hf.search.ranking import Match, best_passage, hit
from coliee_hf.system import is_saved
from coliee_hf.words import terms

MODELS = {
    "en": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "jp": loading.MULTILINGUAL[loading.ENTAILMENT_MODEL],
}

_PASSAGES, _CLAUSES, _AROUND = 8, 6, 6

_NEAR_THE_BEST = 0.2
_HIRAGANA = re.compile("[ぁ-ん]+")


class _Thresholds(NamedTuple):
    """An NLI model finds support and contradictions in unrelated text, so it reads only the clauses
    that are `very_close`, or `close` and near the best. One that is less than `close_for_yes` can
    only contradict. The last two are probabilities.
    """

    close: float
    very_close: float
    close_for_yes: float
    supports: float
    contradicts: float


_THRESHOLDS = {
    "en": _Thresholds(close=0.55, very_close=0.75, close_for_yes=0, supports=0.7, contradicts=0.9),
    "jp": _Thresholds(
        close=1.43, very_close=np.inf, close_for_yes=2.1, supports=0.6, contradicts=0.5
    ),
}


@dataclass(frozen=True)
class Reading:
    """A rule as the model reads it, where it stands, and how close it is to the statement."""

    text: str
    place: Hit
    closeness: float

    def cited(self, label: str) -> Clause:
        return Clause(self.place.id, self.text, self.place.citation, label)


def answer(
    contents: Contents,
    statement: str,
    among: np.ndarray,
    model: str | Path | None,
    llm: server.Server | None,
) -> Answer:
    """A wrong yes is the worst outcome, so one clause that contradicts outweighs any support."""
    if not (found := _readings(contents, statement, among)):
        return Answer()
    limits = _THRESHOLDS[language := language_of(statement)]
    least = max(limits.close, min(found[0].closeness - _NEAR_THE_BEST, limits.very_close))
    read = [each for each in found if llm or each.closeness >= least]
    texts, name = [each.text for each in read], str(model or MODELS[language])
    if not read:
        yes = no = np.zeros(1)
    elif is_saved(name):
        with server.using(llm):
            yes, no = judges.by_system(name, statement, texts).T
        no[1:] = 0  # its no may mean that a clause is about something else
    elif llm:
        yes, no = judges.by_server(llm, statement, texts).T
    else:
        yes, no = judges.by_nli(name, statement, [*map(in_plain_words, texts)]).T
    if read and not llm:
        yes = yes * [each.closeness >= limits.close_for_yes for each in read]
    supports, contradicts = (
        (yes > 0.5, no >= 0.5) if llm else (yes >= limits.supports, no >= limits.contradicts)
    )
    sides = [("N", contradicts), ("Y", supports)]
    clauses = [read[said.argmax()].cited(label) for label, said in sides if said.any()]
    first = clauses[0] if clauses else found[0].cited("")
    score = float(yes.max() * (1 - no.max() if contradicts.any() else 1))
    conflict = clauses[1] if clauses[1:] else None
    return Answer(first.label or None, score, first.id, first.text, first.citation, conflict)


def _readings(contents: Contents, statement: str, among: np.ndarray) -> list[Reading]:
    """The closest first."""
    scores = passage_scores(contents, statement, among, as_statement=True)
    found: dict[str, tuple[Hit, str]] = {}
    for row in np.argsort(-scores, kind="stable")[:_PASSAGES].tolist():
        if not np.isfinite(scores[row]):
            break
        document = contents.owner(row)
        if contents.passage(row)["order"] < 0:
            row = best_passage(contents, scores, document)
        place = hit(contents, Match(document, row, 0.0), statement)
        titles = contents.passage(row)["titles"]
        for text in _rules(contents, document, row):
            found.setdefault(text, (place, titles))
    if not found:
        return []
    model = vectors.in_language(contents.model or loading.EMBEDDING_MODEL, [statement])
    own, *others = vectors.of_questions(model, [statement, *found])
    word_score, cosines = _word_scorer(contents, statement), (np.array(others) @ own).tolist()
    every = (
        Reading(text, place, cosine + word_score(text, titles))
        for (text, (place, titles)), cosine in zip(found.items(), cosines, strict=True)
    )
    return sorted(every, key=lambda reading: -reading.closeness)[:_CLAUSES]


def _word_scorer(contents: Contents, statement: str) -> Callable[[str, str], float]:
    """From a rule and its titles, what its share of the statement's terms adds to their cosine.

    In Japanese, any two legal sentences have a high cosine and share their endings. So the words
    count for more: the rare ones most, and those in hiragana not at all.
    """
    if language_of(statement) != "jp":
        asked = set(terms(statement))
        return lambda rule, _: WORD_WEIGHT * len(asked & {*terms(rule)}) / max(len(asked), 1)
    content = terms(_HIRAGANA.sub(" ", statement)) or terms(statement)
    weights = {term: idf(contents, term) for term in content}
    whole = sum(weights.values()) or 1

    def weighted(rule: str, titles: str) -> float:
        shared = weights.keys() & terms(f"{rule} {titles}")
        return 2 * sum(weights[term] for term in shared) / whole

    return weighted


def _rules(contents: Contents, document: int, row: int) -> list[str]:
    start, end = contents.starts[document : document + 2]
    passages = [p for p in contents.passages_between(start, end) if p["order"] >= 0]
    lines, at = [[*filter(None, p["text"].split("\n"))] for p in passages], row - start
    before = [line for own in lines[max(0, at - _AROUND) : at] for line in own]
    near = before + [line for own in lines[at : at + _AROUND] for line in own]
    others = [line for number, own in enumerate(lines) if number != at for line in own]
    exceptions = exceptions_to(passages[at]["section"], others)
    titles, found = passages[at]["titles"].split(". "), []
    for number, line in enumerate(lines[at], len(before)):
        own = [sentence for sentence, items in exceptions if concerns(items, line)][:2]
        found += [
            " ".join([rule, *(sentence for sentence in own if sentence not in rule)])
            for rule in rules(near, number, number + 1)
            if terms(rule)[1:] and rule.strip(".") not in titles
        ]
    return found
