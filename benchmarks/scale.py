"""Task 1 on more cases than the data has."""

import string
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.timing import COLIEE, command, show
from coliee_hf.data import load
from coliee_hf.files import write_json
from coliee_hf.split import Corpus


def _write_copy(pool: Corpus, names: Iterable[str], copy: int, folder: Path) -> None:
    """Each copy after the first has two letters swapped, so that the vocabulary grows."""
    folder.mkdir(exist_ok=True)
    pair = string.ascii_lowercase[2 * copy : 2 * copy + 2] if copy else ""
    swap = str.maketrans(pair, pair[::-1])
    for name in names:
        text = pool[name].text.translate(swap)
        (folder / f"{copy or ''}{name}.txt").write_text(text, encoding="utf-8")


def _time(root: Path, what: str) -> None:
    for recipe in ("task1-bm25", "task1"):
        cost = command(*COLIEE, "run", recipe, "--data", root)
        show(f"`{recipe}`, {what}", cost.seconds, f"{cost.gigabytes:.1f} GB")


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


def late_year(data: Path) -> None:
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
