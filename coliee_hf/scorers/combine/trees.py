"""Checking boosted trees before LightGBM's parser, which trusts its input, gets them."""

import math
import re

from coliee_hf.portable.errors import ColieeError

_BY_SPLIT = (
    *("split_feature", "split_gain", "threshold", "decision_type", "left_child", "right_child"),
    *("internal_value", "internal_weight", "internal_count"),
)
_BY_LEAF = ("leaf_value", "leaf_weight", "leaf_count")
_MOST_LEAVES = 256


def rewritten(text: str, features: int) -> str:
    """The trees in LightGBM's format, written anew from numbers that have all been checked."""
    head = [
        *("tree", "version=v4", "num_class=1", "num_tree_per_iteration=1", "label_index=0"),
        f"max_feature_idx={features - 1}",
        "objective=binary sigmoid:1",
        "feature_names=" + " ".join(f"Column_{n}" for n in range(features)),
        "feature_infos=" + " ".join(["none"] * features),
    ]
    try:
        if f"\nmax_feature_idx={features - 1}\n" not in text:
            raise ValueError("they are for other features")
        blocks = re.split(r"\nTree=\d+\n", text[: text.index("end of trees")])[1:]
        trees = [f"Tree={n}\n{_tree(block, features)}" for n, block in enumerate(blocks)]
        if not trees:
            raise ValueError("there are none")
    except (ValueError, KeyError, IndexError, OverflowError) as error:
        raise ColieeError(f"This system's boosted trees are damaged: {error}.") from None
    return "\n\n".join(["\n".join(head), *trees, "end of trees\n"])


def _tree(block: str, features: int) -> str:
    written = dict(line.split("=") for line in block.split("\n") if line)
    leaves = int(written["num_leaves"])
    numbers = {key: [*map(float, written[key].split())] for key in (*_BY_SPLIT, *_BY_LEAF)}
    sized = {
        key: leaves - (key in _BY_SPLIT) for key in (numbers if leaves > 1 else ["leaf_value"])
    }
    if not 1 <= leaves <= _MOST_LEAVES or any(len(numbers[key]) != n for key, n in sized.items()):
        raise ValueError("a tree's lists differ in length")
    # Every node but the root is one node's child, and comes after it. A leaf is negative.
    children = [*enumerate(numbers["left_child"]), *enumerate(numbers["right_child"])]
    nodes = [*range(-leaves, 0), *range(1, leaves - 1)] if leaves > 1 else []
    if sorted(child for _, child in children) != nodes or any(0 <= c <= at for at, c in children):
        raise ValueError("its nodes form no tree")
    if (
        not set(numbers["split_feature"]) <= set(range(features))
        or not set(numbers["decision_type"]) <= set(range(0, 12, 2))  # an odd one is categorical
        or not all(math.isfinite(value) for values in numbers.values() for value in values)
    ):
        raise ValueError("a split is out of range")
    lists = (f"{key}={' '.join(f'{value:.17g}' for value in own)}" for key, own in numbers.items())
    return "\n".join([f"num_leaves={leaves}", "num_cat=0", *lists, "is_linear=0", "shrinkage=1\n"])
