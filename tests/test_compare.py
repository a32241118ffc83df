"""`coliee compare`, and the statistics behind it."""

import json
import random
from itertools import product

import numpy as np
import pytest
from markdown_it import MarkdownIt
from pytest import approx
from scipy import stats

from coliee_hf import Split
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.evaluation.significance import interval
from coliee_hf.split import Data
from coliee_hf.tasks import TASKS


@pytest.fixture
def write(tmp_path):
    """Write a run folder from a list of answers. Every query has the gold [a, b] and label Y."""

    def call(name, said, task="task4", year=2020, gold=("a", "b"), labelled=True):
        queries = [f"q{n}" for n in range(len(said))]
        split = Split(
            dict.fromkeys(queries, ""),
            gold=dict.fromkeys(queries, gold),
            labels=dict.fromkeys(queries, "Y"),
        )
        test = split if labelled else split.unlabelled()
        data = Data(task, year, "sample", split, split, test)
        answers = {query: list(docs) for query, docs in zip(queries, said, strict=True)}
        run = {query: dict.fromkeys(docs, 1.0) for query, docs in answers.items()}
        validation = Outcome(name, data, "validation", split, run, answers)
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        outcome = Outcome(name, data, "test", test, run, answers, validation=validation)
        TASKS[task].write(outcome, folder, "sample")
        return folder

    return call


@pytest.fixture
def compare(coliee):
    return lambda *arguments: json.loads(coliee("compare", *arguments, "--json").out)


def test_accuracy_agrees_with_the_exact_sign_test(write, compare):
    first = write("first", ["a"] * 8 + [""] * 18 + ["a"] * 40)
    second = write("second", [""] * 8 + ["a"] * 18 + ["a"] * 40)
    (pair,) = compare(first, second)["pairs"]
    assert pair["difference"] == approx(10 / 66)
    assert pair["p"] == approx(stats.binomtest(8, 26).pvalue, abs=0.012)
    assert pair["first_better"] == [f"q{n}" for n in range(8)]
    assert pair["second_better"] == [f"q{n}" for n in range(8, 26)]
    assert compare(first, second)["pairs"] == [pair]


def test_micro_f1_is_pooled_again_for_every_swap(write, compare):
    draw = random.Random(1)
    pairs = [[draw.sample(docs, draw.randint(1, 3)) for docs in ("abx", "axyz")] for _ in range(9)]

    def f1(said):
        return 2 * sum(doc in "ab" for docs in said for doc in docs) / sum(len(d) + 2 for d in said)

    def gap(swaps):
        one, other = ([p[s ^ side] for p, s in zip(pairs, swaps, strict=True)] for side in (0, 1))
        return abs(f1(one) - f1(other))

    exact = np.mean([gap(swaps) > gap([0] * 9) - 1e-9 for swaps in product((0, 1), repeat=9)])
    runs = [write(str(side), [pair[side] for pair in pairs], "task2") for side in (0, 1)]
    assert compare(*runs)["pairs"][0]["p"] == approx(exact)


def test_intervals_agree_with_scipy():
    draw = np.random.default_rng(1)
    wholes = draw.integers(1, 9, 150)
    one, other = draw.binomial(wholes, 0.6), draw.binomial(wholes, 0.4)

    def expected(parts):
        def pooled(parts, wholes, axis):
            return parts.sum(axis) / wholes.sum(axis)

        found = stats.bootstrap((parts, wholes), pooled, paired=True, method="percentile", rng=draw)
        return approx(tuple(found.confidence_interval), abs=0.005)

    assert interval(QueryScores(one, wholes)) == expected(one)
    assert interval(QueryScores(one, wholes), QueryScores(other, wholes)) == expected(one - other)


def test_marks_are_corrected_for_the_number_of_pairs(write, compare):
    """Six wins of six have p = 1/32: significant alone, but not as one of three tests."""
    weak, strong = write("weak", [""] * 6), write("strong", ["a"] * 6)
    assert [s["beats"]["accuracy"] for s in compare(weak, strong)["systems"]] == [[], [0]]
    three = compare(weak, strong, strong)
    assert [pair["p"] for pair in three["pairs"]] == approx([3 / 32, 3 / 32, 1])
    assert not any(system["beats"]["accuracy"] for system in three["systems"])


def test_an_unlabelled_test_gives_way_to_validation(write, compare, coliee):
    runs = [write("same", [said], labelled=False) for said in ("a", "")]
    result = compare(*runs)
    assert (result["part"], result["pairs"][0]["p"]) == ("validation", 1)
    assert [system["name"] for system in result["systems"]] == [f"same ({run})" for run in runs]
    assert "no labelled test queries" in coliee("compare", *runs, "--split", "test").err


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"task": "task2"}, "is task2"),
        ({"year": 2021}, "2021"),
        ({"said": ["a"]}, "differ in their test queries"),
        ({"gold": ["c"]}, "differ in their test queries or labels"),
    ],
)
def test_runs_on_other_queries_are_refused(write, coliee, other, message):
    same = {"said": ["a", "b"], "task": "task3"}
    done = coliee("compare", write("one", **same), write("other", **same | other))
    assert done.code == 1
    assert message in done.err


@pytest.mark.parametrize("style", ["terminal", "markdown", "latex"])
def test_one_run_is_a_table_too(write, coliee, style):
    printed = coliee("compare", write("alone", ["a", ""]), "--format", style).out
    assert "0.5000" in printed
    assert "sample" in printed


NAME = r"[bold]a_b|*c* <i>&amp; 5% $x^2$ #{~}\ :smile:"


@pytest.fixture
def table(write, coliee):
    runs = write(f"{NAME}\n\x1b", ["x"] * 12, "task3"), write("good", ["ab"] * 12, "task3")
    return lambda *options: coliee("compare", *runs, *options).out


def test_terminal(table, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    printed = table("--queries", 2)
    assert NAME in printed
    assert "\x1b" not in printed
    assert printed.count("1.0000 a") == 8
    assert "b does better than a on q0, q1 and 10 more" in printed


def test_markdown_renders_names_as_text(table):
    tokens = MarkdownIt().enable("table").parse(table("--format", "markdown"))
    cells = [[(c.type, c.content) for c in t.children if c.content] for t in tokens if t.children]
    assert [("text", f"(a) {NAME}")] in cells
    assert [("text", "1.0000"), ("html_inline", "<sup>"), ("text", "a")] in [c[:3] for c in cells]


def test_latex_escapes_names(table):
    printed = table("--format", "latex")
    assert (
        r"(a) {[}bold{]}a\_b\textbar{}*c* \textless{}i\textgreater{}\&amp; 5\% "
        r"\$x\textasciicircum{}2\$ \#\{\textasciitilde{}\}\textbackslash{} :smile:"
    ) in printed
    assert r"(b) good & \textbf{1.0000}\textsuperscript{a} & " in printed
