"""Indexing PDF and Word files: python -m benchmarks.documents AILA_FOLDER WORK_FOLDER.

LibreOffice converts 1,000 cases, the cited ones among them: half to PDF and half to DOCX.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import docx

from benchmarks import timing
from benchmarks.search import show
from coliee_hf.cache import home
from coliee_hf.data import load
from coliee_hf.files import read_text
from coliee_hf.search import Index


def seconds(*arguments: object) -> float:
    return timing.command(*timing.COLIEE, *arguments, cache=home()).seconds


def timed(what: str, *arguments: object) -> None:
    print(f"| {what} | {seconds(*arguments):.1f} s |", flush=True)


def convert(cases: list[Path], work: Path) -> None:
    (work / "text").mkdir(parents=True)
    for case in cases:
        (work / "text" / case.name).write_text(read_text(case), encoding="utf-8")
    for half, form in enumerate(("pdf", "docx")):
        own = [work / "text" / case.name for case in cases[half::2]]
        for start in range(0, len(own), 100):
            command = ["soffice", "--headless", "--convert-to", form, "--outdir", work / "files"]
            subprocess.run(
                [*map(str, command + own[start : start + 100])], check=True, capture_output=True
            )


def copies(work: Path, times: int) -> Path:
    for number in range(times):
        own = work / f"files-{times}" / str(number)
        if not own.exists():
            shutil.copytree(work / "files", own)
    return work / f"files-{times}"


def main(aila: Path, work: Path) -> None:
    data = load("task1", aila / "relevance_judgments_priorcases.txt")
    split = data.train.join(data.validation).join(data.test)
    qrels = {query: dict.fromkeys(docs, 1) for query, docs in split.gold.items()}
    names = [*dict.fromkeys([*(d for docs in qrels.values() for d in docs), *split.documents])]
    if not (work / "files").exists():
        convert([aila / "Object_casedocs" / f"{name}.txt" for name in names[:1000]], work)

    for name in ("text", "files"):
        timed(
            f"{name}, words only",
            "index",
            work / name,
            "--out",
            work / f"{name}.index",
            "--words-only",
        )
    runs = {n: Index.open(work / f"{n}.index").run(split.queries) for n in ("text", "files")}
    show("1,000 cases, MAP", runs, qrels, "map")
    timed(
        "10,000 files, words only",
        "index",
        copies(work, 10),
        "--out",
        work / "ten.index",
        "--words-only",
    )

    index = ["index", work / "files", "--out", work / "embedded.index"]
    timed("files, with embeddings", *index)
    changed = docx.Document(str(file := min((work / "files").glob("*.docx"))))
    changed.add_paragraph(f"Corrected at {time.time()}.")
    changed.save(str(file))
    timed("one file changed", *index)

    seconds("index", copies(work, 4), "--out", work / "large.index")
    count = len(Index.open(work / "large.index")._contents.passages or ())
    (work / "case.txt").write_text(case := max(split.queries.values(), key=len), encoding="utf-8")
    for what, query in {
        "a question": ["Can a tenant be evicted without notice?"],
        f"a case of {len(case.split())} words": ["--file", str(work / "case.txt")],
    }.items():
        took = median(seconds("search", work / "large.index", *query) for _ in range(9))
        print(f"| a search of {count:,} passages for {what} | {took:.2f} s |")


if __name__ == "__main__":
    main(*(Path(path).absolute() for path in sys.argv[1:]))
