"""Having a language model write practice statements for any statute or collection."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from coliee_hf.data.collection import read_documents
from coliee_hf.data.ids import some
from coliee_hf.data.questions import read_label
from coliee_hf.data.source import Source
from coliee_hf.models import replies
from coliee_hf.models.server import Completion, Request, Server
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import language_of
from coliee_hf.progress import log
from coliee_hf.recipe import prompt
from coliee_hf.split import Corpus, Statement
from coliee_hf.text import letters, squeeze, windows

_WINDOW, _SHORTEST = 4000, 8
_LINE = re.compile(r"[\W\d_]*(\w+?)[\s\d*_)\]]*[:：\t|][\s*_]*(.+)")
_WORDS = {"true": "Y", "false": "N", "正": "Y", "誤": "N"}


def documents_at(path: Path, language: str | None = None) -> Corpus:
    """A collection; or of the organisers' download, the Code and never the exams."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        source = Source(path, language)
        if any(release.year for release in source.releases("task3")):
            return source.load("task3").test.documents
    return read_documents(path)


def write_statements_for(documents: Corpus, server: Server, count: int = 6) -> list[Statement]:
    """About `count` statements from each model for each document, or each part of a long one."""
    parts = [
        (name, "\n".join(filter(None, [document.caption, part])))
        for name, document in documents.items()
        for part in windows(document.text, _WINDOW)
        if len(letters(part)) >= _SHORTEST and name != "preamble"
    ]
    template = prompt("practice", language_of(text for _, text in parts))
    asked = list(product(parts, server.models))
    requests = [
        Request(
            model,
            replies.filled(template, document=replies.as_text(text), count=str(count)),
            0.7,
            2048,
            0,
        )
        for (_, text), model in asked
    ]
    read = replies.asked_until_read(server, requests, lambda _, reply: [*_read(reply)] or None)
    found = {
        (name, letters(text)): Statement(text, label, (name,))
        for ((name, _), _), (_, own) in zip(asked, read, strict=True)
        for label, text in own or ()
    }
    if not found:
        raise ColieeError("No reply had a statement that could be read, such as `Y: ...`.")
    if lacking := sorted({name for name, _ in parts} - {name for name, _ in found}):
        log.warning("No reply could be read for %d documents: %s.", len(lacking), some(lacking))
    return list(found.values())


def _read(reply: Completion) -> Iterator[tuple[str, str]]:
    for line in replies.final_text(reply).split("\n"):
        if match := _LINE.fullmatch(line.strip()):
            word = unicodedata.normalize("NFKC", match[1]).lower()
            label, text = _WORDS.get(word) or read_label(word), squeeze(match[2]).strip("* ")
            if label and len(letters(text)) >= _SHORTEST and not re.fullmatch("<.*>", text):
                yield label, text
