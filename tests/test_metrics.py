"""The `evaluate` metrics, loaded by name with no network."""

import random
import socket
import subprocess
import sys

import numpy as np
import pytest
import pytrec_eval
from pytest import approx
from sklearn.metrics import fbeta_score
from sklearn.preprocessing import MultiLabelBinarizer

from coliee_hf import ColieeError


@pytest.fixture
def load(monkeypatch, tmp_path):
    import evaluate

    def refuse(*arguments, **options):
        pytest.fail("a metric used the network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    return lambda name, **options: evaluate.load(name, cache_dir=str(tmp_path), **options)


def test_generated_runs_agree_with_the_oracles(load):
    draw, docs = random.Random(0), [str(n) for n in range(40)]
    said = [draw.choices(docs, k=draw.choice([0, 1, 3, 35])) for _ in range(200)]
    gold = [draw.choices(docs, k=draw.randrange(4)) for _ in said]
    inputs = {"predictions": said, "references": gold}
    matrix = MultiLabelBinarizer(classes=docs).fit([]).transform

    def f(beta, average):
        score = fbeta_score(matrix(gold), matrix(said), beta=beta, average=average, zero_division=0)
        return approx(score)

    assert load("coliee_f1").compute(**inputs)["f1"] == f(1, "micro")
    assert load("coliee_f2").compute(**inputs)["f2"] == f(2, "samples")
    assert load("coliee_f2").compute(**inputs, average="micro")["f2"] == f(2, "micro")

    qrels = {str(q): {"judged": 0} | dict.fromkeys(row, 1) for q, row in enumerate(gold)}
    run = {str(q): {doc: -row.index(doc) for doc in row} for q, row in enumerate(said) if row}
    each = pytrec_eval.RelevanceEvaluator(qrels, {"map", "recall"}).evaluate(run).values()

    def mean(name):
        return approx(sum(query[name] for query in each) / len(said))

    assert load("coliee_map").compute(**inputs) == {"map": mean("map")}
    recall = load("coliee_recall_at_k")
    assert recall.compute(**inputs) == {f"recall_at_{k}": mean(f"recall_{k}") for k in (5, 10, 30)}
    assert recall.compute(**inputs, k=20) == {"recall_at_20": mean("recall_20")}


def test_rows_can_be_added_in_any_way(load):
    from datasets import Dataset

    metric = load("coliee_f1", keep_in_memory=True)
    metric.add(prediction=[], reference=["a"])
    metric.add(predictions=("a",), references=["a"])
    column = Dataset.from_dict({"gold": [["a"], ["b"]]})["gold"]
    metric.add_batch(predictions=np.array([["a"], ["c"]]), references=column)
    assert metric.compute() == approx({"precision": 2 / 3, "recall": 1 / 2, "f1": 4 / 7})


def test_accuracy(load):
    result = load("coliee_accuracy").compute(predictions=list("YNNY"), references=list("YNYY"))
    assert result == {"accuracy": 0.75}


def test_metrics_combine(load):
    import evaluate

    both = evaluate.combine([load("coliee_f2"), load("coliee_map")])
    result = both.compute(predictions=[["4", "3"]], references=[["3"]])
    assert (result["f2"], result["map"]) == approx((5 / 6, 0.5))


@pytest.mark.parametrize("side", ["predictions", "references"])
@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("coliee_f2", ["1"], bad) for bad in ("123", None, ["1", 2], [["1"]], {"1": 0.5}, {"1"})]
    + [("coliee_accuracy", "Y", bad) for bad in ("yes", 1, None, ["Y"])],
)
def test_every_row_is_checked(load, name, good, bad, side):
    metric, inputs = load(name), {"predictions": [good] * 3, "references": [good] * 3}
    for call in (metric.compute, metric.add_batch):
        with pytest.raises(ColieeError, match=rf"{side}\[2\] must be"):
            call(**inputs | {side: [good, good, bad]})
    assert set(metric.compute(**inputs).values()) == {1}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"predictions": [["a"], ["b"]]}, "2 predictions for 1 references"),
        ({"predictions": {"q": ["a"]}}, "one row a query"),
        ({"k": -1}, "k must be"),
    ],
)
def test_a_refused_call_leaves_nothing_behind(load, inputs, message):
    metric = load("coliee_recall_at_k")
    with pytest.raises(ColieeError, match=message):
        metric.compute(**{"predictions": [["x"]], "references": [["a"]]} | inputs)
    assert metric.compute(predictions=[["a"]], references=[["a"]], k=1) == {"recall_at_1": 1}


def test_other_names_are_left_to_evaluate(load, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"coliee_f2\.py"):
        load(str(tmp_path / "coliee_f2.py"))


@pytest.mark.slow
def test_evaluate_can_be_imported_first(tmp_path):
    code = (
        "from evaluate import load; import coliee_hf;"
        "print(load('coliee_map', cache_dir='.').compute(predictions=[['a']], references=[['a']]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path)
    assert printed == "{'map': 1.0}\n"
