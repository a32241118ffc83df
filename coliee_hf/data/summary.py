"""Counts that describe a task's data, as in the paper's data tables."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from coliee_hf.data.source import Source
from coliee_hf.portable.language import language_of
from coliee_hf.split import Corpus, Split
from coliee_hf.text import paragraphs


def summarise(source: Source, task: str, year: int | None = None) -> dict[str, Any]:
    """Where a task's data is, its years, the counts of one year, and anything odd about it."""
    release = source.release(task, year)
    read = source.read(release)
    splits = {"train": read.train, "validation": read.validation, "test": read.test}
    pools = {id(split.documents): split.documents for split in splits.values()}.values()
    notes = list(read.notes)
    if copies := sum(len(pool) - len(set(pool.values())) for pool in pools):
        notes.append(f"{copies} documents are copies of others. Each keeps its own id.")
    questions: Counter[str] = Counter()
    articles: Counter[str] = Counter()
    for split in splits.values():
        for query, exam in split.groups.items():
            questions[exam] += 1
            articles[exam] += len(split.gold.get(query, ()))
    language = release.language or language_of(read.train.queries.values())
    unit = "characters" if language == "jp" else "words"
    return {
        "where": str(release.where),
        "source": source.kind(release),
        "years": sorted({each.year for each in source.releases(task) if each.year}),
        "year": release.year,
        "language": language,
        "languages": source.languages(task, release.year) or [language],
        "splits": {name: _counts(task, split, unit) for name, split in splits.items()},
        "exams": {exam: {"queries": n, "gold": articles[exam]} for exam, n in questions.items()},
        "notes": [*read.facts, *notes],
    }


def _counts(task: str, split: Split, unit: str) -> dict[str, Any]:
    pools = [pool for pool, _ in split.pools()]
    sizes = [size for pool in pools for size in _sizes(pool)]
    gold = [len(answers) for answers in split.gold.values()]
    counts = {
        "queries": len(split.queries),
        "labelled": len(split.labels if task == "task4" else split.gold),
        "documents": len(sizes),
        "candidates_a_query": _mean(len(split.choices(query)) for query in split.queries),
        "gold": sum(gold),
        "gold_a_query": _mean(gold),
        f"{unit}_a_query": _mean(_length(text) for text in split.queries.values()),
        f"{unit}_a_document": _mean(words for words, _ in sizes),
        f"most_{unit}": max((words for words, _ in sizes), default=None),
        "paragraphs_a_document": _mean(parts for _, parts in sizes),
        "most_paragraphs": max((parts for _, parts in sizes), default=None),
    }
    return counts | ({"yes": [*split.labels.values()].count("Y")} if task == "task4" else {})


def _sizes(pool: Corpus) -> list[tuple[int, int]]:
    """The words and paragraphs of each document."""
    return pool.derive(
        "sizes", lambda: [(_length(d.text), len(paragraphs(d.text))) for d in pool.values()]
    )


def _length(text: str) -> int:
    """Words; or characters in Japanese, which puts no spaces between its words."""
    return len("".join(text.split()) if language_of(text) == "jp" else text.split())


def _mean(values: Iterable[int]) -> float | None:
    every = list(values)
    return round(fmean(every), 2) if every else None
