"""Practice statements: true and false statements, each with the documents that decide it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote, unquote

from coliee_hf.cache import digest, digest_files
from coliee_hf.config import Config
from coliee_hf.data import records
from coliee_hf.data.ids import Spelling, some
from coliee_hf.data.questions import read_label
from coliee_hf.files import read_json
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import LANGUAGES, Language, language_of
from coliee_hf.progress import log
from coliee_hf.split import Corpus, Data, Split, Statement
from coliee_hf.text import letters, squeeze

SHIPPED = Path(__file__).parent / "practice_statements"
"""The shipped statements, as a folder that `datasets.load_dataset` opens."""

_SEPARATOR = "[,;、，]"
_COLUMNS = records.Columns(
    {"articles": ("articles", "documents", "ids"), "statement": ("statement", "text")},
    {"label": ("label",)},
)


class Practice(Config):
    """A file of statements. The shipped ones suit the Civil Code only."""

    file: str
    digest: str
    origin: Literal["shipped", "own", "mixed"]

    @staticmethod
    def suits(data: Data) -> bool:
        """Whether the shipped statements are for this data. If not, it says so."""
        if not (suits := is_civil_code(data.train.documents)):
            log.warning(
                "The shipped practice statements are for the Japanese Civil Code, which this data "
                "is not, so the run goes without them. --practice-file takes your own."
            )
        return suits

    @classmethod
    def for_data(cls, data: Data, file: bool | str) -> Self:
        """The statements of a file, or for True the shipped ones, once they are known to fit."""
        pool = data.train.documents
        path = (
            Path(file).expanduser().absolute()
            if isinstance(file, str)
            else shipped_file(data.language)
        )
        practice = cls.of(path)
        practice.check_suits(pool)
        if language_of(statement.text for statement in practice.statements) != data.language:
            raise ColieeError(f"{path}: not in {LANGUAGES[data.language]}, as the data is.")
        law = "\n".join(letters(document.text) for document in pool.values())
        asked = {letters(text): query for query, text in data.test.queries.items()}
        shared = asked.keys() & {letters(statement.text) for statement in practice.statements}
        same = sorted(asked[key] for key in shared if key not in law)
        if len(same) > len(asked) / 20:  # now and then, both just restate the law
            raise ColieeError(f"{path} holds the test's own queries: {some(same)}. Take them out.")
        return practice

    def check_suits(self, pool: Corpus) -> None:
        """Refuse statements that are about other documents."""
        if self.origin == "shipped" and not is_civil_code(pool):
            raise ColieeError(
                f"{self.file}: these statements are for the Japanese Civil Code only."
            )
        named = {name for statement in self.statements for name in statement.documents}
        unknown = sorted(name for name in Spelling(pool).each(named) if name not in pool)
        if len(unknown) >= len(named):
            raise ColieeError(f"{self.file}: the data has none of its documents ({some(unknown)}).")
        if unknown and self.origin != "shipped":
            log.warning("%s names documents that the data lacks: %s.", self.file, some(unknown))

    @classmethod
    def of(cls, path: Path) -> Self:
        """The shipped statements count as such in a user's file too."""
        statements = read_statements(path)
        ours = {
            s.text for language in ("en", "jp") for s in read_statements(shipped_file(language))
        }
        known = [statement.text in ours for statement in statements]
        origin = "shipped" if all(known) else "mixed" if any(known) else "own"
        return cls(file=str(path), digest=digest(repr(statements)), origin=origin)

    @property
    def statements(self) -> tuple[Statement, ...]:
        if not Path(self.file).is_file():
            raise ColieeError(
                f"{self.file}: this system's practice statements are missing. A user's own are "
                "never uploaded: put them there, in a local copy of the system."
            )
        statements = read_statements(Path(self.file))
        if digest(repr(statements)) != self.digest:
            raise ColieeError(f"{self.file}: not the statements that this system was fitted with.")
        return statements

    @property
    def resources(self) -> tuple[str, ...]:
        """What a system description has to declare."""
        origins = ("shipped", "own") if self.origin == "mixed" else (self.origin,)
        return tuple(f"{origin} practice" for origin in origins)

    def write(self, path: Path) -> None:
        """A copy in the shipped files' form, which no later edition of the original changes."""
        path.write_bytes(as_table(self.statements))

    def added_to(self, split: Split) -> Split:
        """The split, with statements on the documents of its shared pool."""
        pool = split.documents
        if not pool or pool.has_statements:
            return split
        documents = pool.derive(("practice", self.digest), lambda: self._attached(pool))
        return replace(split, documents=documents)

    def _attached(self, pool: Corpus) -> Corpus:
        if self.origin == "shipped" and not is_civil_code(pool):
            return pool
        spell = Spelling(pool)
        found: dict[str, list[Statement]] = {}
        for statement in self.statements:
            names = tuple(spell.each(statement.documents))
            for name in names:
                found.setdefault(name, []).append(replace(statement, documents=names))
        return Corpus({n: replace(d, statements=(*found.get(n, ()),)) for n, d in pool.items()})


def shipped_file(language: Language | str) -> Path:
    return SHIPPED / f"civil_code_{language}.tsv"


def read_statements(path: Path) -> tuple[Statement, ...]:
    """A table with the columns `articles` and `statement`, and perhaps `label`."""
    if not path.is_file():
        raise ColieeError(f"{path}: no such file of practice statements.")
    return _read(path, digest_files([path]))


@lru_cache(maxsize=8)
def _read(path: Path, content: str) -> tuple[Statement, ...]:
    if not (found := tuple(_statements(path))):
        raise ColieeError(f"{path}: has no statements.")
    return found


def as_table(statements: Iterable[Statement]) -> bytes:
    """The shipped files' form. A comma or a semicolon within an id is percent-encoded."""
    writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
    writer.writerow(["articles", "label", "statement"])
    for each in statements:
        names = (re.sub(f"{_SEPARATOR}|%", lambda sign: quote(sign[0]), n) for n in each.documents)
        writer.writerow([",".join(names), each.label, each.text])
    return text.getvalue().encode()


def _statements(path: Path) -> Iterator[Statement]:
    for where, cells in records.read_cells(path, _COLUMNS):
        names = tuple(
            map(unquote, filter(None, re.split(rf"\s*{_SEPARATOR}\s*", cells["articles"])))
        )
        if (label := read_label(cells.get("label", ""))) is None:
            raise ColieeError(f"{where}: the label is {cells['label']!r}, not Y or N.")
        if not names or not cells["statement"]:
            raise ColieeError(f"{where}: needs a statement, and the documents that decide it.")
        yield Statement(squeeze(cells["statement"]), label, names)


def article_hash(name: str, text: str) -> str:
    """What an article has in common with itself in another release of the Code."""
    return digest(name, letters(text[:200])[:40])[:8]


def is_civil_code(pool: Corpus) -> bool:
    """Whether most of these documents are articles of the Code, under their own numbers."""
    known = sum(article_hash(name, article.text) in _hashes() for name, article in pool.items())
    return 2 * known > len(pool)


@cache
def _hashes() -> set[str]:
    return {
        one for own in read_json(SHIPPED / "article_hashes.json").values() for one in own.split()
    }
