"""The measures, against scikit-learn and trec_eval."""

import subprocess
import sys

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from coliee_hf import ColieeError, Split
from coliee_hf.evaluation import measures
from coliee_hf.portable.ranking import rank
from coliee_hf.tasks import TASKS

DOCS = ["1", "2", "3", "3-2", "9", "10", "11", "100", "a", "B"]
ids = st.lists(st.sampled_from(DOCS), max_size=6)
tied_scores = st.dictionaries(st.sampled_from(DOCS), st.sampled_from([0, 0.5, 0.5 + 1e-12, -1, 2]))


def sklearn_scores(predictions, references, beta, average):
    matrix = MultiLabelBinarizer(classes=DOCS).fit([]).transform
    return precision_recall_fscore_support(
        matrix(references), matrix(predictions), beta=beta, average=average, zero_division=0
    )[:3]


@pytest.mark.parametrize(("measure", "beta"), [(measures.f1, 1), (measures.f2, 2)])
@pytest.mark.parametrize(("ours", "theirs"), [("micro", "micro"), ("macro", "samples")])
@given(rows=st.lists(st.tuples(ids, ids), min_size=1, max_size=8))
def test_f_agrees_with_sklearn(measure, beta, ours, theirs, rows):
    predictions, references = zip(*rows, strict=True)
    result = measure(predictions, references, ours)
    assert list(result) == ["precision", "recall", f"f{beta}"]
    assert list(result.values()) == approx(sklearn_scores(predictions, references, beta, theirs))


@given(st.lists(st.tuples(tied_scores, ids), min_size=1, max_size=8))
def test_ranking_measures_agree_with_trec_eval(rows):
    qrels = {str(q): {"judged": 0} | dict.fromkeys(gold, 1) for q, (_, gold) in enumerate(rows)}
    run = {str(q): {d: float(s) for d, s in row[0].items()} for q, row in enumerate(rows) if row[0]}
    each = pytrec_eval.RelevanceEvaluator(qrels, {"map", "recall.1,3,30"}).evaluate(run).values()

    def mean(name):  # Over all queries, as with `trec_eval -c`.
        return sum(query[name] for query in each) / len(rows)

    rankings = [list(rank(scores, list(scores.values()))) for scores, _ in rows]
    gold = [gold for _, gold in rows]
    assert measures.mean_average_precision(rankings, gold) == approx(mean("map"))
    assert measures.recall_at_k(rankings, gold, [1, 3, 30]) == approx(
        {f"recall_at_{k}": mean(f"recall_{k}") for k in (1, 3, 30)}
    )


@given(st.lists(st.tuples(*[st.sampled_from("YN")] * 2), min_size=1))
def test_accuracy_agrees_with_sklearn(rows):
    said, truth = zip(*rows, strict=True)
    assert measures.accuracy(said, truth) == approx(accuracy_score(truth, said))


def test_a_repeated_id_takes_one_place_in_a_ranking():
    assert measures.mean_average_precision([["x", "x", "a", "a"]], [["a", "a"]]) == 0.5


def test_recall_at_k_can_pool():
    arguments = [["a"], ["x"]], [["a"], ["b", "c", "d"]], 1
    assert measures.recall_at_k(*arguments) == {"recall_at_1": 0.5}
    assert measures.recall_at_k(*arguments, "micro") == {"recall_at_1": 0.25}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: measures.f1([["a"]], []), "1 predictions for 0 references"),
        (lambda: measures.f2([["a"]], [["a"]], "weighted"), "average must be"),
        (lambda: measures.recall_at_k([["a"]], [["a"]], 0), "k must be"),
        (lambda: measures.recall_at_k([["a"]], [["a"]], "5"), "k must be"),
        (lambda: TASKS["task3"].official({}, Split({"q": ""})), "no labels"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(ColieeError, match=message):
        call()


SPLIT = Split(
    dict.fromkeys(["right", "half", "unanswered", "no gold", "unlabelled"], ""),
    gold={"right": ["a"], "half": ["b", "absent"], "unanswered": ["c"], "no gold": []},
)
ANSWERS = {"right": ["a", "a"], "half": ["b"], "no gold": ["a"], "unlabelled": ["a"]}


@pytest.mark.parametrize(
    ("task", "expected"), [("task1", 4 / 7), ("task2", 4 / 7), ("task3", (1 + 5 / 9) / 4)]
)
def test_every_labelled_query_counts(task, expected):
    assert TASKS[task].official(ANSWERS, SPLIT) == approx(expected)


def test_task3_has_pooled_f2_and_ranks_100_deep():
    run = {"right": dict.fromkeys([*map(str, range(100)), "a"], 0.0), "half": {"x": 2.0, "b": 1.0}}
    assert TASKS["task3"].measures(ANSWERS, run, SPLIT) == approx(
        {"precision": 2 / 4, "recall": 1.5 / 4, "f2": 14 / 36, "pooled_f2": 10 / 19}
        | {"map": 0.25 / 4, "recall_at_5": 1 / 8, "recall_at_10": 1 / 8, "recall_at_30": 1 / 8}
    )


def test_task4_tells_no_from_no_answer():
    split = Split(dict.fromkeys("abc", ""), labels={"a": "Y", "b": "N", "c": "N"})
    assert TASKS["task4"].measures({"a": ["1"], "b": []}, {}, split) == {"accuracy": approx(2 / 3)}


@pytest.mark.parametrize("task", TASKS)
def test_no_labels_no_measures(task):
    assert TASKS[task].measures(ANSWERS, {}, SPLIT.unlabelled()) == {}


@pytest.mark.slow
def test_tasks_and_the_report_load_nothing_heavy():
    code = "import sys, coliee_hf.tasks, coliee_hf.report.page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"evaluate", "datasets", "matplotlib", "scipy.stats", "torch"} & set(loaded)
