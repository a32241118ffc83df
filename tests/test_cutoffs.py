import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import fbeta_score

from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.ranking import rank

RANKING = {"a": 4.0, "b": 3.5, "c": 1.0}


@pytest.mark.parametrize(
    ("kind", "value", "answer"),
    [
        ("top", 2, "ab"),
        ("threshold", 1.0, "abc"),
        ("threshold", 9, "a"),
        ("margin", 0.6, "ab"),
        ("margin", 0, "a"),
        ("ratio", 0.8, "ab"),
        ("any", 3.6, "a"),
        ("any", 9, ""),
    ],
)
def test_each_rule(kind, value, answer):
    assert Cutoff(kind, value).select(RANKING) == list(answer)
    assert Cutoff(kind, value).select({}) == []


@given(st.lists(st.floats(-3, 3), min_size=2, max_size=4), st.sampled_from([1, 2]))
def test_expected_f_picks_the_best_head(scores, beta):
    ranking = rank(map(str, range(len(scores))), scores)
    chances, size = np.exp(list(ranking.values())), len(scores)

    def expectation(count):
        answer = np.arange(size) < count
        return sum(
            chance * fbeta_score(np.arange(size) == gold, answer, beta=beta)
            for gold, chance in enumerate(chances)
        )

    chosen = len(Cutoff("expected-f", 1.0, beta=beta).select(ranking))
    assert expectation(chosen) == pytest.approx(max(map(expectation, range(1, size + 1))))
