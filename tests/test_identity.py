"""Two different things never share a key, a kind or an id, and what was learned is never tested."""

import json
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
import transformers
from data_files import statute, write, zipped
from transformers import pipeline

from coliee_hf import ColieeError, Corpus, Index, Split, conduct, load, load_recipe, processes
from coliee_hf.cache import keeping_scores
from coliee_hf.scorers import BM25, Context, CrossEncoder, Passages, PoolScorer, Ranker, Rerank
from coliee_hf.text import citation_contexts
from coliee_hf.training.settings import Settings

SPLIT = Split(
    {"q": "A gift is void."}, Corpus({"a": "Rent is due.", "b": "A gift of land is void."})
)
FAVOURITE = {"row": 0}


class Favourite(PoolScorer):
    kind: Literal["favourite"] = "favourite"
    states_key: bool = False

    def cache_key(self):
        return "1" if self.states_key else None

    def measure(self, split, pool, queries):
        return ((np.arange(len(pool)) == FAVOURITE["row"]) * 1.0 for _ in queries)


class Backwards(BM25):
    def match(self, index, queries):
        return super().match(index, queries) * FAVOURITE["row"] + np.array([[0.01, 0]])


@pytest.mark.parametrize(
    ("scorer", "second"),
    [
        (Favourite(), "b"),
        (Backwards(), "b"),
        (Passages(matcher=Backwards()), "b"),
        (Favourite(states_key=True), "a"),
    ],
)
def test_a_users_scorer_is_cached_only_by_a_key_that_it_states(scorer, second, monkeypatch):
    with keeping_scores():
        assert next(iter(scorer.score(SPLIT)["q"])) == "a"
        monkeypatch.setitem(FAVOURITE, "row", 1)
        assert next(iter(scorer.score(SPLIT)["q"])) == second


def test_a_subclass_captures_no_kind():
    assert type(load_recipe("task3-bm25").scorer) is BM25
    assert type(conduct(Unchanged(), load("task3"), settings=["k1=2"]).system.scorer) is Unchanged
    with pytest.raises(ColieeError, match="'bm25' is taken"):

        class Thief(PoolScorer):
            kind: Literal["bm25"] = "bm25"


class Unchanged(BM25):
    pass


def test_precision_is_keyed_as_it_was_resolved(tmp_path, monkeypatch):
    import torch

    from coliee_hf.models import hardware, loading

    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path))
    scores = {}
    for dtype in (torch.float32, torch.bfloat16):
        monkeypatch.setattr(hardware, "fast_dtype", lambda _, dtype=dtype: dtype)
        monkeypatch.setattr(loading, "_machine", lambda dtype=dtype: str(dtype))
        with keeping_scores():
            scores[dtype] = CrossEncoder(model="tiny").score(SPLIT)
    assert scores[torch.float32] != scores[torch.bfloat16]


def test_each_score_reaches_its_own_pair_when_processes_disagree(monkeypatch):
    scorer = CrossEncoder(model="tiny", precision="float32")
    ours, theirs = (SPLIT.narrow({"q": dict.fromkeys(order, 1.0)}) for order in ("ab", "ba"))
    expected, sent = scorer.score(ours)["q"], []
    monkeypatch.setattr(processes, "world_size", lambda: 2)
    monkeypatch.setattr(processes, "process_index", lambda: 1)
    monkeypatch.setattr(processes, "gather", lambda part: sent.append(part) or [part, part])
    scorer.score(theirs)
    monkeypatch.setattr(processes, "process_index", lambda: 0)
    monkeypatch.setattr(processes, "gather", lambda part: [part, sent[0]])
    assert scorer.score(ours)["q"] == pytest.approx(expected, abs=1e-6)


def test_a_call_leaves_its_pipeline_as_it_was(fitted):
    home, away = {"home": "A gift is free."}, {"away": "A gift is void."}
    retrieve = pipeline("coliee-retrieval", model=fitted("task3-bm25") / "model", corpus=home)
    waiting = retrieve(iter(["gift"]))

    def ask(number):
        return retrieve("gift", corpus=away if number % 2 else None)[0]["id"]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(ask, range(60))) == ["home", "away"] * 30
    assert next(waiting)[0]["id"] == retrieve("gift")[0]["id"] == "home"


def collection(folder, numbers, text="berth{}".format):
    rows = {
        "corpus.jsonl": [{"_id": f"d {n}", "text": f"Clause on berth{n}."} for n in range(30)],
        "queries.jsonl": [{"_id": f'"q" {n}', "text": text(n)} for n in numbers],
    }
    qrels = "query-id\tcorpus-id\tscore\n" + "".join(f'"""q"" {n}"\td {n}\t1\n' for n in numbers)
    return write(
        folder,
        {n: "\n".join(map(json.dumps, r)) for n, r in rows.items()} | {"qrels/test.tsv": qrels},
    )


@pytest.mark.parametrize(
    "text", ["berth{}".format, "What of BERTH{}?".format], ids=["same", "reworded"]
)
def test_a_saved_system_is_never_tested_on_what_trained_it(tmp_path, text):
    first = conduct("task3-bm25", collection(tmp_path / "a", range(20)))
    again = conduct(first.save(tmp_path / "run"), collection(tmp_path / "b", range(1, 21), text))
    assert list(first.outcome.split.queries) == [f'"q" {n}' for n in (4, 9, 14, 19)]
    assert list(again.outcome.split.queries) == [f'"q" {n}' for n in (4, 9, 14, 19, 20)]
    with pytest.raises(ColieeError, match="every query"):
        conduct(tmp_path / "run", collection(tmp_path / "c", [0, 1, 2, 3, 5], text))


def test_task2_runs_on_short_documents_without_its_mining_stage(tmp_path, caplog):
    mining = {"second": {"parts": {"reranker": {"stages": {"weak": {"kind": "weak-pairs"}}}}}}
    recipe = {"extends": "task2", "scorer": mining}
    result = conduct(recipe, collection(tmp_path, range(20)), settings=["size=tiny"])
    assert {note["stage"] for note in result.notes} == {"labels"}
    assert "weak has nothing to learn from" in caplog.text


@pytest.mark.parametrize("route", ["folder", "copy", "other language", "other task"])
def test_a_model_is_never_tested_on_the_year_that_trained_it(route, fitted, tmp_path):
    model = fitted("jnlp/task3-bert") / "model"
    if route == "copy":
        transformers.AutoModelForSequenceClassification.from_pretrained(model).save_pretrained(
            tmp_path
        )
        transformers.AutoTokenizer.from_pretrained(model).save_pretrained(tmp_path)
        model = tmp_path
    name = "jnlp/task4-entailment-gold" if route == "other task" else "jnlp/task3-bert"
    language = "jp" if route == "other language" else None
    with pytest.raises(ColieeError, match="holds the test of 2020"):
        conduct(name, year=2020, settings=[f"model={model}"], language=language)


def test_a_scaled_down_model_says_so_by_every_route(fitted, tmp_path, coliee):
    applied = conduct(fitted("task3-bm25")).save(tmp_path / "applied")
    assert "scaled down" in (applied / "model/README.md").read_text()
    assert "[size=tiny]" in coliee("compare", applied).out
    settings = [f"model={fitted('jnlp/task3-bert') / 'model'}", "stages.labels=none", "depth=3"]
    assert conduct("jnlp/task3-bert", settings=settings).metrics["size"] == "tiny"


def refused(done):
    return done.code == 1 and "would be replaced" in done.err


def test_an_output_replaces_only_its_own_kind_unedited_and_never_its_input(coliee, tmp_path):
    run, docs = tmp_path / "run", write(tmp_path / "docs", {"a.txt": "Rent is due."})
    assert coliee("run", "task3-bm25", "--out", run).code == 0
    assert refused(coliee("index", docs, "--out", run))
    assert refused(coliee("run", run, "--out", run))
    assert refused(coliee("run", run / "recipe.toml", "--out", run))
    with (run / "model/README.md").open("a") as card:
        card.write("My own words.")
    assert refused(coliee("run", "task3-bm25", "--out", run))
    assert "My own words." in (run / "model/README.md").read_text()


def test_a_folder_of_the_first_release_is_replaced_unless_it_was_edited(coliee, tmp_path):
    write(tmp_path, {"recipe.toml": "", ".coliee-files.json": ["recipe.toml"]})
    edited = shutil.copytree(tmp_path, tmp_path / "edited")
    time.sleep(0.02)
    write(edited, {"recipe.toml": "# mine"})
    assert refused(coliee("run", "task3-bm25", "--out", edited))
    assert coliee("run", "task3-bm25", "--out", tmp_path).code == 0


def test_a_different_run_gets_a_default_folder_of_its_own(coliee, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = [[], [], ["--seed=1"], ["--set=k1=1"], ["--year=2020"], ["--seed=1"]]
    outs = [coliee("run", "task3-bm25", *more).out for more in runs]
    outs.append(coliee("run", "runs/task3-bm25-sample").out)
    names = [Path(out.split()[-1]).name.removeprefix("task3-bm25-sample") for out in outs]
    assert names == ["", "", "-2", "-3", "-4", "-2", "-5"]


def test_what_was_private_stays_private_in_an_open_cache(tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir(0o755)
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    conduct("task3-bm25", zipped(tmp_path / "a.zip", statute("H30", "R01", "R02")))
    modes = {
        path.name: stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "cache").iterdir()
    }
    assert modes == {"archives": 0o700, "scores": 0o700}


def test_an_indexs_files_have_one_mode(tmp_path):
    Index.build({"a": "Rent is due."}, words_only=True).save(tmp_path)
    assert len({path.stat().st_mode for path in tmp_path.rglob("[!.]*") if path.is_file()}) == 1


@pytest.mark.parametrize(
    "query", ["will", "may", "shall", "not", "no", "Quebec", "québec", "Zurich"]
)
def test_words_that_matter_in_law_are_found(query):
    docs = {"a": "A will may, and shall not, bind no one in Québec or Zu\u0308rich.", "b": "Rent."}
    assert Index.build(docs, words_only=True).search(query)[0].id == "a"


@pytest.mark.parametrize("saved", [True, False])
def test_an_empty_candidate_is_never_selected(saved, fitted, tiny):
    retrieve = pipeline("coliee-retrieval", model=fitted("task2-bm25") / "model" if saved else tiny)
    for candidates in (["", "Rent is due."], ["Rent is due.", " "], [""]):
        rows = retrieve({"query": "zzz qqq", "candidates": candidates})
        assert [row["selected"] for row in rows] == [
            bool(candidates[row["id"]].strip()) for row in rows
        ]


def test_an_inherited_cutoff_fits_the_scale_of_the_scores():
    def cutoff(scorer):
        return conduct({"extends": "task4-bm25", "scorer": {"scorer": scorer}}).system.cutoff.value

    assert cutoff({"kind": "language-model", "model": "tiny-lm"}) == 0.5
    assert cutoff({"kind": "language-model", "model": "tiny-lm", "output": "log-odds"}) == 0
    assert cutoff({"kind": "bm25"}) > 0


def test_a_wrong_composition_is_an_error():
    with pytest.raises(ColieeError, match="k1: Input should be greater"):
        BM25().replace(k1=-5)
    for kind in ("first-stage", "structure"):
        with pytest.raises(ColieeError, match="second stage"):
            conduct(Ranker(parts={"a": {"kind": kind}}), load("task3"))


def test_a_scorer_in_context_trains_on_what_it_scores():
    seen = set()

    def record(query, documents):
        seen.add(query)
        return range(len(documents))

    split = load("task2").train
    fitted = Context(scorer=Rerank(first=BM25(), second=Ranker(parts={"a": record}))).fit(
        split, Settings()
    )
    trained_on = set(seen)
    fitted.score(split)
    assert seen == trained_on


def test_many_capitals_take_linear_time():
    """Quadratic time would be many minutes."""
    assert citation_contexts("A" * 1_000_000 + " see 347 U.S. 483", 20)
