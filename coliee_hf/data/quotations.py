"""The articles that a question quotes in its `<t1>`, whose heads were typed by hand.

A head with a slip is told from a reference by where it stands, and by whether the Code has the
words that follow it under that number.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from coliee_hf.data.statute import CAPTION, head, heading
from coliee_hf.numerals import NUMBER, article_id
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Corpus
from coliee_hf.text import letters

_DIGITS = r"(?=[OlI]?\d)(?:\d|[OlI](?![A-Za-z])|[OlI](?=\d)){1,4}"  # with O for 0, and l for 1
_KANJI = NUMBER.replace("〇", "〇ニー")
_CANDIDATE = re.compile(
    rf"(?:(?P<word>(?i:art[a-z]{{0,6}}|\b[a-z]{{5,8}}(?! article)|\ba ?r ?t ?i ?c ?l ?e)|§)"
    rf"[ .:,_-]{{0,3}}(?i:article |no\. ?)?"
    rf"(?P<en>{_DIGITS}(?:(?: ?[-‐‑–—−ー_] ?|\.(?=\d)){_DIGITS}){{0,2}})"
    rf"|(?:民法 ?)?(?P<jp>(?:[第弟]{{0,2}} ?{_KANJI} ?[条條]+|第{_KANJI}(?= |$|の{_KANJI}))"
    rf"(?: ?[のノ之‐−-] ?{_KANJI}){{0,2}}))"
    r"|^(?P<bare>\d{1,4}(?:-\d{1,2})?)"
)
_LOOKALIKES = str.maketrans("OlIニー", "011二一")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\xad]")
_AFTER_HEAD = re.compile(r"^[\s.:：．,、;)\]】\-–—]*")
_STARTS_TEXT = re.compile(r"[ .:\-–—]*(?:$|\(\d+\) ?(?:$|[^a-z\s,.;])|[A-Z\"“'‘\[])")
_REFERENCE = re.compile(
    r"(?: ?\(\w{1,4}\))*(?:,? (?:paragraphs?|items?|appl(?:y|ies)|shall|does|do|is|are|of|and|or|"
    r"through|to)\b|,)|の規定|の場合|に規定|において|から|及び|又は|若しくは|並びに|ただし書|本文|各号|、|第?\w{1,2}[項号]"
)
_ENDS_SENTENCE = re.compile(r"[.。)\]」][\"”’]?\s*$")
_GRAM, _SHORTEST, _SAME, _OTHER = 6, 20, 0.8, 0.95


@dataclass
class Quotation:
    """The lines of each article, and how each slip was read."""

    lines: dict[str, list[str]] = field(default_factory=dict)
    slips: list[str] = field(default_factory=list)


class QuotationReader:
    """Reads `<t1>` against one Code.

    >>> reader = QuotationReader(Corpus({"2": "A warden may close the pier."}))
    >>> reader.read("Article 9(1) As in\\nArticle 4 above.\\nartcle 2. A warden may").lines
    {'9': ['(1) As in', 'Article 4 above.'], '2': ['A warden may']}
    """

    def __init__(self, code: Corpus) -> None:
        self.code = code

    def read(self, text: str) -> Quotation:
        """Raises where a slip could mean several things."""
        lines = [line for raw in text.split("\n") if (line := _INVISIBLE.sub("", raw).strip())]
        found, current, source, before = Quotation(), "", "", ""
        repeated: list[str] = []  # what an earlier head of the same article has given
        lines.reverse()
        while lines:
            line = lines.pop()
            following = lines[-1] if lines else ""
            if CAPTION.fullmatch(line) or (heading(line) and "。" not in line):
                before = ""
                continue
            if start := self._head(line, following, before, source):
                name, rest, slip = start
                current = source = name
                repeated = [*found.lines.setdefault(current, [])]
                found.slips += [f"read {slip!r} as Article {current}"] * bool(slip)
                before, line = line, rest
            line, *glued = self._unglued(line, following, source)
            if glued:
                found.slips.append(f"read {glued[0][:24]!r} as the start of a line")
                lines += glued
            if not line or (start and CAPTION.fullmatch(line)):
                continue
            if other := self._source(line, source):
                current = self._moved(
                    found, current, other, bool(start) or not found.lines.get(current)
                )
                source = other
            if not current:
                if (
                    self._head(following, lines[-2] if lines[1:] else "", "", "")
                    and len(line) < 150
                ):
                    continue  # a caption that lacks a bracket
                raise ColieeError(f"no line starts an article, or {line[:40]!r} is of none")
            if line not in repeated:
                found.lines[current].append(line)
            before = "" if glued else line
        return found

    def _moved(self, found: Quotation, current: str, other: str, just_begun: bool) -> str:
        """The article that a line belongs to, when the Code has it under another number."""
        if current and just_begun:
            if current in self.code or found.lines[current]:
                found.slips.append(f"kept Article {current}, though its text is the Code's {other}")
                return current
            del found.lines[current]
            found.slips.append(f"read Article {current}, which the Code lacks, as {other}")
        else:
            found.slips.append(f"read the text of Article {other}, which has no head, as that")
        found.lines.setdefault(other, [])
        return other

    def _head(
        self, line: str, following: str, before: str, source: str
    ) -> tuple[str, str, str] | None:
        """The id, the rest of the line and any slip. It could continue `before`."""
        if match := head(line):
            return article_id(match["id"]), match["text"], ""
        plain = _narrow(line)
        caption = CAPTION.match(plain)
        start = caption.end() if caption else 0
        match = next(_candidates(plain, start), None)
        if not match or (self._share(line, source) == 1 and plain[match.end() :].strip()):
            return None
        name, after = _number(match), plain[match.end() :]
        rest = _AFTER_HEAD.sub("", line[match.end() :])
        quotes = self._share(_after_caption(rest)[:80] or following[:80], name) >= _SAME
        spaced = bool(match["jp"]) and after[:1] in ("", " ")  # a Japanese sentence has no spaces
        if re.search(r"[^\W\d_]", plain[start : match.start()]):  # words stand before it
            is_head = quotes and not re.search("[.。;:]", plain[: match.start()])
        elif match["bare"] or _REFERENCE.match(after):
            is_head = quotes
        elif before and not caption and not _ENDS_SENTENCE.search(_narrow(before)):
            is_head = quotes or spaced
        elif quotes or caption or not before or spaced or _STARTS_TEXT.match(after):
            is_head = True
        else:
            raise ColieeError(f"{line[:40]!r} could start Article {name}, or refer to it")
        return (name, rest, line[start : match.end() + 8].strip()) if is_head else None

    def _unglued(self, line: str, following: str, source: str) -> list[str]:
        """A line, in two if the next article's caption or head follows its last sentence."""
        if source in self.code and line in self.code[source].text:
            return [line]
        for end in re.finditer(r"(?<!\b[Aa]rt)[.。]\s*(?=\S)|(?=（[^（）]+）第)", line):
            if not end.end():
                continue
            rest = line[end.end() :]
            if not (words := _after_caption(rest)):
                is_head = bool(self._head(following, "", "", source))
            elif (match := next(_candidates(_narrow(words), 0), None)) and not match.start():
                quoted = (words[match.end() :] or following)[:80]
                is_head = bool(head(words)) or self._share(quoted, _number(match)) >= _SAME
            else:
                is_head = False
            if is_head:
                return [line[: end.end()].strip(), rest]
        return [line]

    def _source(self, line: str, source: str) -> str:
        """The one other article that a line is from, if it is not from the present one."""
        if len(_letters(line)) < _SHORTEST or self._share(line, source) >= _OTHER:
            return ""
        grams = _grams(line)
        like = [n for n, own in self._all_grams.items() if grams <= own]
        if len(like) > 1:
            raise ColieeError(f"{line[:40]!r} could be of Article {' or '.join(like[:3])}")
        return "".join(like)

    def _share(self, text: str, name: str) -> float:
        """How much of a text an article of the Code has."""
        if name not in self.code or not text:
            return 0.0
        if len(_letters(text)) >= _GRAM and text in self.code[name].text:
            return 1.0
        grams = _grams(text)
        return len(grams & _grams(self.code[name].text)) / max(len(grams), 1)

    @cached_property
    def _all_grams(self) -> dict[str, set[str]]:
        return {name: _grams(article.text) for name, article in self.code.items()}


def _after_caption(text: str) -> str:
    caption = CAPTION.match(text)
    return text[caption.end() :].strip() if caption else text


def _narrow(text: str) -> str:
    """Full-width signs and odd spaces as their plain forms, each in its place."""
    if text.isascii():
        return text.replace("\t", " ")
    forms = (unicodedata.normalize("NFKC", sign) for sign in text.replace("\t", " "))
    return "".join(form if len(form) == 1 else "?" for form in forms)


def _candidates(text: str, start: int) -> Iterator[re.Match[str]]:
    """What could be a head, within the reach of a caption."""
    for match in _CANDIDATE.finditer(text[: start + 250], start):
        word = (match["word"] or "§").lower().replace(" ", "")
        if word in ("§", "art") or SequenceMatcher(None, word, "article").ratio() >= 0.7:
            yield match


def _number(match: re.Match[str]) -> str:
    return article_id((match["en"] or match["jp"] or match["bare"]).translate(_LOOKALIKES))


def _letters(text: str) -> str:
    """Without the numbers of paragraphs and items, which the Code may set otherwise."""
    return letters(re.sub(r"\(\w{1,4}\)|\d", "", text))


def _grams(text: str) -> set[str]:
    signs = _letters(text)
    return {signs[at : at + _GRAM] for at in range(len(signs) - _GRAM + 1)}
