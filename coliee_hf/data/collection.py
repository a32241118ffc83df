"""A user's own documents and queries, from a folder, a zip, a table or a single file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from coliee_hf.cache import digest_source
from coliee_hf.data import formats, records
from coliee_hf.data.ids import natural, some
from coliee_hf.data.statute import as_corpus, as_documents
from coliee_hf.data.statute_xml import read_articles
from coliee_hf.data.tree import Tree
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log, track
from coliee_hf.split import Corpus, Document

_PLAIN = (".txt", ".text", ".md")


@dataclass(frozen=True)
class Entry:
    """A document, and where it came from.

    Attributes:
        file: Its path within the collection, if it was read from a file.
        part: Which part of that file it is, such as "Article 3".
        stamp: What changes when the file does.
        columns: The other cells of its row.
    """

    document: Document
    file: str = ""
    part: str = ""
    stamp: str = ""
    columns: dict[str, str] = field(default_factory=dict)


_Entries = Iterable[tuple[str, str, Entry]]
"""The place, id and entry of each document."""


def read_documents(path: str | Path) -> Corpus:
    """Documents by id.

    `path` is a folder or zip of text, PDF, Word, HTML or Markdown files, whose names less their
    suffixes are the ids; a JSONL, JSON, CSV, TSV, parquet or Excel table with an id, a text and
    perhaps a title; a file of `id||text` lines; a statute, whose lines start with "Article 1" or
    "第一条"; or any other one document.
    """
    return Corpus({name: entry.document for name, entry in read_entries(path).items()})


def read_queries(path: str | Path) -> dict[str, str]:
    """The text of each query, by id, from any of the forms that `read_documents` takes."""
    return {name: e.document.text for name, e in read_entries(path, records.QUERY).items()}


def read_entries(
    source: str | Path,
    columns: records.Columns = records.DOCUMENT,
    known: Mapping[str, Entry] | None = None,
    unread: list[str] | None = None,
) -> dict[str, Entry]:
    """As `read_documents`.

    Args:
        known: By file, a folder's earlier entries. Those that have not changed are not read again.
        unread: If given, it collects why files of a folder could not be read, and the rest are.
    """
    tree = Tree(path := Path(source).expanduser())
    if tree.faults and unread is None:
        raise ColieeError(tree.faults[0])
    (faults := [] if unread is None else unread).extend(tree.faults)
    found: dict[str, Entry] = {}
    places: dict[str, str] = {}
    with tree.naming():
        entries = _files(tree, known or {}, unread) if tree.folders else _file(path, columns)
        for place, name, entry in entries:
            if name in places:
                raise ColieeError(f"{place}: the id {name} occurs twice; also at {places[name]}.")
            found[name], places[name] = entry, place
    empty = [name for name, entry in found.items() if not entry.document.full]
    if len(empty) == len(found):
        raise ColieeError("\n".join(faults) or f"{path}: has no text.")
    if empty:
        log.warning(f"{path}: these have no text: {some(empty)}.")
    return found


def _file(path: Path, columns: records.Columns) -> _Entries:
    suffix = path.suffix.lower()
    is_plain = suffix not in (*formats.CONVERTED, *formats.UNREAD)
    if suffix in records.SUFFIXES or (is_plain and "||" in next(records.lines(path), ("", ""))[1]):
        return _rows(path, columns)
    if suffix == ".xml":
        return _articles(path, as_corpus(read_articles(path, {}), path))
    text = formats.read(path)
    if is_plain and (statute := as_documents(text, path)):
        return _articles(path, statute)
    return [(str(path), path.stem, Entry(Document(text.strip(" \t\n")), path.name))]


def _articles(path: Path, statute: Corpus) -> _Entries:
    return [
        (
            str(path),
            name,
            Entry(article, path.name, f"Article {name}" if name[0].isdigit() else name),
        )
        for name, article in statute.items()
    ]


def _rows(path: Path, columns: records.Columns) -> Iterator[tuple[str, str, Entry]]:
    for where, cells, others in records.read_rows(path, columns):
        if not cells["id"]:
            raise ColieeError(f"{where}: the id is empty.")
        document = Document(cells["text"], cells.get("title", ""))
        yield where, cells["id"], Entry(document, path.name, cells["id"], columns=others)


def _files(
    tree: Tree, known: Mapping[str, Entry], unread: list[str] | None
) -> Iterator[tuple[str, str, Entry]]:
    # Word leaves a file such as "~$lease.docx" beside each open one.
    every = [path for path in tree.files("") if not path.name.startswith("~$")]
    wanted = formats.SUFFIXES + formats.UNREAD * (unread is not None)
    files = sorted((p for p in every if p.suffix.lower() in wanted), key=lambda p: natural(p.stem))
    others = [path.name for path in every if path.suffix.lower() not in wanted]
    if not files:
        hint = f" To read a table, name the file itself: {some(others)}." if others else ""
        raise ColieeError(f"{tree.root}: has no text files, nor PDF, Word or HTML ones.{hint}")
    if others:
        log.warning(f"{tree.root}: left out, as they are not documents: {some(others)}.")
    ids = file_ids([path for path in files if path.suffix.lower() in formats.SUFFIXES], tree.root)
    # A text file keeps its plain name beside the PDF that it was made from.
    ids |= file_ids([path for path in ids if path.suffix.lower() in _PLAIN], tree.root)
    for path in track(files, f"Reading {tree.root.name}"):
        name, real = normalize("NFC", path.relative_to(tree.root).as_posix()), tree.real(path)
        try:
            status = real.stat()
            changed = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            stamp = f"{changed} {digest_source('data/formats/*.py')}"
            if name not in known or (entry := known[name]).stamp != stamp:
                entry = Entry(Document(formats.read(real).strip(" \t\n")), name, stamp=stamp)
        except (ColieeError, OSError) as error:
            if unread is None:
                raise
            unread.append(str(error).replace(str(real), str(path)))
        else:
            yield str(path), ids[path], entry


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
