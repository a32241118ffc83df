"""A statute as plain text, in English or Japanese."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from coliee_hf.files import read_text
from coliee_hf.numerals import NUMBER, article_id
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Corpus, Document

_LEVELS = ("part", "chapter", "section", "subsection", "division"), "編章節款目"

_HEADING = re.compile(
    rf"(?P<level>(?i:{'|'.join(_LEVELS[0])}))\s+(?:[IVXLC]+|\d+)(?:-\d+)?"
    r"(?:\s+(?P<title>[^a-z\s].*)(?<![.;:,]))?"
)
_HEADING_JP = re.compile(
    rf"第{NUMBER}(?P<level>[{_LEVELS[1]}])(?:の{NUMBER})*(?:\s+(?P<title>.*))?"
)
_CAPTION = r"[(（](?P<caption>(?![a-z\d])(?:[^()（）]|[(（][^()（）]*[)）])+)[)）]"
CAPTION = re.compile(_CAPTION)
# What follows a head starts a sentence or a paragraph; a reference runs on in lower case.
_HEAD = re.compile(
    rf"(?:{_CAPTION}\s*)?(?:Article|ARTICLE)\s*(?P<id>\d{{1,12}}(?:[-‐‑–]\d{{1,12}})*)"
    r"(?:$|\s*(?=\(\d+\)\s*(?:$|[^a-z\s,.;]))|\s+(?=[A-Z\"“'‘\[]|\(Deleted\)))(?P<text>.*)"
)
_HEAD_JP = re.compile(
    rf"(?:{_CAPTION}\s*)?第(?P<id>{NUMBER}条(?:の{NUMBER})*)(?:$|\s+)(?P<text>.*)"
)
_DELETED = re.compile(r"[(\[]?(?:Deleted|削除)[)\]]?\.?", re.IGNORECASE)
_DELETED_RANGE = re.compile(
    rf"(?:Articles?\s+[\d-]+\s+(?:to|through|and)\s+(?:Article\s+)?[\d-]+"
    rf"|第{NUMBER}条\S*)\s+{_DELETED.pattern}"
)
_LIKE_A_HEAD = re.compile(r"\S{0,8}\s?(?i:article)\s*\d[\d-]*(?:[.:]\s|\s+[-–—]|\s\s)")


@dataclass
class Article:
    """An article as it is written. `place` is where it starts, such as "line 3"."""

    id: str
    place: str
    caption: str
    headings: tuple[str, ...]
    lines: list[str] = field(default_factory=list)

    @property
    def deleted(self) -> bool:
        return bool(self.lines and _DELETED.fullmatch(self.lines[0]))


def head(line: str) -> re.Match[str] | None:
    """The caption, id and first text of a line that starts an article."""
    return _HEAD.fullmatch(line) or _HEAD_JP.fullmatch(line)


def heading(line: str) -> re.Match[str] | None:
    """The level and title of a line that starts a part, a chapter or the like."""
    return _HEADING.fullmatch(line) or _HEADING_JP.fullmatch(line)


def read_code(path: Path) -> Corpus:
    """A statute's articles, less the deleted ones."""
    return as_corpus(articles(read_text(path)), path)


def as_corpus(found: list[Article], path: Path) -> Corpus:
    documents: dict[str, Document] = {}
    for article in found:
        where = f"{path}, {article.place}: Article {article.id}"
        if not article.lines:
            raise ColieeError(f"{where} has no text.")
        if article.deleted:
            continue
        for before, line in pairwise(article.lines):
            if before.endswith((".", ")")) and _LIKE_A_HEAD.match(line):
                raise ColieeError(
                    f'{where} runs on into {line[:20]!r}. Write a head as "Article 3-2  If ...".'
                )
        if article.id in documents:
            raise ColieeError(f"{where} occurs twice.")
        text = "\n".join(article.lines)
        documents[article.id] = Document(text, article.caption, article.headings)
    if not documents:
        raise ColieeError(f'{path}: no articles. Each starts a line, as in "Article 3-2  If ...".')
    return Corpus(documents)


def articles(text: str) -> list[Article]:
    """Each head with its lines. A caption holds until the next caption or heading."""
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    heads = [head(line) for _, line in lines]
    headings: dict[int, str] = {}
    caption, article, found = "", None, []
    for (number, line), start, following in zip(lines, heads, [*heads[1:], None], strict=False):
        if start:
            caption = start["caption"] or caption
            above = (*headings.values(),)
            article = Article(article_id(start["id"]), f"line {number}", caption, above)
            article.lines += filter(None, [start["text"]])
            found.append(article)
        elif match := heading(line):
            name = match["level"].lower()
            level = next(names.index(name) for names in _LEVELS if name in names)
            headings = {above: title for above, title in headings.items() if above < level}
            headings |= {level: match["title"]} if match["title"] else {}
            caption, article = "", None
        elif following and (match := CAPTION.fullmatch(line)):
            caption = match["caption"]
        elif _DELETED_RANGE.fullmatch(line):
            article = None
        elif article:
            article.lines.append(line)
    return found
