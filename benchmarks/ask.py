"""`ask` on model-written statements: python -m benchmarks.ask FOLDER [choose|report|exam].

AILA's folder runs the English ones, and a Japanese statute download those on its Civil Code.
With the latter, `exam` asks the questions of 2020's bar exam instead.
The statements in ask_statements.tsv are model-labelled. The licences are Debian's copies.
"""

import csv
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from scipy.stats import binomtest

from coliee_hf import Index, load

LABELS = {"supported": "Y", "contradicted": "N", "not stated": None}


def share(count: int, of: int) -> str:
    low, high = binomtest(count, of).proportion_ci(method="wilson")
    return f"{count} of {of}: {count / of:.1%} ({low:.0%}–{high:.0%})"


def written_rows(half: str, is_japanese: bool) -> list[dict[str, str]]:
    with Path(__file__).with_name("ask_statements.tsv").open(encoding="utf-8") as file:
        return [
            row
            for row in csv.DictReader(file, delimiter="\t")
            if row["half"] == half and row["source"].endswith("-jp") == is_japanese
        ]


def exam_rows(folder: Path) -> list[dict[str, str]]:
    exam, names = load("task4", folder, 2020).test, {v: k for k, v in LABELS.items()}
    return [
        {"source": "", "answer": names[exam.labels[query]], "statement": text}
        for query, text in exam.queries.items()
    ]


def main(folder: Path, half: str = "report") -> None:
    is_japanese = not (statutes := folder / "Object_statutes").exists()

    @cache
    def index(source: str) -> Index:
        if is_japanese:
            return Index.build(load("task3", folder, language="jp").test.documents)
        licence = Path("/usr/share/common-licenses") / source
        return Index.build(statutes if source == "aila-statutes" else licence)

    rows = exam_rows(folder) if half == "exam" else written_rows(half, is_japanese)
    said = Counter((r["answer"], index(r["source"]).ask(r["statement"]).label) for r in rows)
    print("| The statement is | Said Y | Said N | Said None |\n|---|---|---|---|")
    for truth in LABELS:
        print(f"| {truth} | {' | '.join(str(said[truth, label]) for label in LABELS.values())} |")
    print("Right:", share(sum(said[pair] for pair in LABELS.items()), len(rows)))
    unsupported = sum(row["answer"] != "supported" for row in rows)
    print("Wrong yes:", share(said["contradicted", "Y"] + said["not stated", "Y"], unsupported))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
