"""Tables: JSON lines, JSON, CSV, TSV, parquet, Excel and `id||text` lines, by their headers."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from coliee_hf.data.ids import some
from coliee_hf.files import read_json, read_lines
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log

MAX_TABLE_BYTES = 2 << 30
"""The largest table or qrels file that is read."""

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")

_Names = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Columns:
    """The names that each column may have, less case and punctuation: `_id` and `ID` are `id`."""

    required: _Names
    optional: _Names = field(default_factory=dict)

    def found_in(self, header: Iterable[str]) -> bool:
        names = list(header)
        return all(_matching(names, accepted) for accepted in self.required.values())

    def roles(self, names: tuple[str, ...], where: str) -> dict[str, str]:
        """Which of these names is each column's."""
        roles = {}
        for role, accepted in (self.required | self.optional).items():
            found = _matching(names, accepted)
            if len(found) > 1:
                raise ColieeError(
                    f"{where}: the columns {' and '.join(found)} could each be the {role}. "
                    "Rename all but one."
                )
            if found:
                roles[role] = found[0]
            elif role in self.required:
                raise ColieeError(f"{where}: no column is named {role}, among {some(names, 10)}.")
        return roles


DOCUMENT = Columns(
    {
        "id": ("id", "docid", "documentid", "docno", "corpusid", "pid"),
        "text": ("text", "content", "contents", "body", "document", "passage"),
    },
    {"title": ("title", "caption")},
)
QUERY = Columns(
    {"id": ("id", "qid", "queryid"), "text": ("text", "query", "question", "statement")}
)

_Records = Iterator[tuple[str, Any]]
"""Each record with its place in the file, such as "line 3"."""

_HEADER_ROWS = 10  # a spreadsheet may have a title above its header


def read_cells(path: Path, columns: Columns) -> Iterator[tuple[str, dict[str, str]]]:
    """The place of each row, and its cells by role."""
    return ((where, cells) for where, cells, _ in _by_role(path, columns))


def read_rows(path: Path, columns: Columns) -> Iterator[tuple[str, dict[str, str], dict[str, str]]]:
    """As `read_cells`, and then the row's other plain values by their columns' names."""
    for where, cells, rest in _by_role(path, columns):
        if isinstance(inner := rest.get("metadata"), dict):  # as in BEIR
            rest = inner | rest
        plain = ((k, v) for k, v in rest.items() if not isinstance(v, dict | list | tuple | None))
        yield where, cells, {name.strip(): str(v).strip() for name, v in plain if name.strip()}


def _by_role(path: Path, columns: Columns) -> Iterator[tuple[str, dict[str, str], dict[str, Any]]]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        records = _parquet(path)
    elif suffix == ".xlsx":
        records = _excel(path, columns)
    elif suffix == ".json":
        records = _json(path)
    elif suffix in (".jsonl", ".ndjson"):
        records = _json_lines(path)
    else:
        records = delimited(path, columns) or _headless(path, columns)
    known: dict[tuple[str, ...], dict[str, str]] = {}
    for place, record in records:
        where = f"{path}, {place}"
        if not isinstance(record, dict):
            raise ColieeError(f'{where}: not an object such as {{"id": ..., "text": ...}}.')
        if (names := tuple(record)) not in known:
            known[names] = columns.roles(names, where)
        cells = {role: _cell(record.pop(name), name, where) for role, name in known[names].items()}
        yield where, cells, record


def _excel(path: Path, columns: Columns) -> _Records:
    """The rows of every sheet that has the header."""
    from coliee_hf.data.formats.excel import sheets

    left, found = [], False
    for name, rows in sheets(path):
        top = next(
            (at for at, row in enumerate(rows[:_HEADER_ROWS]) if columns.found_in(row)), None
        )
        if top is None:
            left += [name] * any(map(any, rows))
            continue
        found, header = True, rows[top]
        columns.roles(tuple(header), f"{path}, sheet {name}")
        for number, row in enumerate(rows[top + 1 :], top + 2):
            if any(row):
                yield f"sheet {name}, row {number}", dict(zip_longest(header, row[: len(header)]))
    if not found:
        raise ColieeError(f"{path}: no header names the columns {' and '.join(columns.required)}.")
    if left:
        log.warning("%s: these sheets are left out, as they lack the header: %s.", path, some(left))


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, each with its place."""
    numbered = enumerate(read_lines(path, MAX_TABLE_BYTES), 1)
    return ((f"line {number}", line.rstrip("\n")) for number, line in numbered if line.strip())


def _matching(names: Iterable[str], accepted: tuple[str, ...]) -> list[str]:
    return [name for name in names if re.sub(r"[\W_]", "", name.lower()) in accepted]


def _cell(value: Any, column: str, where: str) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and all(type(item) in (str, int) for item in value):
        return ",\n".join(map(str, value))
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


def _headless(path: Path, columns: Columns) -> _Records:
    """`id||text` lines, or the same with a tab, as in MS MARCO."""
    first = next(lines(path), ("", ""))[1]
    separator = "||" if "||" in first else "\t"
    if "id" not in columns.required or not re.fullmatch(r".*\|\|.*|\S*\d\S*\t[^\t]*", first):
        raise ColieeError(f"{path}: no header names the columns {' and '.join(columns.required)}.")
    for place, line in lines(path):
        name, found, text = line.partition(separator)
        if not found or len(name.split()) != 1:
            raise ColieeError(f"{path}, {place}: not a one-word id, {separator!r} and a text.")
        yield place, {"id": name, "text": text}


def delimited(path: Path, columns: Columns) -> _Records | None:
    """The rows below a header, if there is one. The delimiter is the one under which it appears."""
    csv.field_size_limit(MAX_TABLE_BYTES - 1)
    for skipped, line in enumerate(islice(read_lines(path, MAX_TABLE_BYTES), _HEADER_ROWS)):
        for delimiter in ",\t;| ":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if columns.found_in(header) and (delimiter != " " or "grade" in columns.required):
                columns.roles(tuple(header), str(path))
                quoted = delimiter != "\t" or _quotes_enclose(path, len(header))
                return _rows(path, delimiter, header, skipped + 1, quoted)
    return None


def _quotes_enclose(path: Path, width: int) -> bool:
    """Whether quotes mark off a TSV file's cells, as a spreadsheet's do, or are only its text.

    They are text if each line is a whole row, and some quote does not enclose a cell of its line.
    """
    stray = False
    for _, line in lines(path):
        cells = line.split("\t")
        opened = (cell for cell in cells if cell.startswith('"'))
        stray = stray or any(not re.fullmatch(r'"(?:[^"]++|"")*+"', cell) for cell in opened)
        if stray and len(cells) != width:
            return True
    return not stray


def _rows(path: Path, delimiter: str, header: list[str], start: int, quoted: bool) -> _Records:
    reader = csv.reader(
        islice(read_lines(path, MAX_TABLE_BYTES), start, None),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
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
