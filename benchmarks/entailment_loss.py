"""Whether the entailment recipe's loss stays at .69 because of its data or of our training.

python -m benchmarks.entailment_loss DATA [KEY=VALUE ...]

The control keeps the pairs and the training, and takes labels that a simple rule gives.
"""

import sys
from dataclasses import replace

from coliee_hf import Split, conduct, load


def by_rule(split: Split) -> Split:
    """A statement is false if it has the word "not"."""
    labels = {query: "YN"["not" in split.queries[query].split()] for query in split.labels}
    return replace(split, labels=labels)


def main(folder: str, *settings: str) -> None:
    real = load("task4", folder, 2020)
    print("| Labels | Epochs | Last loss | Validation | Test |\n|---|---|---|---|---|")
    for name, data, epochs in [
        ("rule", real.map(by_rule), 2),
        ("exam", real, 2),
        ("exam", real, 10),
    ]:
        result = conduct(
            "jnlp/task4-entailment-gold", data, settings=[*settings, f"epochs={epochs}"]
        )
        figures = [result.metrics[key] for key in ("validation_accuracy", "accuracy")]
        shown = " | ".join(f"{figure:.3f}" for figure in [result.notes[0]["loss"][-1], *figures])
        print(f"| {name} | {epochs} | {shown} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
