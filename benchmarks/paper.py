"""The paper's claims, each as the difference between two recipes over seeds and years.

python -m benchmarks.paper DATA OUT [CLAIM ...] [--seeds 3] [--set size=small]

A run's answers and metrics are kept in OUT, and it is not made again while its recipe and settings
stay the same. `task2-wtl` and `task4-bert-law` need `--set corpus=PATH`.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.claims import HEAD, row
from coliee_hf import Split, conduct, load
from coliee_hf.cache import digest
from coliee_hf.evaluation import saved
from coliee_hf.evaluation.evaluating import evaluate
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.files import write_json
from coliee_hf.recipe import load_recipe
from coliee_hf.scorers.neural.base import PairScorer
from coliee_hf.split import Data

CLAIMS = {
    "task1-w25": ["task1-bm25"],
    "task1-w30": ["task1-bm25"],
    "task1-bmw25": ["task1-bm25"],
    "task2-bmw": ["task2-bm25"],
    "task2-bmwt": ["task2-bm25", "task2-bmw"],
    "task2-wtl": ["task2-bm25"],
    "task3-regression": ["task3-tfidf"],
    "task3-bert": ["task3-tfidf", "task3-regression"],
    "task3-ensemble": ["task3-bert", "task3-bert-cc"],
    "task4-entailment": ["task4-entailment-gold"],
    "task4-bert-law": ["task4-lawfulness"],
}
"""Each recipe, with those that the paper has it beat."""

CANDIDATES = 200


def as_in_2020(split: Split) -> Split:
    """Task 1 with 200 candidates a query: the cases that it cites, and others drawn at random."""
    shortlist = {}
    for query, cited in split.gold.items():
        others = sorted(set(split.choices(query)) - set(cited))
        drawn = random.Random(query).sample(others, min(CANDIDATES - len(cited), len(others)))
        shortlist[query] = dict.fromkeys(sorted([*cited, *drawn]), 0.0)
    return replace(split.select(split.gold), shortlist=shortlist)


def years(task: str, folder: Path) -> list[Data]:
    if task == "task1":
        return [load(task, folder).map(as_in_2020)]
    return [load(task, folder, year) for year in (2020, 2021)]


def scores(name: str, data: Data, seed: int, settings: list[str], out: Path) -> QueryScores:
    recipe = load_recipe(f"jnlp/{name}")
    if not any(isinstance(part, PairScorer) for part in recipe.scorer.walk()):
        seed, settings = 0, []
    version = digest(recipe.model_dump_json(), *settings)[:8]
    folder = out / f"{name}-{data.year}-seed{seed}-{version}"
    if not (folder / saved.NAME).exists():
        result = conduct(recipe, data, settings=settings, seed=seed)
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / "metrics.json", result.metrics | {"stages": result.notes})
        saved.save(result.outcome, result.measure, folder)
    run = saved.load(folder)
    part = run.parts["validation" if data.task == "task1" else "test"]
    return evaluate(run.measure, part.answers, part.split)[run.measure]


def over_years(each: list[QueryScores]) -> QueryScores:
    """Scores whose value is the mean of the years' values."""
    scaled = [np.stack([own.parts, own.wholes]) / own.wholes.sum() for own in each]
    return QueryScores(*np.hstack(scaled))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("claims", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set", action="append", default=[])
    given = parser.parse_args()
    if not CLAIMS.keys() >= set(given.claims):
        parser.error(f"The claims are: {', '.join(CLAIMS)}")
    print(HEAD)
    for name in given.claims or CLAIMS:
        tests = years(name.split("-")[0], given.data)
        found = {
            own: [
                over_years([scores(own, data, seed, given.set, given.out) for data in tests])
                for seed in range(given.seeds)
            ]
            for own in (name, *CLAIMS[name])
        }
        for rival in CLAIMS[name]:
            print(row(name, rival, found), flush=True)


if __name__ == "__main__":
    main()
