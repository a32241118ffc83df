"""Start-up, a repeated run, and each call that users make."""

import random
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import datasets
import evaluate
import transformers

import coliee_hf
from benchmarks.timing import COLIEE, command, race, report, show, timed


def start_up(data: Path) -> None:
    """The sample's run has its models downloaded, and an empty cache."""
    seconds, _ = race({"help": partial(command, *COLIEE, "--help")}, 5)
    show("`coliee --help`", median(seconds["help"]))
    runs = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            runs.append(command(*COLIEE, "run", "task3", cache=Path(cache)).seconds)
    show(f"`coliee run task3` on the sample, {min(runs):.1f} to {max(runs):.1f}", median(runs))


def again(data: Path) -> None:
    """The same run with another cutoff or α."""
    for recipe, key, values in [
        (["task1"], "cutoff.value", (-1, -1.5, -2)),
        (["jnlp/task2-bmw", "--set=size=small", "--year=2020"], "alpha", (0.3, 0.5, 0.7)),
        (["task3-lexical"], "cutoff.value", (0.5, 1, 1.5)),
        (["task3-bm25"], "cutoff.value", (0.7, 0.8, 0.9)),
    ]:
        with tempfile.TemporaryDirectory() as cache:
            run = partial(command, *COLIEE, "run", *recipe, "--data", data, cache=Path(cache))
            first = run().seconds
            later = [run("--set", f"{key}={value}").seconds for value in values]
        work = f"`{' '.join(recipe)}` again with another `{key}`"
        report(work, "the first run", later, [first] * len(later))


def calls(data: Path) -> None:
    """These have no peer, so only their seconds are shown."""
    with tempfile.TemporaryDirectory() as cache:
        for task in range(1, 5):
            load = partial(
                datasets.load_dataset, f"coliee_task{task}", data_dir=str(data), cache_dir=cache
            )
            for state in ("first", "cached"):
                show(f"`load_dataset`, Task {task}, {state}", timed(load)[0])
    chance, ids = random.Random(0), [str(n) for n in range(768)]
    gold, short, long = ([chance.sample(ids, k) for _ in range(100_000)] for k in (2, 3, 100))
    verdicts = chance.choices("YN", k=100_000)
    for name, predictions, references in [
        ("f1", short, gold),
        ("f2", short, gold),
        ("map", long, gold),
        ("recall_at_k", long, gold),
        ("accuracy", verdicts, verdicts[::-1]),
    ]:
        compute = partial(
            evaluate.load(f"coliee_{name}").compute, predictions=predictions, references=references
        )
        show(f"`coliee_{name}`, 100,000 queries", timed(compute)[0])
    row = coliee_hf.load_dataset("coliee_task4", data_dir=data, split="validation")[0]
    for kind in ("entailment", "retrieval"):
        seconds, _ = race({kind: partial(transformers.pipeline(f"coliee-{kind}"), row)}, 9)
        show(f"`coliee-{kind}`, one question with its articles", median(seconds[kind]))
