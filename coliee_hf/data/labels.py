"""The label files of Tasks 1 and 2."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from coliee_hf.files import read_json
from coliee_hf.portable.errors import ColieeError

Labels = dict[str, list[str]]


def read_labels(path: Path) -> Labels:
    """Each query's answers, as they are spelled. An unlabelled query has an empty list."""

    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for name, count in Counter(name for name, _ in pairs).items():
            if count > 1:
                raise ColieeError(f"{path}: the query {name} occurs twice.")
        return dict(pairs)

    value = read_json(path, object_pairs_hook=distinct, parse_int=str)
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return {name: [] for name in value}
    if not isinstance(value, dict):
        raise ColieeError(f'{path}: neither a list of queries nor {{"001": ["027.txt"], ...}}.')
    labels = {}
    for query, answers in value.items():
        names = answers if isinstance(answers, list) else [] if answers is None else [answers]
        if not all(isinstance(name, str) for name in names):
            raise ColieeError(f"{path}: the answers of {query} are not a list of file names.")
        labels[query] = split_names(",".join(names))
    return labels


def split_names(text: str) -> list[str]:
    """The names in a list that commas, semicolons or line ends divide."""
    return [name.strip() for name in re.split(r"[,;\n]", text) if name.strip()]
