"""Our pipelines against sentence-transformers' CrossEncoder, on each of its backends."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from scipy.special import expit, softmax

from benchmarks.timing import race, report, require, timed
from coliee_hf.data import load
from coliee_hf.models.loading import (
    ENTAILMENT_MODEL,
    RETRIEVAL_MODEL,
    load_config,
    locate,
    resolved,
)
from coliee_hf.recipe import load_recipe
from coliee_hf.run import top
from coliee_hf.split import Split
from coliee_hf.tasks import TASKS

Pairs = list[tuple[str, str]]
Predict = Callable[[int, Pairs], list[list[float]]]

_DEFAULTS, _DEFAULT_BATCH = "defaults", 32
_BATCHES = (1, 4, 16)


def shortlisted(split: Split, depth: int) -> Split:
    return split.narrow(top(load_recipe("jnlp/task3-tfidf").scorer.score(split), depth))


def retrieval(data: Path) -> None:
    """Articles, some over 512 tokens; the paragraphs of ten cases; and a single call."""
    articles = shortlisted(load("task3", data, 2020).validation, 8)
    cases = load("task2", data, 2021).test
    inputs = [
        ("task3", articles),
        ("task2", cases.select(list(cases.queries)[:10])),
        ("task3", articles.select(list(articles.queries)[:1])),
    ]
    _compare("coliee-retrieval", RETRIEVAL_MODEL, inputs)


def entailment(data: Path) -> None:
    """Questions with their articles: enough of them for int8."""
    split = load("task4", data, 2020).train
    split = split.select(list(split.gold)[-210:])
    given = split.narrow({query: dict.fromkeys(gold, 0.0) for query, gold in split.gold.items()})
    _compare("coliee-entailment", ENTAILMENT_MODEL, [("task4", given)])


@contextmanager
def _peer(python: str, model: str, backend: str) -> Iterator[Predict]:
    arguments = [python, "-P", str(Path(__file__).with_name("peer.py")), model, backend]
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, text=True) as process:

        def predict(size: int, pairs: Pairs) -> list[list[float]]:
            assert process.stdout
            print(json.dumps([size, pairs]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield predict


def _compare(kind: str, model: str, inputs: list[tuple[str, Split]]) -> None:
    pythons = {"float32": sys.executable}
    if resolved(None, "auto")[1] == "bfloat16":
        pythons["bfloat16"] = sys.executable
    if other := os.environ.get("BACKENDS_PYTHON"):
        pythons |= dict.fromkeys(
            os.environ.get("BACKENDS", "onnx onnx-int8 openvino").split(), other
        )
    else:
        print("Without BACKENDS_PYTHON, ONNX and OpenVINO are left out.", file=sys.stderr)
    ours = transformers.pipeline(kind)
    with ExitStack() as stack:
        peers = {}
        for backend, python in pythons.items():
            peers[backend] = stack.enter_context(_peer(python, model, backend))
            peers[backend](1, [("It is", "loaded")])
        for task, split in inputs:
            _race(ours, peers, task, split)


def _race(ours: Any, peers: dict[str, Predict], task: str, split: Split) -> None:
    rows: list[dict[str, Any]] = [
        {"query": text, "candidates": {d: split.pool(query)[d].full for d in split.choices(query)}}
        for query, text in split.queries.items()
    ]
    pairs = [(row["query"], text) for row in rows for text in row["candidates"].values()]
    if task == "task4":
        pairs = [(premise, statement) for statement, premise in pairs]
    ways = {
        "ours": partial(ours, rows),
        _DEFAULTS: partial(peers["float32"], _DEFAULT_BATCH, pairs),
    }
    for backend, predict in peers.items():
        if backend != "float32":
            some = pairs[:: max(1, len(pairs) // 24)]
            size = min(_BATCHES, key=lambda size: timed(partial(predict, size, some))[0])
            ways[f"{backend}, batches of {size}"] = partial(predict, size, pairs)
    ours(rows)  # a large job has its model exported, once
    rounds = int(os.environ.get("ROUNDS", 3)) if len(rows) > 1 else 15
    seconds, results = race(ways, rounds, warm_up=False)

    scores = {name: _probabilities(logits) for name, logits in results.items() if name != "ours"}
    replies = [reply["candidates"] if task == "task4" else reply for reply in results["ours"]]
    by_id = [{each["id"]: each["score"] for each in reply} for reply in replies]
    own = np.array([s[d] for row, s in zip(rows, by_id, strict=True) for d in row["candidates"]])
    quality = _measure(task, split, own)
    require(quality > _measure(task, split, scores[_DEFAULTS]) - 0.005, _DEFAULTS)
    for name, theirs in scores.items():
        note = f"{TASKS[task].measure} {quality:.4f} and {_measure(task, split, theirs):.4f}"
        work = f"`{ours.task}`, {task}, {len(pairs)} pairs"
        report(work, f"CrossEncoder, {name}", seconds["ours"], seconds[name], note)


def _probabilities(logits: list[list[float]]) -> np.ndarray:
    if len(logits[0]) == 1:
        return expit(logits)[:, 0]
    return softmax(logits, axis=1)[:, load_config(locate(ENTAILMENT_MODEL)).label2id["entailment"]]


def _measure(task: str, split: Split, scores: np.ndarray) -> float:
    """The task's measure of each query's best document, or in Task 4 of those over even odds."""
    answers, start = {}, 0
    for query in split.queries:
        docs = split.choices(query)
        own, start = scores[start : start + len(docs)], start + len(docs)
        answers[query] = [docs[own.argmax()]] * int(task != "task4" or own.max() >= 0.5)
    return TASKS[task].official(answers, split)
