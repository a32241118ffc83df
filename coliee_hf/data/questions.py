"""The question XML of Tasks 3 and 4."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element

from coliee_hf.data.quotations import QuotationReader
from coliee_hf.data.statute_xml import lines_of, read_xml
from coliee_hf.numerals import article_id
from coliee_hf.portable.errors import ColieeError

Field = Literal["statement", "articles", "label"]

_LABELS = {"Y": "Y", "YES": "Y", "N": "N", "NO": "N", "": ""}


@dataclass(frozen=True)
class Question:
    """One `<pair>`.

    Attributes:
        label: "Y", "N" or "".
        articles: The text of each article by id, which is "" if it is only named.
        quotation: The text of `<t1>`, until `resolved` has made articles of it.
        faults: Why a field could not be read. A run that does not need the field goes on.
        slips: How each typing slip was read.
    """

    statement: str
    label: str
    articles: dict[str, str]
    quotation: str = ""
    faults: dict[Field, str] = field(default_factory=dict)
    slips: tuple[str, ...] = ()

    def resolved(self, reader: QuotationReader, where: str) -> Question:
        """The question with the articles that its `<t1>` quotes."""
        if self.articles or not self.quotation:
            return self
        try:
            read = reader.read(self.quotation)
        except ColieeError as error:
            fault = f'{where}: in its <t1>, {error}. Start each article\'s line with "Article 9".'
            return replace(self, faults=self.faults | {"articles": fault})
        articles = {name: "\n".join(lines) for name, lines in read.lines.items()}
        return replace(self, articles=articles, slips=self.slips + tuple(read.slips))


def read_questions(path: Path) -> dict[str, Question]:
    """The questions of one file, by id and in its order."""
    questions: dict[str, Question] = {}
    for number, pair in enumerate(read_xml(path).findall(".//{*}pair"), 1):
        name = pair.get("id", "").strip()
        if len(name.split()) != 1:
            raise ColieeError(f"{path}: pair {number} needs an id, without spaces.")
        question = _question(pair, f"{path}: {name}")
        if questions.setdefault(name, question) != question:
            twice = f"{path}: the id {name} occurs twice."
            questions[name] = replace(question, faults={"statement": twice})
    if not questions:
        raise ColieeError(f"{path}: no <pair> elements.")
    return questions


def read_label(written: str) -> str | None:
    """Y, N, or "" for a label that is left out. None if it is something else."""
    return _LABELS.get(unicodedata.normalize("NFKC", written).strip().upper())


def _question(pair: Element, where: str) -> Question:
    faults: dict[Field, str] = {}
    if (label := read_label(pair.get("label", ""))) is None:
        faults["label"] = f"{where} has the label {pair.get('label')!r}, not Y or N."
    if len(pair.findall("{*}t2")) != 1:
        faults["statement"] = f"{where} needs one <t2>, the statement."
    articles, slips = {}, []
    for article in pair.findall(".//{*}article"):
        text = "\n".join(lines_of([article]))
        written = article.get("id", "").strip()
        for number in filter(None, re.split(r"\s*[,，、;\n]\s*", written or text)):
            if not (name := article_id(re.sub(r"[(（].*|第\w{1,3}[項号]", "", number))):
                faults["articles"] = f"{where} names the article {number[:20]!r}, with no number."
            articles[name] = text if written else ""
            slips += [f"read {number!r} as Article {name}"] * (name != number)
    statement, quotation = ("\n".join(lines_of(pair.findall(t))) for t in ("{*}t2", "{*}t1"))
    return Question(statement, label or "", articles, quotation, faults, tuple(slips))
