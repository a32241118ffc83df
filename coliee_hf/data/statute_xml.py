"""The Japanese Code as XML: the organisers' `civil.xml`, and the government's for its headings."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from coliee_hf.data.statute import CAPTION, Article, head, heading
from coliee_hf.files import read_text
from coliee_hf.numerals import article_id
from coliee_hf.portable.errors import ColieeError

Headings = dict[str, tuple[str, ...]]

_LEVELS = ("Part", "Chapter", "Section", "Subsection", "Division")


def read_xml(path: Path) -> Element:
    try:
        return ElementTree.fromstring(read_text(path).lstrip())
    except DefusedXmlException:
        raise ColieeError(f"{path}: declares XML entities, which are not read.") from None
    except ElementTree.ParseError as error:
        raise ColieeError(f"{path}: not valid XML: {error}.") from None


def lines_of(elements: Iterable[Element]) -> list[str]:
    """The lines of text within these elements, less the blank ones."""
    text = "\n".join("".join(element.itertext()) for element in elements)
    return [line.strip() for line in text.split("\n") if line.strip()]


def read_articles(path: Path, headings: Headings) -> list[Article]:
    """Each `<Article num>`. A caption holds until the next caption or heading."""
    found: list[Article] = []
    earlier: Article | None = None
    for number, element in enumerate(read_xml(path).iterfind(".//{*}Article"), 1):
        written, lines = element.get("num", ""), lines_of(element.iterfind("{*}text"))
        if ":" in written:  # a deleted range
            continue
        if not (name := article_id(written)):
            raise ColieeError(f'{path}: <Article> {number} needs a number, as in num="3-2".')
        if lines and (start := head(lines[0])):
            lines = [*filter(None, [start["text"]]), *lines[1:]]
        caption, above = "".join(lines_of(element.iterfind("{*}caption"))), headings.get(name, ())
        if match := CAPTION.fullmatch(caption):
            caption = match["caption"]
        if not caption and earlier and earlier.headings == above:
            caption = earlier.caption
        found.append(Article(name, f"<Article> {number}", caption, above, lines))
        earlier = earlier if found[-1].deleted else found[-1]
    return found


def read_headings(path: Path) -> Headings:
    """The titles above each article, from a law in the government's (e-Gov) XML."""

    def below(element: Element, above: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
        for child in element:
            if child.tag == "Article":
                yield re.sub("_", "-", child.get("Num", "")), above
            elif child.tag in _LEVELS and len(above) < len(_LEVELS):
                title = "".join(lines_of(child.iterfind(f"{child.tag}Title")))
                match = heading(title)
                yield from below(child, (*above, (match and match["title"]) or title))

    main = read_xml(path).find(".//MainProvision")
    return {} if main is None else dict(below(main, ()))
