"""Japanese, practice statements, the joint task, and the system description."""

import json
import re
import shutil
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import datasets
import evaluate
import huggingface_hub
import pytest
from data_files import write
from transformers import pipeline

import coliee_hf
from coliee_hf import ColieeError, Corpus, Document, Split, conduct, load, load_recipe
from coliee_hf.data import SAMPLE, practice
from coliee_hf.recipe import shipped
from coliee_hf.scorers import BM25, CrossEncoder, Dense, Statements, Structure, Wording
from coliee_hf.scorers.neural.base import ModelScorer
from coliee_hf.split import Statement
from coliee_hf.text import clauses

STATUTE = [name for name in shipped() if re.search("task[34]", name)]


@pytest.mark.parametrize("name", STATUTE)
def test_no_shipped_recipe_gives_japanese_an_english_model(name):
    english = re.compile(r"ms-marco|all-MiniLM|uncased|/DeBERTa|nli-deberta|SmolLM")
    for settings in ([], ["size=small"]):
        parts = load_recipe(name, settings, "jp").scorer.walk()
        assert not [
            p.model for p in parts if isinstance(p, ModelScorer) and english.search(p.model)
        ]


@pytest.mark.parametrize("name", ["task3", "task4", "task3-joint", "task3-bm25"])
def test_the_japanese_sample_runs_and_its_system_keeps_to_japanese(name, coliee, tmp_path):
    first = coliee("run", name, "--language=jp", "--set=size=tiny", "--out", tmp_path / "a")
    assert first.code == 0, first.err
    assert coliee("run", tmp_path / "a", "--out", tmp_path / "b").code == 0
    for folder in "ab":
        assert 'lang="ja"' in (tmp_path / folder / "report.html").read_text()
    assert len({(tmp_path / folder / "submission.txt").read_text() for folder in "ab"}) == 1
    refused = coliee("run", tmp_path / "a", "--language=en", "--out", tmp_path / "c")
    assert "fitted on Japanese" in refused.err


def test_japanese_retrieval_finds_most_articles():
    assert conduct("task3-lexical", language="jp").metrics["f2"] > 0.6


@pytest.fixture
def english_only(tiny, tmp_path):
    model = shutil.copytree(tiny, tmp_path / "english")
    config = json.loads((model / "config.json").read_text())
    return write(model, {"config.json": config | {"reads_japanese": False}})


def test_an_english_model_refuses_japanese(english_only):
    asked = {"query": "借主は、転貸することができる。", "candidates": ["借主は、賃料を支払う。"]}
    split = Split({"q": asked["query"]}, Corpus({"d": asked["candidates"][0]}))
    for kind in (CrossEncoder, Dense):
        with pytest.raises(ColieeError, match="English vocabulary"):
            kind(model=str(english_only)).score(split)
    with pytest.raises(ColieeError, match="English vocabulary"):
        pipeline("coliee-entailment", model=english_only)(asked)


@pytest.mark.slow
def test_the_default_pipeline_reads_each_input_in_its_language():
    law = {
        "gift": "贈与は、撤回することができる。",
        "lease": "借主は、承諾がなければ転貸できない。",
    }
    english = {"gift": "A gift may be revoked.", "lease": "A tenant must not sublet."}
    found = pipeline("coliee-retrieval")(
        [
            {"query": "又貸しには承諾が要る。", "candidates": law},
            {"query": "Revoke a gift?", "candidates": english},
        ]
    )
    assert [rows[0]["id"] for rows in found] == ["lease", "gift"]


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("第二条の規定を準用する。", ["2"]),
        ("前条及び次条による。", ["3", "5"]),
        ("前二条の場合も同様とする。", ["2-2", "3"]),
        ("第一条から第二条の二までを準用する。", ["1", "2", "2-2"]),
        ("港則法（昭和二十三年法律第百七十四号）第二条による。", []),
    ],
)
def test_japanese_cross_references(text, cited):
    code = Corpus(dict.fromkeys(["1", "2", "2-2", "3", "4", "5"], "本文。") | {"4": text})
    (table,) = Structure().measure(Split({"q": "問"}, code).narrow({"q": {"4": 1.0}}), code, ["q"])
    assert [doc for doc, row in zip(code, table, strict=True) if row[0]] == cited


@pytest.mark.parametrize(
    ("statement", "agrees", "sweeps_a_proviso"),
    [
        ("借主は、賃料を支払わなければならない。", 1, 0),
        ("借主は、賃料を支払う。", 1, 0),
        ("借主は、賃料を支払うことを要しない。", -1, 0),
        ("船が沈んだときであっても、借主は、賃料を支払う。", 1, 1),
    ],
)
def test_japanese_negation_and_provisos(statement, agrees, sweeps_a_proviso):
    article = "贈与は、自由である。\n２　借主は、賃料を支払わなければならない。"
    article += "ただし、船が沈んだときは、この限りでない。"
    (row,) = Wording().features(Split({"q": statement}, Corpus({"a": article})))["q"]
    assert (row[0], row[-1]) == (agrees, sweeps_a_proviso)


def test_japanese_clauses():
    assert clauses("２　次の場合に終わる。\n一　通知\nイ　書面") == [
        "次の場合に終わる。",
        "次の場合に終わる。 通知",
        "次の場合に終わる。 書面",
    ]


def own_statements(path, data):
    """Each test question becomes a made-up word, which a statement on its gold articles has."""
    rows = [
        f"{','.join(gold)}\tY\tOn zq{n}x here." for n, gold in enumerate(data.test.gold.values())
    ]
    path.write_text("\n".join(["articles\tlabel\tstatement", *rows]))
    asked = {query: f"zq{n}x" for n, query in enumerate(data.test.gold)}
    return replace(data, test=replace(data.test, queries=asked))


@pytest.mark.parametrize("name", ["task3-bm25", "task3-lexical", "jnlp/task3-tfidf"])
def test_own_statements_lead_to_their_articles_and_stay_with_the_system(name, tmp_path):
    data = own_statements(file := tmp_path / "mine.tsv", load("task3"))
    result = conduct(name, data, practice=file)
    assert result.metrics["recall_at_5"] > 0.8 > 0.4 > conduct(name, data).metrics["recall_at_5"]
    run = result.save(tmp_path / "run")
    file.write_text("articles\tstatement\n1\tA later edition.")
    assert conduct(run, data).outcome.run == result.outcome.run


def test_own_statements_are_not_uploaded(coliee, tmp_path):
    own_statements(tmp_path / "mine.tsv", load("task3"))
    coliee("run", "task3-bm25", "--practice-file", tmp_path / "mine.tsv", "--out", tmp_path / "run")
    assert (tmp_path / "run/model/practice.tsv").exists()
    assert "practice.tsv" not in coliee("push", tmp_path / "run", "a/b", "--dry-run").out
    assert str(tmp_path) not in (tmp_path / "run/model/README.md").read_text()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("900\tY\tNo such article.", "none of its documents"),
        ("1\tperhaps\tText.", "line 2: the label is 'perhaps'"),
        ("1\tY\t借主は、賃料を支払う。", "not in English"),
        (
            "\n".join(f"1\tY\t{q}" for q in load("task3").test.queries.values()),
            "test's own queries",
        ),
    ],
    ids=["ids", "label", "language", "leak"],
)
def test_statements_that_do_not_fit(rows, message, tmp_path):
    write(tmp_path, {"mine.tsv": "articles\tlabel\tstatement\n" + rows})
    with pytest.raises(ColieeError, match=message):
        conduct("task3-bm25", practice=tmp_path / "mine.tsv")


def test_the_shipped_statements_leave_other_law_alone(caplog):
    result = conduct("task3-lexical", practice=True)
    assert "which this data is not" in caplog.text
    assert result.outcome.run == conduct("task3-lexical").outcome.run
    assert result.recipe.practice is False
    with pytest.raises(ColieeError, match="Civil Code only"):
        conduct("task3-bm25", practice=practice.shipped_file("en"))


@pytest.fixture
def civil_code(monkeypatch):
    """The sample's Code passes for the real one."""
    code = load("task3").test.documents
    hashes = {practice.article_hash(name, article.text) for name, article in code.items()}
    monkeypatch.setattr(practice, "_hashes", lambda: hashes)


def test_a_system_with_the_shipped_statements_keeps_them_from_another_collection(civil_code):
    system = conduct("task3-bm25", practice=True).system
    code = load("task3").test.documents
    assert system.prepared(Split({}, code)).documents["1"].statements
    other = Corpus({name: f"Clause {name} of a lease." for name in code})
    assert not system.prepared(Split({}, other)).documents.has_statements


@pytest.mark.parametrize("scorer", [BM25(), Statements()])
def test_an_article_with_no_statements_still_ranks_fairly(scorer):
    chatter = tuple(Statement(f"A keeper of bees may follow {n}.", "Y", ()) for n in range(9))
    pool = {str(n): Document(f"Rent {n} is due.", statements=chatter[:n]) for n in range(1, 9)}
    pool["new"] = Document("A swarm of wild and angry hornets or bees belongs to its finder.")
    ranking = scorer.score(Split({"q": "May a keeper follow bees?"}, Corpus(pool)))["q"]
    assert "new" in list(ranking)[:2]


def test_the_shipped_statements_are_a_dataset_with_a_card(tmp_path):
    for config, size in {"en": 3760, "jp": 3911}.items():
        rows = datasets.load_dataset(
            str(practice.SHIPPED), config, split="train", cache_dir=tmp_path
        )
        assert rows.to_list() == [
            {"articles": ",".join(s.documents), "label": s.label, "statement": s.text}
            for s in practice.read_statements(practice.shipped_file(config))
        ]
        assert len(rows) == size
    assert "model-written and model-labelled" in (practice.SHIPPED / "README.md").read_text()


def lines(path):
    return [line.split() for line in path.read_text().splitlines()]


def test_joint_accuracy_is_the_same_by_every_route(fitted, coliee):
    run, test = fitted("task3-joint", "cutoff.value=2"), load("task3").test
    said = {query: label for query, label, _ in lines(run / "submission-QA.txt")}
    found = {q: [row[2] for row in lines(run / "submission.txt") if row[0] == q] for q in said}
    right = [said[q] == test.labels[q] and set(test.gold[q]) <= set(found[q]) for q in test.queries]
    expected = pytest.approx(sum(right) / len(right))
    metrics = json.loads((run / "metrics.json").read_text())
    assert 0 < metrics["joint_accuracy"] == expected
    assert metrics["joint_accuracy"] < metrics["accuracy"]
    for task in ("task3", "task3-joint"):
        assert json.loads(coliee("score", task, run, "--json").out)["joint_accuracy"] == expected
    compared = json.loads(coliee("compare", run, run / "submission.txt", "--json").out)
    assert [s["measures"]["joint_accuracy"] for s in compared["systems"]] == [expected] * 2
    rows = coliee_hf.load_dataset("coliee_task3", split="test")
    measured = evaluate.load("coliee_joint_accuracy").compute(
        predictions=[{"articles": found[q], "label": said[q]} for q in rows["id"]],
        references=[{"articles": row["gold"], "label": row["label"]} for row in rows],
    )
    assert measured["joint_accuracy"] == expected
    assert f"{metrics['joint_accuracy']:.4f}" in (run / "report.html").read_text()


def test_the_joint_cutoff_is_the_narrowest_of_the_most_accurate():
    outcome = conduct("task3-joint-bm25").outcome
    best = [
        setting for setting, value in outcome.sweep.items() if value == max(outcome.sweep.values())
    ]
    assert outcome.cutoff == best[0] != "top 1"
    assert len(best) > 1


def test_the_joint_answer_never_reads_the_given_articles(tmp_path):
    root = shutil.copytree(SAMPLE / "statute", tmp_path / "data")
    exam = root / "train/riteval_R02_en.xml"
    exam.write_text(
        re.sub(r"(?s)<t1>.*?</t1>", "<t1>Article 1 Nothing may ever.</t1>", exam.read_text())
    )
    assert (
        conduct("task3-joint-bm25", root).outcome.verdicts
        == conduct("task3-joint-bm25").outcome.verdicts
    )


def described(coliee, tmp_path, *runs):
    done = coliee("submit", *runs, "--tag", "sample", "--out", tmp_path / "out.zip")
    assert done.code == 0, done.err
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        return archive.read("SystemDescription.txt").decode("ascii"), done.err, archive.namelist()


def test_a_joint_run_is_packed_with_its_description(coliee, tmp_path):
    text, warnings, names = described(
        coliee, tmp_path, conduct("task3-joint-bm25").save(tmp_path / "r")
    )
    assert names == ["SystemDescription.txt", "task3-IR.sample", "task3-QA.sample"]
    for fact in ("Tag: sample", "Models: none", "resources: none", "BM25", "retrieved articles"):
        assert fact in text
    assert warnings == ""


def test_a_plain_and_a_joint_run_under_one_tag_are_scored_apart(coliee, tmp_path):
    plain, joint = (conduct(name) for name in ("task3-bm25", "task3-joint-bm25"))
    described(coliee, tmp_path, plain.save(tmp_path / "plain"), joint.save(tmp_path / "joint"))
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        archive.extractall(folder := tmp_path / "zip")
    first, second = (
        json.loads(coliee("score", "task3", folder / name, "--json").out)
        for name in ("task3.sample", "task3-IR.sample")
    )
    assert (first["task"], first["map"]) == ("task3", plain.metrics["map"])
    assert second["joint_accuracy"] == joint.metrics["joint_accuracy"] and "map" not in second
    assert "no -QA file of its own" in coliee("score", "task3-joint", folder / "task3.sample").err
    (folder / "task3.sample").unlink()
    assert "MAP" in coliee("score", "task3", folder / "task3-IR.sample").out


def test_the_shipped_statements_are_declared(civil_code, coliee, tmp_path):
    coliee("run", "task3-bm25", "--practice", "--out", tmp_path / "run")
    text, warnings, _ = described(coliee, tmp_path, tmp_path / "run")
    assert "closed language model" in text and "closed model" in warnings


@pytest.mark.parametrize(("year", "warns"), [(2024, False), (2026, True)])
def test_a_model_is_described_with_its_url_and_date(
    year, warns, tiny, coliee, tmp_path, monkeypatch
):
    """A fine-tuned copy is described by the model that it was made from."""
    from coliee_hf.models import loading

    snapshot = shutil.copytree(tiny, tmp_path / "0abc")
    info = SimpleNamespace(created_at=datetime(year, 5, 4, tzinfo=UTC))
    monkeypatch.setattr(loading, "_download", lambda name: snapshot)
    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", lambda *_, **__: info)
    settings = ["model=lab/new", "limit=16", "epochs=1"]
    run = conduct("jnlp/task4-entailment-gold", settings=settings).save(tmp_path / "run")
    text, warnings, _ = described(coliee, tmp_path, conduct(run).save(tmp_path / "again"))
    assert f"lab/new, https://huggingface.co/lab/new/tree/0abc, published {year}-05-04" in text
    assert ("before 2025-07-15" in warnings) == ("Declared" in text) == warns


def test_statements_that_only_quote_the_law_are_no_leak(tmp_path):
    data = load("task3")
    rules = [" ".join(article.text.split()) for article in data.test.documents.values()]
    quoting = replace(data.test, queries=dict(zip(data.test.queries, rules, strict=False)))
    rows = (f"{name}\tY\t{rule}" for name, rule in zip(data.test.documents, rules, strict=True))
    write(tmp_path, {"law.tsv": "\n".join(["articles\tlabel\tstatement", *rows])})
    result = conduct("task3-bm25", replace(data, test=quoting), practice=tmp_path / "law.tsv")
    assert result.metrics["practice"] == "own"


@pytest.mark.parametrize("name", ["task4", "task3-joint"])
def test_a_japanese_judge_learns_from_practice_statements_and_declares_it(name, tmp_path):
    data = load("task4", language="jp")
    rows = (
        f"{docs[0]}\t{data.train.labels[q]}\t{data.train.queries[q]}"
        for q, docs in data.train.gold.items()
    )
    write(tmp_path, {"mine.tsv": "\n".join(["articles\tlabel\tstatement", *rows])})
    result = conduct(name, settings="size=tiny", language="jp", practice=tmp_path / "mine.tsv")
    assert [note["stage"] for note in result.notes] == ["practice"]
    configs = (result.save(tmp_path / "run") / "model").rglob("config.json")
    assert any("own practice" in file.read_text() for file in configs)
