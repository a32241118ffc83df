"""Relevance judgments in TREC's and BEIR's formats."""

import re
from pathlib import Path

from coliee_hf.data.labels import Labels
from coliee_hf.data.records import lines
from coliee_hf.portable.errors import ColieeError

_GRADE = re.compile(r"[-+]?\d+(\.\d+)?")


def read_qrels(path: Path) -> Labels:
    """The documents with a grade above 0, for each judged query.

    A line is `query iteration document grade`, or `query document grade`. A header is skipped.
    """
    relevant: dict[str, dict[str, bool]] = {}
    width = 0
    for number, (place, line) in enumerate(lines(path)):
        cells = _cells(line)
        if not cells or line.startswith("#") or (number == 0 and not re.search(r"\d", line)):
            continue
        width = width or len(cells)
        if len(cells) != width or width not in (3, 4) or not _GRADE.fullmatch(cells[-1]):
            raise ColieeError(f"{path}, {place}: not of the form `query 0 document grade`.")
        query, document, positive = cells[0], cells[-2], float(cells[-1]) > 0
        if relevant.setdefault(query, {}).setdefault(document, positive) != positive:
            raise ColieeError(f"{path}, {place}: {document} was judged otherwise for {query}.")
    if not any(any(judged.values()) for judged in relevant.values()):
        raise ColieeError(f"{path}: no document is judged relevant.")
    return {query: [d for d in judged if judged[d]] for query, judged in relevant.items()}


def _cells(line: str) -> list[str]:
    """Where tabs divide a line, its ids may hold spaces."""
    cells = line.strip().split("\t") if line.count("\t") > 1 else line.split()
    return [cell.strip().strip('"') for cell in cells if cell.strip()]
