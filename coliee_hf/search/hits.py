"""What a search and a question give back."""

import re
from dataclasses import dataclass

from coliee_hf.words import KANJI, UNSPACED, terms, terms_of

_WORD = re.compile(rf"[ぁ-ゟ]+|[ァ-ヿ]+|[{KANJI}]+|[^\W{UNSPACED}]+")
_GRAMMAR = re.compile(r"[ぁ-ゟ]+")


@dataclass(frozen=True)
class Hit:
    """A passage that matches, and the document `id` that it is from.

    Attributes:
        citation: Such as "lease.pdf, p. 4, clause 7.2".
        file, page, section: Its parts, where the document has them.
        matched: The passage's words that match the query's, as it spells them.
    """

    id: str
    score: float
    passage: str
    citation: str = ""
    file: str | None = None
    page: int | None = None
    section: str | None = None
    matched: tuple[str, ...] = ()


@dataclass(frozen=True)
class Clause:
    """A clause that supports a statement (`label` "Y") or contradicts it ("N")."""

    id: str
    text: str
    citation: str
    label: str


@dataclass(frozen=True)
class Answer:
    """`label` is "Y" for supported, "N" for contradicted, and None for not stated.

    Attributes:
        score: The model's probability that the statement is supported.
        id, clause, citation: What the answer rests on; for None, the closest clause, if any is.
        conflict: Another clause, which says the opposite.
    """

    label: str | None = None
    score: float | None = None
    id: str | None = None
    clause: str | None = None
    citation: str | None = None
    conflict: Clause | None = None


def matched(query: str, passage: str) -> tuple[str, ...]:
    """A Japanese word matches if the query has most of its characters and their pairs.

    >>> matched("who rents?", "The Rent is paid by the tenant, who rents it.")
    ('Rent', 'rents')
    """
    asked = set(terms(query))
    words = (w for w in dict.fromkeys(_WORD.findall(passage)) if not _GRAMMAR.fullmatch(w))
    return tuple(w for w in words if 2 * sum(t in asked for t in terms_of(w)) > len(terms_of(w)))
