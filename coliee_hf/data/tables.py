"""A task's splits and its corpus as typed Arrow tables."""

import re
from typing import Any

import pyarrow as pa

from coliee_hf.data.source import Source
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Corpus, Data, Split

_TEXT, _TEXTS = pa.string(), pa.list_(pa.string())
_CANDIDATES = pa.list_(pa.struct({"id": _TEXT, "text": _TEXT}))
_LEVELS = ("part", "chapter", "section")


def config_names(source: Source, task: str) -> list[str]:
    """A config for each year, newest first, and `corpus` where the queries share a pool."""
    newest = source.release(task)
    years = sorted({e.year for e in source.releases(task) if e.year}, reverse=True)
    return [*(map(str, years) if years else ["default"]), *(["corpus"] if newest.pooled else [])]


def read_config(source: Source, task: str, name: str | None) -> tuple[str, dict[str, pa.Table]]:
    """A config's full name, and those of its splits that have rows."""
    match = re.fullmatch(r"default|(?P<corpus>corpus)?-?(?P<year>[0-9]{4})?", name or "")
    if not match:
        known = ", ".join(config_names(source, task))
        raise ColieeError(f"coliee_{task} has no config {name!r}. Choose from {known}.")
    data = source.load(task, int(match["year"]) if match["year"] else None)
    if match["corpus"]:
        return match[0], corpus_tables(data)
    return str(data.year or "default"), query_tables(data)


def query_tables(data: Data) -> dict[str, pa.Table]:
    """One row a query."""
    splits = {"train": data.train, "validation": data.validation, "test": data.test}
    return {name: _queries(data, split) for name, split in splits.items() if split.queries}


def corpus_tables(data: Data) -> dict[str, pa.Table]:
    """One row a document: the shared pool as `train`, and as `test` a pool that differs from it."""
    pools = {"train": data.train.documents}
    if not pools["train"]:
        raise ColieeError(f"coliee_{data.task} has no corpus: each query has its own candidates.")
    if data.test.documents is not pools["train"]:
        pools["test"] = data.test.documents
    return {name: _documents(data, pool) for name, pool in pools.items() if pool}


def _queries(data: Data, split: Split) -> pa.Table:
    def column(values: dict[str, Any], kind: pa.DataType, default: Any = None) -> pa.Array:
        return pa.array([values.get(query, default) for query in split.queries], kind)

    candidates = {
        query: [{"id": name, "text": document.text} for name, document in pool.items()]
        for query, pool in split.candidates.items()
    }
    columns = {
        "id": pa.array(list(split.queries), _TEXT),
        "query": column(split.queries, _TEXT),
        "candidates": column(candidates, _CANDIDATES, []),
        "gold": column(split.gold, _TEXTS, []),
    }
    if data.task == "task4":
        columns["gold"] = column(split.labels, _TEXT)
    if data.task == "task3" and data.source != "own":
        columns["label"] = column(split.labels, _TEXT)
    if data.task == "task2":
        columns["context"] = column(split.contexts, _TEXT)
    if data.task in ("task3", "task4"):
        columns["exam"] = column(split.groups, _TEXT)
    return pa.table(columns | {"source": column({}, _TEXT, data.source)})


def _documents(data: Data, pool: Corpus) -> pa.Table:
    documents = list(pool.values())
    columns = {
        "id": pool.ids,
        "text": [document.text for document in documents],
        "caption": [document.caption for document in documents],
    }
    if data.task in ("task3", "task4"):
        for depth, level in enumerate(_LEVELS):
            columns[level] = ["".join(d.headings[depth : depth + 1]) for d in documents]
        columns["subsection"] = [" / ".join(d.headings[len(_LEVELS) :]) for d in documents]
    columns["source"] = [data.source] * len(pool)
    return pa.table({name: pa.array(values, _TEXT) for name, values in columns.items()})
