"""Task 1 on ten times its pool."""

import shutil
import string
import tempfile
from pathlib import Path

from benchmarks.timing import COLIEE, command, show
from coliee_hf.data import load
from coliee_hf.files import write_json


def tenfold(data: Path) -> None:
    """Nine more copies of the pool, each with two letters swapped so that the vocabulary grows."""
    years = load("task1", data)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_json(root / "task1_train_labels.json", years.train.gold | years.validation.gold)
        write_json(root / "task1_test_no_labels.json", list(years.test.queries))
        for copies in (1, 10):
            shutil.rmtree(root / "task1_files", ignore_errors=True)
            (root / "task1_files").mkdir()
            for copy in range(copies):
                pair = string.ascii_lowercase[2 * copy : 2 * copy + 2] if copy else ""
                swap = str.maketrans(pair, pair[::-1])
                for name, case in years.train.documents.items():
                    file = root / "task1_files" / f"{copy or ''}{name}.txt"
                    file.write_text(case.text.translate(swap), encoding="utf-8")
            for recipe in ("task1-bm25", "task1"):
                cost = command(*COLIEE, "run", recipe, "--data", root)
                size = copies * len(years.train.documents)
                show(f"`{recipe}`, {size:,} cases", cost.seconds, f"{cost.gigabytes:.1f} GB")
