"""The default recipes on more queries and cases than the data has."""

import re
import shutil
import string
import tempfile
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path

from benchmarks.timing import COLIEE, command, show
from coliee_hf.data import load
from coliee_hf.files import read_json, read_text, write_json
from coliee_hf.split import Corpus


def _write_copy(pool: Corpus, names: Iterable[str], copy: int, folder: Path) -> None:
    """Each copy after the first has two letters swapped, so that the vocabulary grows."""
    folder.mkdir(exist_ok=True)
    pair = string.ascii_lowercase[2 * copy : 2 * copy + 2] if copy else ""
    swap = str.maketrans(pair, pair[::-1])
    for name in names:
        text = pool[name].text.translate(swap)
        (folder / f"{copy or ''}{name}.txt").write_text(text, encoding="utf-8")


def _time(root: Path, what: str, recipes: Sequence[str] = ("task1-bm25", "task1")) -> None:
    for recipe in recipes:
        cost = command(*COLIEE, "run", recipe, "--data", root)
        note = f"{cost.processor_seconds:.0f} s of the processor, {cost.gigabytes:.1f} GB"
        show(f"`{recipe}`, {what}", cost.seconds, note)


def tenfold(data: Path) -> None:
    """The same queries, in the pool and then in ten copies of it."""
    year = load("task1", data)
    pool = year.train.documents
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            write_json(root / "task1_train_labels.json", year.train.gold | year.validation.gold)
            write_json(root / "task1_test_no_labels.json", list(year.test.queries))
            for copy in range(copies):
                _write_copy(pool, pool, copy, root / "task1_files")
            _time(root, f"{copies * len(pool):,} cases")


def late_task1(data: Path) -> None:
    """Three copies of the labelled queries and their cases, and a test pool of its own."""
    year = load("task1", data)
    pool, gold = year.train.documents, year.train.gold | year.validation.gold
    used = {*gold, *(case for cited in gold.values() for case in cited)}
    tested = [*dict.fromkeys([*year.test.queries, *pool])][:2000]
    labels: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for copy in (0, 1, 2):
            _write_copy(pool, used, copy, root / "task1_train_files_2026")
            mark = copy or ""
            labels |= {f"{mark}{q}": [f"{mark}{case}" for case in own] for q, own in gold.items()}
        _write_copy(pool, tested, 3, root / "task1_test_files_2026")
        write_json(root / "task1_train_labels_2026.json", labels)
        write_json(root / "task1_test_no_labels_2026.json", [f"3{q}" for q in year.test.queries])
        _time(root, f"{3 * len(used):,} + {len(tested):,} cases, {len(labels):,} labelled queries")


def late_task2(data: Path) -> None:
    """As many queries as in 2026. Each fragment ends in its number, so no two share a score."""
    labels_file = next(data.rglob("task2_train_labels*.json"))
    given, labels = read_json(labels_file), {}
    folders = sorted(labels_file.parent.glob("task2_train_files*/[0-9]*"))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for number, folder in zip(range(1, 1026), cycle(folders)):
            copy = shutil.copytree(folder, root / "task2_train_files_2027" / f"{number:03}")
            fragment = copy / "entailed_fragment.txt"
            fragment.write_text(f"{read_text(fragment)} ({number})", encoding="utf-8")
            labels[copy.name] = given[folder.name]
        write_json(root / "task2_train_labels_2027.json", labels)
        _time(root, f"{len(labels):,} queries", ["task2"])


def late_statute(recipe: str, data: Path) -> None:
    """The exams to 2026. Each added one is the longest, R01, with its name after each statement."""
    exam = next(data.rglob("riteval_R01_*.xml"))
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(exam.parent.parent, Path(scratch, "statute"))
        for name in ("R03", "R04", "R05", "R06", "R07"):
            text = re.sub(r'id="R0?1-', f'id="{name}-', read_text(exam))
            copy = root / exam.parent.name / exam.name.replace("R01", name)
            copy.write_text(text.replace("</t2>", f" ({name})</t2>"), encoding="utf-8")
        _time(root, "with five more exams", [recipe])
