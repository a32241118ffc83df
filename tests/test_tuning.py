"""Tuning α, and cutoffs for a year with more right answers than the earlier ones had."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from coliee_hf import ColieeError, Corpus, Split, conduct, load
from coliee_hf.scorers import Fusion

POOL = Corpus({str(n): str(10 - n) for n in range(8)})


def years(*counts):
    """For each count, twenty queries with so many right documents. The last are the test."""

    def split(numbers):
        gold = {f"{year}-{n}": POOL.ids[: counts[year]] for year in numbers for n in range(20)}
        return Split(dict.fromkeys(gold, "a"), candidates=dict.fromkeys(gold, POOL), gold=gold)

    last = len(counts) - 1
    return replace(
        load("task2"),
        train=split(range(last - 1)),
        validation=split([last - 1]),
        test=split([last]),
    )


def answered(data, kind, **keys):
    def by_number(query, documents):
        return [float(text) for text in documents]

    recipe = {"task": "task2", "scorer": by_number, "cutoff": {"kind": kind}, "folds": 2, **keys}
    return fmean(map(len, conduct(recipe, data).outcome.answers.values()))


def test_a_half_life_follows_the_latest_year():
    data = years(1, 1, 1, 1, 3, 3)
    assert (answered(data, "top"), answered(data, "top", half_life=10)) == (1, 3)


@pytest.mark.parametrize("kind", ["top", "threshold", "margin", "ratio", "expected-f"])
def test_the_number_of_answers_can_be_stated(kind):
    assert answered(years(1, 1, 3), kind, answers=3) == 3


def test_a_number_of_answers_that_cannot_be_given_is_refused():
    with pytest.raises(ColieeError, match=r"at most 8\.0 answers"):
        answered(years(1, 1, 3), "top", answers=20)


@pytest.mark.parametrize("seed", range(4))
def test_alpha_is_the_share_that_made_the_gold(seed):
    """Each gold document is drawn by a softmax of three parts of one score and one of the other."""
    chance, parts, gold = np.random.default_rng(seed), {}, {}
    for query in map(str, range(300)):
        parts[query] = own = chance.normal(size=(2, len(POOL)))
        gold[query] = [POOL.ids[np.argmax(3 * own[0] + own[1] + chance.gumbel(size=len(POOL)))]]
    split = Split({query: query for query in gold}, POOL, gold=gold)
    data = replace(load("task2"), train=Split({}, POOL), validation=split, test=Split({}, POOL))
    scorers = {"a": lambda query, _: parts[query][0], "b": lambda query, _: parts[query][1]}
    result = conduct(Fusion(parts=scorers, alpha="tune", normalise="none"), data)
    assert result.metrics["alpha"] == pytest.approx(0.75, abs=0.051)
