"""Source: the folder or zip that a user names, and the tasks and years in it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from coliee_hf.data import cases, exams, own
from coliee_hf.data.ids import some
from coliee_hf.data.release import Release, Splits, choose
from coliee_hf.data.tree import Tree
from coliee_hf.files import read_text
from coliee_hf.names import JOINT
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import LANGUAGES, Language, language_of
from coliee_hf.progress import log
from coliee_hf.split import Data, Split

SAMPLE = Path(__file__).parent / "sample"
"""Invented law in the organisers' layouts."""

_STATUTE = "the Civil Code (civil.xml or civil_code_en-1to724-2.txt) and riteval_*.xml"
EXPECTED = {
    "task1": "a folder of cases and task1_train_labels.json",
    "task2": "folders such as 001/paragraphs/ and task2_train_labels.json",
    "task3": _STATUTE,
    "task4": _STATUTE,
}
DATASETS = {f"coliee_{task}": task for task in EXPECTED}
"""The task of each name that `load_dataset` takes."""


class Source:
    """The data at a path. With no path it is `COLIEE_DATA`, else the sample, which is announced.

    With a `language`, only the data in that language is seen. Without, a year that is there in
    both is read in English.
    """

    def __init__(
        self, data: str | Path | None = None, language: str | None = None, announce: bool = True
    ) -> None:
        if language is not None and language not in LANGUAGES:
            raise ColieeError(f"The language is {' or '.join(LANGUAGES)}, not {language!r}.")
        self.language = language
        if data is None:
            data = os.environ.get("COLIEE_DATA") or None
        if data is None and announce:
            log.warning(
                "No data was named, so this is the bundled sample of invented law. "
                "For real results, give --data or set COLIEE_DATA."
            )
        if data == "":
            raise ColieeError("The path of the data is empty. Name a folder or a zip.")
        self.tree = Tree(Path(data or SAMPLE).expanduser().absolute())
        for fault in self.tree.faults if announce else ():
            log.warning("Left out: %s", fault)
        self._releases: dict[str, list[Release]] = {}

    def releases(self, task: str) -> list[Release]:
        """Every year that is here for a task, in the chosen language."""
        found = self._find(task)
        return [r for r in found if self.language is None or r.language in (None, self.language)]

    def _find(self, task: str) -> list[Release]:
        if task not in (tasks := [*EXPECTED, JOINT]):
            raise ColieeError(f"There is no task {task!r}. Choose from {', '.join(tasks)}.")
        if task not in self._releases:
            reader = cases if task in ("task1", "task2") else exams
            with self.tree.naming():
                found = reader.find(task, self.tree)
                yes_or_no = task in ("task4", JOINT)
                self._releases[task] = found or ([] if yes_or_no else own.find(self.tree))
        return self._releases[task]

    def languages(self, task: str, year: int | None) -> list[Language]:
        """The languages in which a year of a statute task is here."""
        return sorted({r.language for r in self._find(task) if r.language and r.year == year})

    def release(self, task: str, year: int | None = None) -> Release:
        """This year's release, or the newest."""
        if not (releases := self.releases(task)):
            if self._find(task):
                raise self._other_language(task)
            raise ColieeError(
                f"{self.tree.root}: no data for {task}. Name the folder or zip that holds "
                f"{EXPECTED.get(task, _STATUTE)}. The organisers send it on request: "
                "https://coliee.org."
            )
        return choose(releases, year, f"{self.tree.root}: {task}")

    def _other_language(self, task: str) -> ColieeError:
        return ColieeError(
            f"{self.tree.root}: has no {task} data in the language {self.language}. "
            "Name other data, or the other language."
        )

    def read(self, release: Release) -> Splits:
        """A release's splits, with notes on what no system can find."""
        with self.tree.naming():
            read = release.read()
        splits = [read.train, read.validation, read.test]
        read.notes.extend(_missing_gold(splits, release.where))
        if release.year is not None:  # the readers of a collection have said so already
            read.notes.extend(_empty_texts(splits))
        return read

    def load(self, task: str, year: int | None = None) -> Data:
        release = self.release(task, year)
        splits = self.read(release)
        for note in splits.notes:
            log.warning(note)
        language = release.language or language_of(splits.train.join(splits.test).queries.values())
        if self.language not in (None, language):
            raise self._other_language(task)
        kind = self.kind(release)
        if not self.language and kind != "sample" and self.languages(task, release.year)[1:]:
            log.warning("Reading the English files. For the Japanese ones, give --language jp.")
        return Data(
            task,
            release.year,
            kind,
            splits.train,
            splits.validation,
            splits.test,
            language,
            self.tree.root,
        )

    def kind(self, release: Release) -> Literal["coliee", "sample", "own"]:
        if release.year is None:
            return "own"
        return "sample" if self._is_sample() else "coliee"

    def _is_sample(self) -> bool:
        """Whether this is the sample, a part of it, or a copy that has kept its README."""
        notice = read_text(SAMPLE / "README.txt").splitlines()[0].encode()
        folders = self.tree.folders.items()
        readmes = (folder / "README.txt" for folder, names in folders if "README.txt" in names)
        copied = any(self.tree.real(path).read_bytes().startswith(notice) for path in readmes)
        return copied or self.tree.root.resolve().is_relative_to(SAMPLE.resolve())


def _missing_gold(splits: list[Split], where: Path) -> Iterator[str]:
    gold = [(s, query, name) for s in splits for query in s.gold for name in s.gold[query]]
    missing = [f"{name} (of {query})" for s, query, name in gold if name not in s.pool(query)]
    if missing and len(missing) == len(gold):
        raise ColieeError(f"{where}: has none of the labelled documents: {some(missing)}.")
    if missing:
        yield f"{len(missing)} labels name a missing document and count as misses: {some(missing)}."


def _empty_texts(splits: list[Split]) -> Iterator[str]:
    empty = {query: None for s in splits for query, text in s.queries.items() if not text}
    for split in splits:
        for pool, queries in split.pools():
            owner = "" if pool is split.documents else f" (of {queries[0]})"
            empty |= {name + owner: None for name in pool.ids if not pool[name].text}
    if empty:
        yield f"These queries or documents have no text: {some(empty)}."


def load(
    task: str, data: str | Path | None = None, year: int | None = None, language: str | None = None
) -> Data:
    """Read one task ("task1" ... "task4", "task3-joint") of one year, by default the newest.

    `data` is the organisers' folder or zip, or a collection with qrels. With None it is
    `COLIEE_DATA`, else the bundled sample. `language`, "en" or "jp", chooses where it has both.
    """
    return Source(data, language).load(task, year)
