"""Task 4: signs in the wording that a statement departs from its article."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from coliee_hf.portable.language import language_of
from coliee_hf.scorers.base import PoolScorer, TextScorer
from coliee_hf.split import Corpus, Split
from coliee_hf.text import Analysis, clauses


@dataclass(frozen=True)
class _Grammar:
    """What the features look for in one language."""

    words: Callable[[str], set[str]]
    negation: re.Pattern[str]
    condition: re.Pattern[str]
    sweeping: re.Pattern[str]
    narrowing: re.Pattern[str]
    proviso: str


_GRAMMARS = {
    "en": _Grammar(
        lambda text: {word[:6] for word in re.findall(r"\w{3,}", text.lower())},
        re.compile(r"\b(?:not|no|cannot|never|neither|nor|none)\b|n['’]t\b|ない|ず", re.I),
        re.compile(r"\b(?:even )?(?:if|when|unless|in cases? where)\b[^,]*,?", re.I),
        re.compile(r"\b(?:even|regardless|irrespective|always|whether or not|any case)\b", re.I),
        re.compile(r"\b(?:only|unless|limited to|except)\b", re.I),
        "provided, however",
    ),
    # The main verb comes last. "Must" (なければならない) and "does not preclude" (妨げない) affirm.
    "jp": _Grammar(
        lambda text: set(re.findall(r"(?=(\w\w))", text)),
        re.compile(
            r"(?<!なければなら)(?<!妨げ)(?<!妨げられ)な(?:い|かっ|く|ければ(?!なら))|(?<!必)ず|無効"
        ),
        re.compile(r"^.*[、，。](?=.)"),
        re.compile(
            r"ても[、，]|でも[、，]|ときでも|場合でも|であっても|かかわらず|問わず|常に|当然に"
        ),
        re.compile(r"のみ|限り|限る|限ら|なければ[、，]|除き"),
        "ただし",
    ),
}


class Wording(TextScorer, PoolScorer):
    """Features of a statement and the clause that shares most words with it, in either language.

    They are: whether their main clauses agree in negation; whether their conditions do; the
    first again, weighted by the share of the statement's words that the clause has; that share;
    whether the statement negates, sweeps ("even if") or narrows ("only"); and whether it sweeps
    where the clause has a proviso.
    """

    kind: Literal["wording"] = "wording"

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        for query in queries:
            rows = [_compare(split.queries[query], a.text, self.analysis) for a in pool.values()]
            yield np.array(rows, float)


def _grammar(statement: str, analysis: Analysis) -> _Grammar:
    return _GRAMMARS[language_of(statement) if analysis > 1 else "en"]


def closest_clause(statement: str, article: str, analysis: Analysis = 2) -> str:
    """The clause of an article that shares most words with a statement, for its length."""
    words = _grammar(statement, analysis).words
    asked = words(statement)
    return max(
        clauses(article, analysis) or [""],
        key=lambda text: len(asked & words(text)) / (len(text) + 200) ** 0.3,
    )


def _polarity(text: str, grammar: _Grammar) -> tuple[int, int]:
    """The sign of the main clause and of the conditions: -1 if negated."""
    main = len(grammar.negation.findall(grammar.condition.sub(" ", text)))
    return (-1) ** main, (-1) ** (len(grammar.negation.findall(text)) - main)


def _compare(statement: str, article: str, analysis: Analysis) -> list[float]:
    grammar, clause = _grammar(statement, analysis), closest_clause(statement, article, analysis)
    rule, _, proviso = clause.partition(grammar.proviso)
    main, condition = _polarity(statement, grammar)
    its_main, its_condition = _polarity(rule, grammar)
    words = grammar.words(statement)
    shared = len(words & grammar.words(clause)) / max(len(words), 1)
    sweeps, narrows = (bool(cue.search(statement)) for cue in (grammar.sweeping, grammar.narrowing))
    agrees = main * its_main
    return [
        agrees,
        condition * its_condition,
        agrees * shared,
        shared,
        main,
        sweeps,
        narrows,
        sweeps and bool(proviso),
    ]
