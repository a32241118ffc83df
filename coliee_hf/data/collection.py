"""A user's own documents and queries, from a folder, a zip, a table or a statute."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

from coliee_hf.data import records
from coliee_hf.data.ids import natural, some
from coliee_hf.data.statute import as_corpus, as_documents
from coliee_hf.data.statute_xml import read_articles
from coliee_hf.data.tree import Tree
from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log, track
from coliee_hf.split import Corpus, Document

TEXT_SUFFIXES = (".txt", ".text", ".md")

_UNREAD = (".pdf", ".doc", ".docx", ".rtf", ".odt", ".xls", ".xlsx", ".ods")

_Entries = Iterable[tuple[str, str, Document]]
"""The place, id and content of each document."""


def read_documents(path: str | Path) -> Corpus:
    """Documents by id.

    `path` is a folder or zip of text files, whose names less their suffixes are the ids; a JSONL,
    JSON, CSV, TSV or parquet table with an id, a text and perhaps a title; a file of `id||text`
    lines; a statute, whose lines start with "Article 1" or "第一条"; or any other one text.
    """
    return Corpus(_read(Path(path).expanduser(), records.DOCUMENT))


def read_queries(path: str | Path) -> dict[str, str]:
    """The text of each query, by id, from any of the forms that `read_documents` takes."""
    return {name: d.text for name, d in _read(Path(path).expanduser(), records.QUERY).items()}


def _read(path: Path, columns: records.Columns) -> dict[str, Document]:
    tree = Tree(path)
    entries: _Entries
    if tree.faults:
        raise ColieeError(tree.faults[0])
    if tree.folders:
        entries = _files(tree)
    elif path.suffix.lower() in _UNREAD:
        raise ColieeError(f"{path}: {path.suffix} files are not read. Save it as text or CSV.")
    elif path.suffix.lower() in records.SUFFIXES or "||" in next(records.lines(path), ("", ""))[1]:
        entries = _rows(path, columns)
    elif path.suffix.lower() == ".xml":
        return dict(as_corpus(read_articles(path, {}), path))
    elif statute := as_documents(text := read_text(path), path):
        return dict(statute)
    else:
        entries = [(str(path), path.stem, Document(text.strip()))]
    documents: dict[str, Document] = {}
    places: dict[str, str] = {}
    with tree.naming():
        for place, name, document in entries:
            if name in places:
                raise ColieeError(f"{place}: the id {name} occurs twice; also at {places[name]}.")
            documents[name], places[name] = document, place
    empty = [name for name, document in documents.items() if not document.full]
    if len(empty) == len(documents):
        raise ColieeError(f"{path}: has no text.")
    if empty:
        log.warning(f"{path}: these have no text: {some(empty)}.")
    return documents


def _rows(path: Path, columns: records.Columns) -> Iterator[tuple[str, str, Document]]:
    for where, cells in records.read_cells(path, columns):
        if not cells["id"]:
            raise ColieeError(f"{where}: the id is empty.")
        yield where, cells["id"], Document(cells["text"], cells.get("title", ""))


def _files(tree: Tree) -> Iterator[tuple[str, str, Document]]:
    texts = sorted(tree.files(*TEXT_SUFFIXES), key=lambda path: natural(path.stem))
    others = [path.name for path in tree.files("") if path.suffix.lower() not in TEXT_SUFFIXES]
    if not texts:
        hint = f" To read a table, name the file itself: {some(others)}." if others else ""
        raise ColieeError(f"{tree.root}: has no text files ({', '.join(TEXT_SUFFIXES)}).{hint}")
    if others:
        log.warning(f"{tree.root}: left out, as they are not text files: {some(others)}.")
    for path, name in track(file_ids(texts, tree.root).items(), f"Reading {tree.root.name}"):
        yield str(path), name, Document(read_text(tree.real(path)).strip())


def file_ids(paths: list[Path], root: Path) -> dict[Path, str]:
    """A file's name less its suffix; where two share that, with their folders; then in full."""
    forms: list[Callable[[Path], str]] = [
        lambda path: path.stem,
        lambda path: path.relative_to(root).with_suffix("").as_posix(),
        lambda path: path.relative_to(root).as_posix(),
    ]
    ids = dict.fromkeys(paths, "")
    for form in forms:
        counts = Counter(ids.values())
        # macOS stores accents apart from their letters.
        ids |= {
            p: normalize("NFC", form(p)) for p, name in ids.items() if not name or counts[name] > 1
        }
    return ids
