"""Word files, through python-docx, with the numbers that Word writes before paragraphs."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree

from coliee_hf.data.formats.numbering import written
from coliee_hf.files import read_package

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_SIGNS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_PARAGRAPH, _TEXT = qn("w:p"), qn("w:t")
# Text that tracked changes have removed, and the second copy of a text box.
_HIDDEN = "//w:del[w:r] | //w:moveFrom[w:r] | //w:pPr/w:tabs | //*[local-name() = 'Fallback']"


@cache
def _compiled(path: str) -> Any:
    return etree.XPath(path, namespaces={"w": nsmap["w"]})


def _first(path: str, *elements: Any) -> Any:
    return next((found for element in elements for found in _compiled(path)(element)), None)


def text_of(path: Path) -> str:
    """The body, with its tables and with tracked changes accepted, and then the notes."""
    document = docx.Document(read_package(path))
    parts = {
        link.reltype.rsplit("/", 1)[-1]: link.target_part
        for link in document.part.rels.values()
        if not link.is_external
    }
    styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
    numbers = _Numbers(parse_xml(parts["numbering"].blob) if "numbering" in parts else [])
    notes = [parse_xml(parts[name].blob) for name in ("footnotes", "endnotes") if name in parts]
    lines = []
    for root in (document.element, *notes):
        for hidden in _compiled(_HIDDEN)(root):
            hidden.getparent().remove(hidden)
        lines += [_line(paragraph, styles, numbers) for paragraph in root.iter(_PARAGRAPH)]
    return "\n\n".join(filter(None, lines))


def _line(paragraph: Any, styles: dict[str, Any], numbers: _Numbers) -> str:
    text = "".join(
        _SIGNS.get(each.tag) or each.text or ""
        for each in paragraph.iter(_TEXT, *_SIGNS)
        if next(each.iterancestors(_PARAGRAPH)) is paragraph
    ).strip()
    if not text and _first("w:pPr/w:rPr/w:del", paragraph) is not None:
        return ""
    chain = [*_inherited(_first("w:pPr/w:pStyle/@w:val", paragraph), styles)]
    own = [paragraph, *chain]
    number = numbers.next(
        _first("w:pPr/w:numPr/w:numId/@w:val", *own), _first("w:pPr/w:numPr/w:ilvl/@w:val", *own)
    )
    heading = re.fullmatch(r"(?i)heading ([1-6])", _first("w:name/@w:val", *chain) or "")
    marks = "#" * int(heading[1]) if heading else ""
    return text and " ".join(filter(None, [marks, number, text]))


def _inherited(name: str | None, styles: dict[str, Any]) -> Iterator[Any]:
    seen: set[str] = set()
    while name in styles and name not in seen:
        seen.add(name)
        yield styles[name]
        name = _first("w:basedOn/@w:val", styles[name])


class _Numbers:
    """Counts each list's items. Lists of one definition go on from each other, unless restarted."""

    def __init__(self, definitions: Any) -> None:
        self._lists = {each.get(qn("w:numId")): each for each in definitions}
        self._definitions = {each.get(qn("w:abstractNumId")): each for each in definitions}
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def next(self, name: str | None, level: str | None) -> str:
        if name is None or name not in self._lists:
            return ""
        own, depth = self._lists[name], int(level or 0)
        key = _first("w:abstractNumId/@w:val", own)
        sources = [own, self._definitions.get(key, own)]

        def setting(at: int, what: str) -> Any:
            return _first(f".//w:lvl[@w:ilvl = {at}]/w:{what}/@w:val", *sources)

        counts = {at: n for at, n in self._counts.get(key, {}).items() if at <= depth}
        counts = {
            at: int(setting(at, "start") or 1) - (at == depth) for at in range(depth + 1)
        } | counts
        restart = _first(f"w:lvlOverride[@w:ilvl = {depth}]/w:startOverride/@w:val", own)
        is_restarted = restart is not None and (name, depth) not in self._started
        counts[depth] = int(restart) if is_restarted else counts[depth] + 1
        self._started.add((name, depth))
        self._counts[key] = counts
        if setting(depth, "numFmt") == "bullet":
            return "•"
        is_legal = _first(f".//w:lvl[@w:ilvl = {depth}]/w:isLgl", *sources) is not None

        def number(slot: re.Match[str]) -> str:
            at = int(slot[1]) - 1
            return written(
                counts.get(at, 1), "1" if is_legal else _STYLES.get(setting(at, "numFmt"), "1")
            )

        return re.sub(r"%([1-9])", number, setting(depth, "lvlText") or "")
