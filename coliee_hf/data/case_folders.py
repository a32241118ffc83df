"""Tasks 1 and 2: the folders that hold cases, and which label file belongs to which."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from coliee_hf.data.ids import Spelling, loose, natural, some
from coliee_hf.data.labels import Labels, read_labels, split_names
from coliee_hf.data.tree import Tree, closeness
from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log, track
from coliee_hf.split import Corpus, Split

_LABEL_FILE = re.compile(r"(?=.*label)(task.?\d|train(ing)?|test|no|labels?|\d+|[ _()-])+")
_INNER = {"task1": "candidates", "task2": "paragraphs"}
_BASE, _FRAGMENT, _NOTICED = "base_case.txt", "entailed_fragment.txt", "noticed_cases.txt"


@dataclass(frozen=True)
class Name:
    """What a path says of its task, role ("train" or "test") and year. Any may be unknown."""

    task: str | None
    role: str | None
    year: int | None

    @classmethod
    def of(cls, path: Path, tree: Tree) -> Name:
        """A folder further up counts only if it is named for nothing else, as `2024/test/` is."""
        own, *above = tree.parts(path) or [""]
        telling = r"(task.?\d|train(ing)?|test|files|20\d\d|\.zip|[ _-])+"
        names = " ".join([own, *(name for name in above if re.fullmatch(telling, name))])
        task = re.search(r"task.?(\d)", names)
        role = re.search(r"(?<![a-z])(train|test)", names)
        year = re.search(r"(?<!\d)20[1-9]\d(?!\d)", names)
        return cls(task and f"task{task[1]}", role and role[1], year and int(year[0]))


@dataclass(frozen=True)
class LabelFile:
    """With a `fault`, it could not be read, which matters once its labels are needed."""

    path: Path
    name: Name
    labels: Labels
    fault: str = ""

    @property
    def has_answers(self) -> bool:
        return any(self.labels.values()) or (bool(self.fault) and "no_label" not in self.path.name)


@dataclass
class CaseFolder:
    """A folder of cases (`flat`) or of query folders, and the label files that refer to it."""

    tree: Tree
    path: Path
    task: str
    flat: bool
    ids: list[str]
    files: list[LabelFile] = field(default_factory=list)

    @cached_property
    def name(self) -> Name:
        return Name.of(self.path, self.tree)

    @cached_property
    def spell(self) -> Spelling:
        return Spelling(set(self.ids))

    @cached_property
    def cases(self) -> Corpus:
        """The shared pool, which is empty if each query has its own candidates."""
        return self._corpus(self.path) if self.flat else Corpus()

    def labelled(self, role: str) -> list[LabelFile]:
        """The label files for training, or those for the test."""
        return [
            file
            for file in self.files
            if role == (file.name.role or self.name.role or ("test", "train")[file.has_answers])
        ]

    def labels(self, role: str, needed: Callable[[str], bool] = bool) -> Labels:
        """The `needed` queries of these files, under the ids that they have here, with answers."""
        merged: Labels = {}
        source: dict[str, Path] = {}
        files = self.labelled(role)
        if files and all(file.fault for file in files):
            raise ColieeError(files[0].fault)
        for file in files:
            if file.fault:
                log.warning("Left out: %s", file.fault)
            for written, answers in file.labels.items():
                if not needed(query := self.spell(written)):
                    continue
                known = merged.get(query)
                if answers and known and {*map(loose, known)} != {*map(loose, answers)}:
                    raise ColieeError(
                        f"{file.path}: the answers of {query} differ from those in "
                        f"{source[query]}. Keep one."
                    )
                if not known:
                    merged[query], source[query] = answers, file.path
        if missing := sorted(merged.keys() - set(self.ids), key=natural):
            raise ColieeError(
                f"{source[missing[0]]} names queries that {self.path} lacks: {some(missing)}."
            )
        return {query: split_names(self._read(path)) for query, path in self.noticed.items()} | {
            query: answers
            for query, answers in merged.items()
            if answers or query not in self.noticed
        }

    @cached_property
    def noticed(self) -> dict[str, Path]:
        """The answers of 2019, which lie in each query's folder."""
        folders = () if self.flat else (self.path / query for query in self.ids)
        return {f.name: f / _NOTICED for f in folders if _NOTICED in self.tree.folders[f]}

    def query(self, name: str) -> str:
        if self.flat:
            return self.cases[name].text
        return self._read(self.path / name / (_FRAGMENT if self.task == "task2" else _BASE))

    def split(self, queries: list[str], labels: Labels) -> Split:
        """These queries in id order. They have gold if any of them has an answer."""
        queries = sorted(queries, key=natural)
        split = Split({q: self.query(q) for q in queries}, self.cases, queries_in_pool=self.flat)
        has_gold = any(labels.get(query) for query in queries)
        for query in track(queries, f"Reading {self.path.name}"):
            if not self.flat:
                split.candidates[query] = self._corpus(self.path / query / _INNER[self.task])
            if self.task == "task2":
                split.contexts[query] = self._read(self.path / query / _BASE)
            if has_gold:
                if query not in labels and self.name.role == "test":
                    log.warning("%s is not measured: the labels lack it.", self.path / query)
                    continue
                if query not in labels:
                    raise ColieeError(f"{self.path / query}: the labels lack this query.")
                spell = self.spell if self.flat else Spelling(split.candidates[query])
                split.gold[query] = spell.each(labels[query])
        return split

    def _read(self, path: Path) -> str:
        return read_text(self.tree.real(path)).strip()

    def _corpus(self, folder: Path) -> Corpus:
        if not (names := self.tree.texts(folder)):
            raise ColieeError(f"{folder}: missing, or has no .txt files.")
        real = self.tree.real(folder)
        return Corpus({n: read_text(real / names[n]).strip() for n in sorted(names, key=natural)})


def find_case_folders(task: str, tree: Tree) -> tuple[list[CaseFolder], list[LabelFile]]:
    """A task's folders, and its label files that fit none.

    A flat folder counts if it has a label file, or is named for the task.
    """
    found, orphans = _case_folders(tree), []
    for path in tree.files(".json"):
        name = Name.of(path, tree)
        if name.task not in (None, task):
            continue
        if not ("label" in path.name.lower() or name.task or name.role):
            continue
        expected = _LABEL_FILE.fullmatch(path.stem.lower())
        try:
            file = LabelFile(path, name, read_labels(tree.real(path)))
        except ColieeError as error:
            if not expected:
                continue
            file = LabelFile(path, name, {}, str(error))
        if cases := _owner(file, found):
            cases.files.append(file)
        elif expected and name.task and (file.labels or file.fault):
            lacking = f"{path}: no folder has its queries ({some(file.labels, 3)})."
            orphans.append(replace(file, fault=file.fault or lacking))
    own = [s for s in found if s.task == task and (s.files or not s.flat or _is_pool(s))]
    return own, orphans


def _is_pool(cases: CaseFolder) -> bool:
    return cases.name.task == cases.task and sum(map(str.isdecimal, cases.ids)) > 1


def _case_folders(tree: Tree) -> list[CaseFolder]:
    tasks: dict[Path, str] = {}
    for folder, names in tree.folders.items():
        if _FRAGMENT in names and folder != tree.root:
            tasks[folder.parent] = "task2"
        elif folder.name == _INNER["task1"] and _BASE in tree.folders.get(folder.parent, ()):
            tasks.setdefault(folder.parent.parent, "task1")
    found = {path: CaseFolder(tree, path, task, False, []) for path, task in tasks.items()}
    for folder, names in tree.folders.items():
        if folder.parent in tasks and (folder.name.isdecimal() or _BASE in names):
            found[folder.parent].ids.append(folder.name)
        elif folder.name not in _INNER.values() and len(ids := tree.texts(folder)) > 1:
            found.setdefault(folder, CaseFolder(tree, folder, "task1", True, list(ids)))
    return [cases for cases in found.values() if cases.path in tree.folders]


def _owner(file: LabelFile, found: list[CaseFolder]) -> CaseFolder | None:
    """The folder that has the file's queries, and is most like it in name and place."""
    name = file.name

    def fit(cases: CaseFolder) -> tuple[int, ...]:
        known = len(set(cases.spell.each(file.labels)).intersection(cases.ids))
        return (
            known > 0
            or (bool(file.fault) and (not cases.flat or sum(map(str.isdecimal, cases.ids)) > 1)),
            closeness(file.path, cases.path) if name.task is None else 0,
            name.year == cases.name.year,
            (name.role == "test") == (cases.name.role == "test"),
            closeness(file.path, cases.path),
            known,
        )

    def possible(cases: CaseFolder) -> bool:
        years = {name.year, cases.name.year} - {None}
        # Only a flat pool serves both roles; and it is new each year, under names that repeat.
        roles = (name.role, cases.name.role == "test")
        clash = roles == ("train", True) or (roles == ("test", False) and not cases.flat)
        return name.task in (None, cases.task) and not clash and not (cases.flat and len(years) > 1)

    fits = sorted(((fit(s), s) for s in found if possible(s)), key=lambda pair: pair[0])
    if not fits or not fits[-1][0][0]:
        return None
    if len(fits) > 1 and fits[-1][0] == fits[-2][0] and not file.fault:
        raise ColieeError(
            f"{file.path} fits both {fits[-2][1].path} and {fits[-1][1].path}. Keep one."
        )
    return fits[-1][1]


def with_tests(found: list[CaseFolder]) -> list[tuple[CaseFolder, list[CaseFolder]]]:
    """Each training folder, with the test folders that are nearest to it in year and place."""
    tests = [cases for cases in found if cases.name.role == "test"]
    pairs: list[tuple[CaseFolder, list[CaseFolder]]] = [
        (s, []) for s in found if s.name.role != "test"
    ]
    for test in tests:
        if not pairs:
            raise ColieeError(f"{test.path}: the training files that go with it are missing.")
        fits = [
            (s.flat == test.flat, s.name.year == test.name.year, closeness(s.path, test.path))
            for s, _ in pairs
        ]
        pairs[fits.index(max(fits))][1].append(test)
    return pairs
