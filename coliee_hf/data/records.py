"""Tables of texts: JSON lines, JSON, CSV, TSV, parquet and `id||text` lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from coliee_hf.data.ids import some
from coliee_hf.files import read_json, read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Document

MAX_TABLE_BYTES = 2 << 30
"""The largest table or qrels file that is read."""

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")

# Column names, less case and punctuation: `_id`, `doc_id` and `Doc ID` all count.
Columns = dict[str, tuple[str, ...]]
DOCUMENT: Columns = {
    "id": ("id", "docid", "documentid", "docno", "corpusid", "pid"),
    "text": ("text", "content", "contents", "body", "document", "passage"),
    "title": ("title", "caption"),
}
QUERY: Columns = {
    "id": ("id", "qid", "queryid"),
    "text": ("text", "query", "question", "statement"),
}

_Records = Iterator[tuple[str, Any]]
"""Each record with its place in the file, such as "line 3"."""

_HEADER_ROWS = 10  # a spreadsheet may have a title above its header


def read_table(path: Path, columns: Columns) -> Iterator[tuple[str, str, Document]]:
    """The place, id and document of each row."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        records = _delimited(path, columns)
    elif suffix == ".parquet":
        records = _parquet(path)
    elif suffix == ".json":
        records = _json(path)
    elif suffix in SUFFIXES:
        records = _json_lines(path)
    else:
        records = _pairs(path, "||")
    known: dict[tuple[str, ...], dict[str, str]] = {}
    for place, record in records:
        where = f"{path}, {place}"
        if not isinstance(record, dict):
            raise ColieeError(f'{where}: not an object such as {{"id": ..., "text": ...}}.')
        if (names := tuple(record)) not in known:
            known[names] = _roles(names, columns, where)
        cells = {role: _cell(record[name], name, where) for role, name in known[names].items()}
        if not cells["id"]:
            raise ColieeError(f"{where}: the id is empty.")
        yield where, cells["id"], Document(cells["text"], cells.get("title", ""))


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, each with its place."""
    numbered = enumerate(read_text(path, MAX_TABLE_BYTES).split("\n"), 1)
    return ((f"line {number}", line) for number, line in numbered if line.strip())


def _matching(names: Iterable[str], accepted: tuple[str, ...]) -> list[str]:
    return [name for name in names if re.sub(r"[\W_]", "", name.lower()) in accepted]


def _roles(names: tuple[str, ...], columns: Columns, where: str) -> dict[str, str]:
    roles = {}
    for role, accepted in columns.items():
        found = _matching(names, accepted)
        if len(found) > 1:
            raise ColieeError(
                f"{where}: the columns {' and '.join(found)} could each be the {role}. "
                "Rename all but one."
            )
        if found:
            roles[role] = found[0]
        elif role != "title":
            raise ColieeError(f"{where}: no column is named {role}, among {some(names, 10)}.")
    return roles


def _cell(value: Any, column: str, where: str) -> str:
    if value is None:
        return ""
    if type(value) not in (str, int):
        raise ColieeError(f"{where}: {column} is a {type(value).__name__}, not text.")
    return str(value).replace("\r\n", "\n").strip()


def _json_lines(path: Path) -> _Records:
    for place, line in lines(path):
        try:
            yield place, json.loads(line, parse_int=str)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ColieeError(f"{path}, {place}: not valid JSON: {error}.") from None


def _json(path: Path) -> _Records:
    """A list of records, or an object from id to text. Objects arrive as tuples of pairs."""
    value = read_json(path, parse_int=str, object_pairs_hook=tuple)
    if isinstance(value, tuple):
        value = [(("id", name), ("text", text)) for name, text in value]
    if not isinstance(value, list):
        raise ColieeError(f"{path}: neither a list of records nor an object from id to text.")
    for number, item in enumerate(value, 1):
        yield f"item {number}", dict(item) if isinstance(item, tuple) else item


def _parquet(path: Path) -> _Records:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_TABLE_BYTES:
                raise ColieeError(f"{path}: over the limit of {MAX_TABLE_BYTES >> 30} GiB.")
            rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
            yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise ColieeError(f"{path}: not a valid parquet file: {error}") from None


def _pairs(path: Path, separator: str) -> _Records:
    for place, line in lines(path):
        name, found, text = line.partition(separator)
        if not found or len(name.split()) != 1:
            raise ColieeError(f"{path}, {place}: not a one-word id, {separator!r} and a text.")
        yield place, {"id": name, "text": text}


def _delimited(path: Path, columns: Columns) -> _Records:
    """The delimiter is the one under which a header appears."""
    text = read_text(path, MAX_TABLE_BYTES)
    csv.field_size_limit(MAX_TABLE_BYTES - 1)
    top = list(islice(io.StringIO(text), _HEADER_ROWS))
    for skipped, line in enumerate(top):
        for delimiter in ",\t;|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if _matching(header, columns["id"]) and _matching(header, columns["text"]):
                _roles(tuple(header), columns, str(path))
                return _rows(path, text, delimiter, header, skipped + 1)
    if top and re.fullmatch(r"\S*\d\S*\t[^\t]*", top[0]):  # no header, as in MS MARCO
        return _pairs(path, "\t")
    raise ColieeError(f"{path}: no header names the columns id and text.")


def _rows(path: Path, text: str, delimiter: str, header: list[str], start: int) -> _Records:
    body = islice(io.StringIO(text), start, None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = len(header)
    needed = max(number for number, name in enumerate(header, 1) if name.strip())
    try:
        for row in reader:
            if not "".join(row).strip() or row == header:
                continue
            place = f"line {start + reader.line_num}"
            if len(row) < needed or "".join(row[width:]).strip():
                raise ColieeError(
                    f"{path}, {place}: {len(row)} cells under {width} columns. "
                    f"Put quotes round a text that holds {delimiter!r} or a line end."
                )
            yield place, dict(zip(header, row, strict=False))
    except csv.Error as error:
        raise ColieeError(f"{path}, line {start + reader.line_num}: {error}.") from None
