"""Statute text in English or Japanese: the Civil Code, and the articles quoted with a question."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Corpus, Document

_DIGITS = "〇一二三四五六七八九"
_UNITS = {"十": 10, "百": 100, "千": 1000}
_NUMBER = rf"[\d{_DIGITS}十百千]{{1,12}}"
_LEVELS = ("part", "chapter", "section", "subsection", "division"), "編章節款目"

_HEADING = re.compile(
    rf"(?P<level>(?i:{'|'.join(_LEVELS[0])}))\s+(?:[IVXLC]+|\d+)(?:-\d+)?"
    r"(?:\s+(?P<title>[^a-z\s].*)(?<![.;:,]))?"
)
_HEADING_JP = re.compile(
    rf"第{_NUMBER}(?P<level>[{_LEVELS[1]}])(?:の{_NUMBER})*(?:\s+(?P<title>.*))?"
)
_CAPTION = r"[(（](?P<caption>(?![a-z\d])(?:[^()（）]|[(（][^()（）]*[)）])+)[)）]"
_CAPTION_LINE = re.compile(_CAPTION)
# What follows a head starts a sentence or a paragraph; a reference runs on in lower case.
_HEAD = re.compile(
    rf"(?:{_CAPTION}\s*)?(?:Article|ARTICLE)\s*(?P<id>\d{{1,12}}(?:[-‐‑–]\d{{1,12}})*)"
    r"(?:$|\s*(?=\(\d+\)\s*(?:$|[^a-z\s,.;]))|\s+(?=[A-Z\"“'‘\[]|\(Deleted\)))(?P<text>.*)"
)
_HEAD_JP = re.compile(
    rf"(?:{_CAPTION}\s*)?第(?P<id>{_NUMBER}条(?:の{_NUMBER})*)(?:$|\s+)(?P<text>.*)"
)
_DELETED = re.compile(r"[(\[]?(?:Deleted|削除)[)\]]?\.?", re.IGNORECASE)
_DELETED_RANGE = re.compile(
    rf"(?:Articles?\s+[\d-]+\s+(?:to|through|and)\s+(?:Article\s+)?[\d-]+"
    rf"|第{_NUMBER}条\S*)\s+{_DELETED.pattern}"
)
_LIKE_A_HEAD = re.compile(r"\S{0,8}\s?(?i:article)\s*\d[\d-]*(?:[.:]\s|\s+[-–—]|\s\s)")
_KANA = re.compile("[ぁ-ヿ]")


@dataclass
class _Article:
    id: str
    line: int
    caption: str
    headings: tuple[str, ...]
    lines: list[str] = field(default_factory=list)


def is_japanese(text: str) -> bool:
    return len(_KANA.findall(text[:5000])) > len(text[:5000]) / 50


def count_heads(text: str) -> int:
    """How many articles start in a text, deleted ones included."""
    return len(_articles(text))


def read_code(path: Path) -> Corpus:
    """A statute's articles, less the deleted ones."""
    documents: dict[str, Document] = {}
    for article in _articles(read_text(path)):
        where = f"{path}, line {article.line}: Article {article.id}"
        if not article.lines:
            raise ColieeError(f"{where} has no text.")
        if _DELETED.fullmatch(article.lines[0]):
            continue
        for before, line in pairwise(article.lines):
            if before.endswith((".", ")")) and _LIKE_A_HEAD.match(line):
                raise ColieeError(
                    f'{where} runs on into {line[:20]!r}. Write a head as "Article 3-2  If ...".'
                )
        if article.id in documents:
            raise ColieeError(f"{where} occurs twice.")
        documents[article.id] = Document(
            "\n".join(article.lines), article.caption, article.headings
        )
    if not documents:
        raise ColieeError(f'{path}: no articles. Each starts a line, as in "Article 3-2  If ...".')
    return Corpus(documents)


def quoted_articles(text: str) -> dict[str, str]:
    """The text of each article in a question's `<t1>`.

    >>> quoted_articles("(Sales)\\nArticle 9(1) As in\\nArticle 4 above.\\n第三条の二　売買")
    {'9': '(1) As in\\nArticle 4 above.', '3-2': '売買'}
    """
    lines: dict[str, list[str]] = {}
    for article in _articles(text):
        known = lines.setdefault(article.id, [])
        known += [line for line in article.lines if line not in known]
    return {name: "\n".join(found) for name, found in lines.items()}


def _articles(text: str) -> list[_Article]:
    """Each head with its lines. A caption holds until the next caption or heading."""
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    heads = [_HEAD.fullmatch(line) or _HEAD_JP.fullmatch(line) for _, line in lines]
    headings: dict[int, str] = {}
    caption, article, articles = "", None, []
    for (number, line), head, following in zip(lines, heads, [*heads[1:], None], strict=False):
        if head:
            caption = head["caption"] or caption
            article = _Article(_article_id(head["id"]), number, caption, (*headings.values(),))
            article.lines += filter(None, [head["text"]])
            articles.append(article)
        elif heading := _HEADING.fullmatch(line) or _HEADING_JP.fullmatch(line):
            name = heading["level"].lower()
            level = next(names.index(name) for names in _LEVELS if name in names)
            headings = {above: title for above, title in headings.items() if above < level}
            headings |= {level: heading["title"]} if heading["title"] else {}
            caption, article = "", None
        elif following and (match := _CAPTION_LINE.fullmatch(line)):
            caption = match["caption"]
        elif _DELETED_RANGE.fullmatch(line):
            article = None
        elif article:
            article.lines.append(line)
    return articles


def _article_id(written: str) -> str:
    return "-".join(str(_number(part)) for part in re.findall(_NUMBER, written))


def _number(numeral: str) -> int:
    """The value of 398, ３９８, 三九八 or 三百九十八."""
    total, pending = 0, 0
    for sign in numeral:
        if sign in _UNITS:
            total, pending = total + (pending or 1) * _UNITS[sign], 0
        else:
            pending = pending * 10 + int(unicodedata.numeric(sign))
    return total + pending
