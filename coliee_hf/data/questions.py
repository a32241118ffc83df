"""The question XML of Tasks 3 and 4."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from coliee_hf.data.statute import quoted_articles
from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError


@dataclass(frozen=True)
class Question:
    """A statement, the text of its articles by id ("" if only named), and "Y", "N" or ""."""

    statement: str
    articles: dict[str, str]
    label: str


def read_questions(path: Path) -> dict[str, Question]:
    """The questions of one file, by id and in its order."""
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except DefusedXmlException:
        raise ColieeError(f"{path}: declares XML entities, which are not read.") from None
    except ElementTree.ParseError as error:
        raise ColieeError(f"{path}: not valid XML: {error}.") from None
    questions: dict[str, Question] = {}
    for number, pair in enumerate(root.findall(".//{*}pair"), 1):
        name = pair.get("id", "").strip()
        if len(name.split()) != 1:
            raise ColieeError(f"{path}: pair {number} needs an id, without spaces.")
        if name in questions:
            raise ColieeError(f"{path}: the id {name} occurs twice.")
        questions[name] = _question(pair, f"{path}: {name}")
    if not questions:
        raise ColieeError(f"{path}: no <pair> elements.")
    return questions


def _question(pair: Element, where: str) -> Question:
    label = pair.get("label", "").strip().upper()
    if label not in ("Y", "N", ""):
        raise ColieeError(f"{where} has the label {pair.get('label')!r}, not Y or N.")
    if len(pair.findall("{*}t2")) != 1:
        raise ColieeError(f"{where} needs one <t2>, the statement.")
    quoted = _text(pair, "t1")
    articles = {
        name: "\n".join(article.itertext()).strip()
        for article in pair.findall(".//{*}article")
        if (name := article.get("id", "").strip())
    } or quoted_articles(quoted)
    if quoted and not articles:
        raise ColieeError(f'{where} has a <t1> in which no line starts an article ("Article 9").')
    return Question(_text(pair, "t2"), articles, label)


def _text(pair: Element, tag: str) -> str:
    text = "\n".join("".join(element.itertext()) for element in pair.findall("{*}" + tag))
    return "\n".join(line.strip() for line in text.strip().splitlines())
