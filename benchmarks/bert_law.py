"""Whether pretraining on legal text helps the lawfulness classifier.

python -m benchmarks.bert_law DATA CORPUS [--seeds 5] [--small]

One model is pretrained. It, its random start and a general model of about its size are each
fine-tuned with every seed on the exams before 2020. Trained models are kept in the cache.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

from benchmarks.claims import HEAD, row
from coliee_hf import Split, load, load_recipe
from coliee_hf.evaluation.measures import QueryScores, score_labels
from coliee_hf.portable.pairs import STATEMENT
from coliee_hf.scorers import Scorer
from coliee_hf.training import examples
from coliee_hf.training.settings import Settings
from coliee_hf.tuning import earlier_queries


class Size(NamedTuple):
    """The general model, and changes to the recipes' settings."""

    general: str
    shape: list[str]
    pretraining: list[str]
    fine_tuning: list[str]


_ONE_EPOCH = ["epochs=1", "attention_dropout=false"]
FULL = Size("google-bert/bert-base-uncased", [], [], [])
SMALL = Size(
    "sentence-transformers/paraphrase-MiniLM-L3-v2",
    ["layers=4", "width=256"],
    [*_ONE_EPOCH, "batch_size=16", "learning_rate=7e-4", "limit=48000"],
    [*_ONE_EPOCH, "learning_rate=2e-4", "precision=float32"],
)


def starts(corpus: str, size: Size) -> dict[str, str]:
    """The models to fine-tune, by name."""
    run = Settings(corpus=corpus)
    own = {"BERT Law": size.pretraining, "untrained": ["pretraining=none"]}
    models = {
        name: load_recipe("jnlp/bert-law", size.shape + settings).scorer.fit(Split({}), run).model
        for name, settings in own.items()
    }
    print(*run.notes[:2], sep="\n", flush=True)
    return models | {"general": size.general}


def statements(folder: Path, train: Split) -> dict[str, list[tuple[str, str]]]:
    """Texts and labels that no model is trained on."""
    stage = load_recipe("jnlp/task4-lawfulness").scorer.stages["labels"]
    _, held = examples.hold_out([*examples.from_statements(train, stage.flip)], stage.held_out)
    tests = [load("task4", folder, year).test for year in (2020, 2021)]
    return {
        "held-out statements": [(group.query, "NY"[bool(group.positives)]) for group in held],
        "exams": [(test.queries[q], label) for test in tests for q, label in test.labels.items()],
    }


def accuracy(scorer: Scorer, labelled: list[tuple[str, str]]) -> QueryScores:
    run = scorer.score(Split({text: text for text, _ in labelled}))
    said = ["NY"[run[text][STATEMENT] >= 0.5] for text, _ in labelled]
    return score_labels(said, [label for _, label in labelled])


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--small", action="store_true")
    given = parser.parse_args()
    size = SMALL if given.small else FULL
    train = earlier_queries(load("task4", given.data, 2020))
    tests = statements(given.data, train)
    found: dict[str, dict[str, list[QueryScores]]] = {}
    for name, model in starts(given.corpus, size).items():
        scorer = load_recipe("jnlp/task4-lawfulness", [*size.fine_tuning, f"model={model}"]).scorer
        for seed in range(given.seeds):
            fitted = scorer.fit(train, Settings(seed=seed))
            for test, labelled in tests.items():
                found.setdefault(test, {}).setdefault(name, []).append(accuracy(fitted, labelled))
    for test, own in found.items():
        print(f"\n{len(tests[test])} {test}\n\n{HEAD}")
        for rival in ("untrained", "general"):
            print(row("BERT Law", rival, own))


if __name__ == "__main__":
    main()
