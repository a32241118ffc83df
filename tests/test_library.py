"""A researcher's calls: `load`, `conduct` and `compare`, outside runs, plugins and the terminal."""

import json
import os
import subprocess
import sys
from collections import Counter
from statistics import fmean, stdev

import evaluate
import pytest
import pytrec_eval
from data_files import write, zipped
from hypothesis import given
from hypothesis import strategies as st

from coliee_hf import ColieeError, Cutoff, Recipe, compare, conduct, load, load_recipe
from coliee_hf.evaluation import measures
from coliee_hf.scorers import BM25, CrossEncoder, Fusion, Rerank, RunFile, TfIdf


def overlap(query, documents):
    return [len(set(query.split()) & set(text.split())) for text in documents]


def test_every_form_of_a_system_gives_the_same_run(tmp_path):
    data, table = (
        load("task3"),
        {"task": "task3", "scorer": {"kind": "bm25"}, "cutoff": {"kind": "ratio"}},
    )
    recipe = Recipe(task="task3", scorer=BM25(), cutoff=Cutoff("ratio"))
    (tmp_path / "custom.toml").write_text(recipe.toml())
    assert load_recipe(tmp_path / "custom.toml") == recipe
    first = conduct(BM25(), data)
    for form in (
        recipe,
        table,
        "task3-bm25",
        tmp_path / "custom.toml",
        first.save(str(tmp_path / "run")),
    ):
        assert conduct(form, data).outcome.answers == first.outcome.answers
    with pytest.raises(ColieeError, match="is for task2"):
        conduct("task2-bm25", data)


@pytest.mark.parametrize("task", ["task1", "task2", "task3", "task4"])
def test_a_bare_scorer_or_function_runs_on_each_task(task, tmp_path):
    mine = Rerank(first=overlap, second=CrossEncoder(model="tiny"), depth=3)
    for scorer in (overlap, mine):
        result = conduct(scorer, load(task))
        assert 0 <= result.metrics[f"validation_{result.measure}"] <= 1
    with pytest.raises(ColieeError, match="overlap is code"):
        conduct(result.save(tmp_path))


@pytest.mark.parametrize("scores", [[1.0], [float("nan")] * 56, ["a"] * 56])
def test_a_function_that_gives_wrong_scores_is_named(scores):
    with pytest.raises(ColieeError, match="lambda> must give a finite number"):
        conduct(lambda query, documents: scores, load("task3"))


def test_a_result_and_a_comparison_show_in_a_notebook(tmp_path):
    data = load("task3")
    result = conduct(BM25(), data, settings=["name=<b>"])
    assert len(repr(result)) < 80 and len(repr(data)) < 80
    assert result.per_query.index.tolist() == list(data.test.queries)
    assert result.per_query["f2"].mean() == pytest.approx(result.metrics["f2"])
    both = compare({"<b>": result, "saved": conduct(TfIdf(), data).save(tmp_path)})
    for page in (result._repr_html_(), both._repr_html_()):
        assert "&lt;b&gt;" in page and f"{result.metrics['f2']:.4f}" in page
    assert "(b) saved" in repr(both)


@pytest.mark.parametrize("task", ["task1", "task2", "task3", "task4"])
def test_a_submission_file_scores_as_its_run_did(task, fitted, coliee):
    run = fitted(f"{task}-bm25")
    file, ours = run / "submission.txt", conduct(run)
    assert {
        q: bool(a) if task == "task4" else set(a)
        for q, a in conduct(RunFile(path=file), load(task)).outcome.answers.items()
    } == {q: bool(a) if task == "task4" else set(a) for q, a in ours.outcome.answers.items()}
    if task != "task1":  # its test has no labels
        for more in ([run], ["--task", task]):
            compared = json.loads(coliee("compare", file, *more, "--json").out)
            assert compared["systems"][0]["measures"][ours.measure] == ours.metrics[ours.measure]


def voters(folder, ballots):
    files = {
        str(n): "".join(f"{query} {answer} T\n" for query in own for answer in own[query])
        for n, own in enumerate(ballots)
    }
    return {name: RunFile(path=write(folder, files) / name) for name in files}


@given(st.data())
def test_a_vote_of_files_is_their_majority(tmp_path_factory, draw):
    data = load("task2")
    some = {
        q: st.sets(st.sampled_from(data.test.choices(q)[:3]), min_size=1) for q in data.test.queries
    }
    ballots = draw.draw(st.lists(st.fixed_dictionaries(some), min_size=2, max_size=4))
    vote = Fusion(parts=voters(tmp_path_factory.mktemp("votes"), ballots), combine="vote")
    run, cutoff = vote.score(data.test), vote.usual_cutoff(False)
    for query in data.test.queries:
        counts = Counter(doc for own in ballots for doc in own[query])
        majority = {doc for doc, count in counts.items() if 2 * count > len(ballots)}
        assert set(cutoff.select(run[query])) == majority or not majority


def test_a_vote_on_yes_or_no_needs_only_the_tests_answers(tmp_path):
    data = load("task4")
    wrong = [
        {
            q: "YN"[(label == "Y") == (at % 3 == n)]
            for at, (q, label) in enumerate(data.test.labels.items())
        }
        for n in range(3)
    ]
    parts = voters(tmp_path, wrong)
    assert conduct(parts["0"], data).metrics["accuracy"] < 0.7
    assert conduct(Fusion(parts=parts, combine="vote"), data).metrics["accuracy"] == 1


def test_reciprocal_rank_fusion_and_reranking_of_a_trec_run(fitted):
    data, file = load("task3"), fitted("task3-bm25") / "submission-L.txt"
    fused = conduct(Fusion(parts={"a": RunFile(path=file), "b": TfIdf()}, combine="rrf"), data)
    for query, ranking in fused.outcome.run.items():
        orders = [list(scorer.score(data.test)[query]) for scorer in (BM25(), TfIdf())]
        expected = {doc: sum(1 / (61 + order.index(doc)) for order in orders) for doc in ranking}
        assert ranking == pytest.approx(expected)
    runs = [
        Rerank(first=first, second=TfIdf(), depth=5).score(data.test)
        for first in (BM25(), RunFile(path=file))
    ]
    assert runs[0] == runs[1]


def test_a_query_that_a_file_lacks_is_counted(tmp_path, caplog):
    data = load("task4")
    part = voters(tmp_path, [dict.fromkeys(list(data.test.queries)[2:], "Y")])["0"]
    conduct(part, data)
    assert "no answer for 2 of 22 queries" in caplog.text
    with pytest.raises(ColieeError, match="and none of"):
        conduct(voters(tmp_path, [{"H18-1": "Y"}])["0"], data)


DOCS = list("abcdefghijkl")
judged = st.dictionaries(st.sampled_from(DOCS), st.integers(-1, 4), min_size=1)


@given(
    st.lists(st.tuples(st.permutations(DOCS), st.integers(1, 12), judged), min_size=1),
    st.booleans(),
)
def test_graded_measures_agree_with_pytrec_eval(queries, judged_only):
    rankings, grades = [order[:n] for order, n, _ in queries], [own for _, _, own in queries]
    names = {
        "ndcg_cut_3": "ndcg_at_3",
        "ndcg_cut_10": "ndcg_at_10",
        "P_5": "precision_at_5",
        "recip_rank": "mrr",
    }
    evaluator = pytrec_eval.RelevanceEvaluator(
        {str(n): own for n, own in enumerate(grades)},
        {"ndcg_cut.3,10", "P.5", "recip_rank"},
        judged_docs_only_flag=judged_only,
    )
    theirs = evaluator.evaluate(
        {str(n): {d: -at for at, d in enumerate(r)} for n, r in enumerate(rankings)}
    )
    ours = measures.ndcg(rankings, grades, [3, 10], judged_only)
    ours |= measures.precision_at_k(rankings, grades, 5, judged_only)
    ours["mrr"] = measures.mean_reciprocal_rank(rankings, grades, judged_only)
    assert ours == pytest.approx(
        {our: sum(q[name] for q in theirs.values()) / len(queries) for name, our in names.items()}
    )


def test_graded_metrics_through_evaluate():
    said, truth = [["x", "a", "b"], ["c"]], [{"a": 1, "b": 2}, ["c"]]
    metric = evaluate.load("coliee_ndcg")
    metric.add_batch(predictions=said, references=truth)
    assert (
        metric.compute()
        == metric.compute(predictions=said, references=truth)
        == measures.ndcg(said, truth)
    )
    assert evaluate.load("coliee_mrr").compute(predictions=said, references=truth) == {"mrr": 0.75}


def test_a_graded_collection_gets_the_graded_measures(tmp_path):
    files = {"corpus.tsv": "id\ttext\nnear\tberth fee\nbest\tberth rule fee\nodd\tberth\nno\trent"}
    files["queries.tsv"] = "".join(f"q{n}\tberth\n" for n in range(5))
    files["qrels.txt"] = "".join(f"q{n} 0 near 1\nq{n} 0 best 3\nq{n} 0 no 0\n" for n in range(5))
    metrics = conduct("task3-bm25", write(tmp_path, files)).metrics
    log3 = 1.5849625
    assert metrics["ndcg_at_10"] == pytest.approx((1 / log3 + 3 / 2) / (3 + 1 / log3))
    assert metrics["judged_ndcg_at_10"] == pytest.approx((1 + 3 / log3) / (3 + 1 / log3))


def test_three_seeds_of_two_years_give_one_table(coliee, tmp_path):
    runs = ["--year=2020", "--year=2021", "--seed=0", "--seed=1", "--seed=2", "--set=size=tiny"]
    done = coliee("run", "jnlp/task3-regression", *runs, "--set=refit=false", "--out", tmp_path)
    assert done.out.count("Folder") == 1
    for year in (2020, 2021):
        found = [
            json.loads((tmp_path / f"{year}-seed{n}/metrics.json").read_text()) for n in range(3)
        ]
        assert [(each["year"], each["seed"]) for each in found] == [(year, n) for n in range(3)]
        values = [each["f2"] for each in found]
        assert f"{fmean(values):.4f} ± {stdev(values):.4f}" in done.out
    assert coliee("check", "--year=2020", "--year=2021").code == 2


PLUGIN = """
from typing import Literal
from coliee_hf.scorers import PoolScorer

class Shortest(PoolScorer):
    kind: Literal["shortest"] = "shortest"

    def measure(self, split, pool, queries):
        return ([-len(document.text) for document in pool.values()] for _ in queries)
"""


@pytest.mark.slow
def test_a_plugin_in_a_wheel_of_its_own_works_from_the_command_line(tmp_path):
    info = "short-1.0.dist-info"
    wheel = zipped(
        tmp_path / "short-1.0-py3-none-any.whl",
        {
            "short.py": PLUGIN,
            f"{info}/METADATA": "Metadata-Version: 2.1\nName: short\nVersion: 1.0\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/entry_points.txt": "[coliee_hf.scorers]\nshortest = short:Shortest\n",
            f"{info}/RECORD": "",
        },
    )
    write(tmp_path, {"mine.toml": 'extends = "task3-bm25"\nscorer = { kind = "shortest" }'})
    command = [sys.executable, "-c", "from coliee_hf.cli import main; main()", "run", "mine.toml"]
    for path, code in (("", 1), (str(wheel), 0)):
        environment = os.environ | {"PYTHONPATH": path}
        assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == code


@pytest.mark.slow
def test_a_run_with_training_prints_few_lines_unless_asked(tmp_path):
    command = [
        sys.executable,
        "-c",
        "from coliee_hf.cli import main; main()",
        "run",
        "task2",
        "--set=size=tiny",
    ]
    environment = os.environ | {"COLIEE_CACHE": str(tmp_path / "cache")}
    quiet, verbose = (
        subprocess.run(
            [*command, *more], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        for more in ([], ["-v"])
    )
    assert len(quiet.stderr.splitlines()) == 1  # that this is the sample
    assert len(quiet.stdout.splitlines()) < 15
    assert "Stage labels: reused" in verbose.stderr


def test_the_version_and_the_cache(coliee, tmp_path, monkeypatch):
    assert coliee("--version").out.startswith("coliee-hf 0.")
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path))
    conduct("jnlp/task4-lawfulness", settings=["size=tiny"])
    (stage,), mine = tmp_path.glob("stages/*"), write(tmp_path / "mine", {"notes": "keep"})

    def scores():
        return sum(path.stat().st_size for path in tmp_path.glob("scores/*"))

    before = scores()
    assert "stages" in coliee("cache").out
    assert coliee("cache", "prune").code == 0 and stage.exists() and scores() > before / 2
    os.utime(stage, (0, 0))
    assert coliee("cache", "prune").code == 0 and not stage.exists()
    assert coliee("cache", "prune", "--days=0").code == 0 and scores() < before / 2
    assert coliee("cache", "clear").code == 0 and list(tmp_path.iterdir()) == [mine]
