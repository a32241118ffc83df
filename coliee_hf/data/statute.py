"""A statute as plain text, in English or Japanese."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from coliee_hf.numerals import NUMBER, article_id
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.split import Corpus, Document

_LEVELS = ("part", "chapter", "section", "subsection", "division"), "編章節款目"

_SECTION_LEVEL, _CAPTION_LEVEL = 2, 5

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
# Other laws number and punctuate their heads in more ways. These count only after a full stop.
_OTHER_HEAD = re.compile(
    r"(?i:article|art\.) ?"
    r"(?P<id>\d{1,6}(?:[-.]\d{1,6})*(?: ?(?:bis|ter|quater|quinquies)|[A-Za-z])?|[IVXLC]{1,8})"
    r"(?:[.:]?$|(?:[.:]|\s+[-–—])?\s+(?![a-z]|\(\w+\)[ ,][a-z]))(?P<text>.*)(?P<caption>)"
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
        return bool(len(self.lines) == 1 and _DELETED.fullmatch(self.lines[0]))


def head(line: str) -> re.Match[str] | None:
    """The caption, id and first text of a line that starts an article."""
    return _HEAD.fullmatch(line) or _HEAD_JP.fullmatch(line)


def heading(line: str) -> re.Match[str] | None:
    """The level and title of a line that starts a part, a chapter or the like."""
    return _HEADING.fullmatch(line) or _HEADING_JP.fullmatch(line)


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
    return _Reader(text).articles


def as_documents(text: str, path: Path) -> Corpus | None:
    """Any statute's articles, and what lies outside them, so that no word is lost.

    None if the text is not made of articles, as a judgment that cites one is not.
    """
    read = _Reader(text)
    if len(read.articles) < (2 if read.others else 1):
        return None
    try:
        documents = dict(as_corpus(read.articles, path))
    except ColieeError as error:
        log.warning("%s It is read as one document.", error)
        return None
    return Corpus(documents | {name: "\n".join(lines) for name, lines in read.others.items()})


class _Reader:
    """`others` has the lines that no article holds, by the heading that they stand under."""

    def __init__(self, text: str) -> None:
        self.articles: list[Article] = []
        self.others: dict[str, list[str]] = {}
        self._headings: dict[int, str] = {}
        self._caption, self._outside = "", "preamble"
        self._unused: dict[int, str] = {}  # headings and captions that no article has come under
        self._article: Article | None = None
        lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        texts = [line for _, line in lines]
        heads = [*map(_head_after, ["", *texts], texts, strict=False), None, None]
        titled = False
        for at, (number, line) in enumerate(lines):
            following = [*texts[at + 1 : at + 3], "", ""]
            leads = [bool(heads[at + n] or _is_label(following[n - 1])) for n in (1, 2)]
            if titled:
                titled = False
            elif start := heads[at]:
                self._start(start, number)
            elif (match := heading(line)) and (
                leads[0] or not self._is_inside(match, following[0], leads[1])
            ):
                titled = (
                    not match["title"] and not leads[0] and leads[1] and _is_title(following[0])
                )
                self._enter(match, following[0] if titled else match["title"], line)
            elif heads[at + 1] and (match := CAPTION.fullmatch(line)):
                self._leave(_CAPTION_LEVEL)
                self._caption = self._unused[_CAPTION_LEVEL] = match["caption"]
            elif _DELETED_RANGE.fullmatch(line):
                self._article = None
            elif self._article:
                self._article.lines.append(line)
            else:
                self.others.setdefault(self._outside, []).append(line)
        self._leave(0)

    def _is_inside(self, match: re.Match[str], following: str, then_a_head: bool) -> bool:
        """Bylaws and treaties divide an article into sections."""
        has_title_below = not match["title"] and then_a_head and _is_title(following)
        return bool(self._article) and _level(match) >= _SECTION_LEVEL and not has_title_below

    def _start(self, start: re.Match[str], number: int) -> None:
        if start["caption"]:
            self._leave(_CAPTION_LEVEL)
        self._caption, written = start["caption"] or self._caption, start["id"].replace(" ", "")
        name = written if re.search(r"[A-Za-z.]", written) else article_id(written)
        self._article = Article(name, f"line {number}", self._caption, (*self._headings.values(),))
        self._article.lines += filter(None, [start["text"]])
        self.articles.append(self._article)
        if not self._article.deleted:
            self._unused.clear()

    def _enter(self, match: re.Match[str], title: str | None, line: str) -> None:
        self._leave(level := _level(match))
        self._headings = {above: name for above, name in self._headings.items() if above < level}
        if title:
            self._headings[level] = self._unused[level] = title
        self._caption, self._article, self._outside = "", None, line

    def _leave(self, level: int) -> None:
        for below in [below for below in self._unused if below >= level]:
            self.others.setdefault(self._outside, []).insert(0, self._unused.pop(below))


def _head_after(before: str, line: str) -> re.Match[str] | None:
    ended = before.endswith((".", "。", ")", "”", '"')) or not before or _is_title(before)
    return head(line) or (_OTHER_HEAD.fullmatch(line) if ended else None)


def _is_label(line: str) -> bool:
    return bool(heading(line) or CAPTION.fullmatch(line) or _DELETED_RANGE.fullmatch(line))


def _is_title(line: str) -> bool:
    """A short line that is no sentence, nor the start of one."""
    return 0 < len(line) < 100 and not re.search(
        r"[.。,;:]$|\b(?:of|in|to|under|by|with|and|or)$", line
    )


def _level(match: re.Match[str]) -> int:
    name = match["level"].lower()
    return next(names.index(name) for names in _LEVELS if name in names)
