"""Relevance judgments in TREC's and BEIR's formats, or as a table with a header."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from coliee_hf.data import records
from coliee_hf.portable.errors import ColieeError

Grades = dict[str, dict[str, float]]

_GRADE = re.compile(r"[-+]?\d+([.,]\d+)?")
_COLUMNS = records.Columns(
    {
        "query": ("query", "queryid", "qid", "topic", "topicid", "question", "questionid"),
        "document": ("doc", "docid", "docno", "document", "documentid", "corpusid", "did", "pid"),
        "grade": ("grade", "score", "relevance", "rel", "relevant", "label", "judgment"),
    }
)


def read_qrels(path: Path) -> Grades:
    """The grade of each judged document, for each judged query. Above 0 is relevant.

    A header names the columns. With none, a line is `query [iteration] document grade`.
    """
    grades: Grades = {}
    for place, query, document, written in _judgments(path):
        if not (query and document and _GRADE.fullmatch(written)):
            raise ColieeError(f"{path}, {place}: not of the form `query 0 document grade`.")
        grade = float(written.replace(",", "."))
        if grades.setdefault(query, {}).setdefault(document, grade) != grade:
            raise ColieeError(f"{path}, {place}: {document} was judged otherwise for {query}.")
    if not any(grade > 0 for judged in grades.values() for grade in judged.values()):
        raise ColieeError(f"{path}: no document is judged relevant.")
    return grades


def _judgments(path: Path) -> Iterator[tuple[str, str, str, str]]:
    if path.suffix.lower() in (".jsonl", ".parquet") or records.delimited(path, _COLUMNS):
        for where, row in records.read_cells(path, _COLUMNS):
            yield where.removeprefix(f"{path}, "), row["query"], row["document"], row["grade"]
        return
    width = 0
    for place, line in records.lines(path):
        cells = _cells(line)
        if not cells or line.startswith("#"):
            continue
        if not width and not re.search(r"\d", line):
            _check_order(cells, f"{path}, {place}")
            continue
        width = width or len(cells)
        is_whole = len(cells) == width and width in (3, 4)
        yield (place, cells[0], cells[-2], cells[-1]) if is_whole else (place, "", "", "")


def _check_order(header: list[str], where: str) -> None:
    """A header with names of its own must at least agree with the usual order."""
    usual = {"query": 0, "document": len(header) - 2, "grade": len(header) - 1}
    known = records.Columns({}, _COLUMNS.required).roles(tuple(header), where)
    if len(known) < 2 or any(header.index(name) != usual[role] for role, name in known.items()):
        raise ColieeError(
            f"{where}: this header does not say which column is which. "
            "Name them query, document and grade."
        )


def _cells(line: str) -> list[str]:
    """Where tabs, commas or semicolons divide a line, its ids may hold spaces."""
    spaced = len(line.split()) in (3, 4) and not re.search(r"[,;] ", line)
    delimiter = "\t" if line.count("\t") > 1 else " " if spaced else max(",;", key=line.count)
    line = " ".join(line.split()) if delimiter == " " else line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]
