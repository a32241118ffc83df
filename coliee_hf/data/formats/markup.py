"""HTML through lxml, and Markdown as the HTML that markdown-it makes of it."""

import re
from pathlib import Path
from typing import Any

from lxml import etree, html
from markdown_it import MarkdownIt

from coliee_hf.data.formats.numbering import written
from coliee_hf.files import read_text

_BLOCKS = (
    "address article aside blockquote body caption dd details div dl dt figure footer header "
    "h1 h2 h3 h4 h5 h6 hr li main ol p pre section summary table tr ul"
)
_NOT_TEXT = (
    "//head | //script | //style | //template | //nav | //*[@role = 'navigation'] | //a[. = '¶']"
)
_BREAK, _LINE = "\u2029", "\u2028"


def text_of(path: Path) -> str:
    source = read_text(path)
    if path.suffix.lower() in (".md", ".markdown"):
        # A line such as "7.2 ..." is a clause of its own, and <Name> is a blank to fill in.
        options = {"breaks": True, "html": False}
        source = MarkdownIt("commonmark", options).enable("table").render(source)
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    if (root := etree.fromstring(source.encode(errors="replace"), parser)) is None:
        return ""
    for element in root.xpath(_NOT_TEXT):
        element.drop_tree()
    text = " ".join(re.split(r"[ \t\n\f]+", "".join(_pieces(root))))
    # A number or a heading's mark belongs to the block that follows it.
    text = re.sub(f"\0[ {_BREAK}]*", " ", text)
    blocks = (re.sub(f" ?{_LINE} ?", "\n", block).strip() for block in text.split(_BREAK))
    return "\n\n".join(filter(None, blocks))


def _pieces(root: Any) -> list[str]:
    blocks, pieces, counts = set(_BLOCKS.split()), [], {}  # type: ignore[var-annotated]
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, is_start = element.tag, event == "start"
        pieces.append(_BREAK if tag in blocks else " " if tag in ("td", "th") else "")
        if is_start and tag == "br":
            pieces.append(_LINE)
        elif is_start and re.fullmatch("h[1-6]", tag) and element.text_content().strip():
            pieces.append("#" * int(tag[1]) + "\0")
        elif is_start and tag == "li" and (owner := element.getparent()).tag == "ol":
            stated = element.get("value") or (owner not in counts and owner.get("start")) or ""
            counts[owner] = int(stated) if stated.isdecimal() else counts.get(owner, 0) + 1
            number = written(counts[owner], style := owner.get("type", "1"))
            pieces.append(f"{number}.\0" if style == "1" else f"({number})\0")
        text = (element.text if is_start else element.tail) or ""
        inside = element if is_start else element.getparent()
        if "\n" in text and inside is not None and inside.xpath("ancestor-or-self::pre"):
            text = text.replace("\n", _LINE)
        pieces.append(text)
    return pieces
