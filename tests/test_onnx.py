"""ONNX Runtime as a backend, against `transformers` and sentence-transformers."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
import transformers

import coliee_hf
from coliee_hf import Corpus, Split
from coliee_hf.cache import home
from coliee_hf.scorers import CrossEncoder, Dense

DEBERTA = {
    "relative_attention": True,
    "share_att_key": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "pooler_hidden_size": 128,
}
KINDS = {"bert": {}, "roberta": {}, "xlm-roberta": {}, "mpnet": {}, "deberta-v2": DEBERTA}


@pytest.fixture(autouse=True)
def no_exports_yet(tmp_path, monkeypatch):
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def saved(tiny, tmp_path):
    def save(kind, auto=transformers.AutoModelForSequenceClassification, **changes):
        tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
        sizes = {"hidden_size": 128, "intermediate_size": 96, "num_attention_heads": 4}
        sizes |= {"num_hidden_layers": 2, "vocab_size": len(tokenizer), "initializer_range": 0.05}
        sizes |= {"max_position_embeddings": 514, "pad_token_id": 1, "type_vocab_size": 2}
        config = transformers.AutoConfig.for_model(kind, **sizes | KINDS[kind] | changes)
        torch.manual_seed(0)
        model = auto.from_config(config).eval()
        for name, weights in model.named_parameters():
            weights.data += 0.05 * torch.randn_like(weights) * ("bias" in name or "Norm" in name)
        model.save_pretrained(folder := tmp_path / kind)
        tokenizer.save_pretrained(folder)
        return str(folder), model, tokenizer

    return save


@pytest.fixture(scope="module")
def exam():
    split = coliee_hf.load("task3").test
    articles = dict(list(split.documents.items())[:12])
    return Split(split.queries, Corpus({name: a.text for name, a in articles.items()}))


def graphs():
    return sorted(file.stem for file in home().glob("exports/*/*.onnx"))


def table(run, split):
    return np.array([[run[query][doc] for doc in split.documents] for query in split.queries])


@torch.inference_mode()
def stock(model, tokenizer, split):
    def log_odds(query, text):
        no, yes = model(**tokenizer(query, text, return_tensors="pt")).logits[0]
        return float(yes - no)

    texts = [document.text for document in split.documents.values()]
    return np.array([[log_odds(query, text) for text in texts] for query in split.queries.values()])


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_scores_as_transformers_does(kind, saved, exam):
    folder, model, tokenizer = saved(kind)
    split = exam.select(list(exam.queries)[:3])
    expected = stock(model, tokenizer, split)
    scorer = CrossEncoder(model=folder, output="log-odds", precision="int8")
    rough = table(scorer.score(split), split)
    assert "float32" in graphs()
    assert np.std(rough - expected) < 0.2 * np.std(expected)
    exact = scorer.replace(precision="float32")
    assert table(exact.score(split), split) == pytest.approx(expected, abs=1e-4)
    assert exact.loaded.session.precision == "float32"


@pytest.mark.parametrize("change", [{"hidden_act": "relu"}, {"is_decoder": True}])
def test_a_model_that_the_graph_gets_wrong_stays_on_torch(change, saved, exam):
    folder, model, tokenizer = saved("bert", **change)
    split = exam.select(list(exam.queries)[:2])
    run = CrossEncoder(model=folder, output="log-odds", precision="int8").score(split)
    assert not graphs()
    assert table(run, split) == pytest.approx(stock(model, tokenizer, split), abs=0.02)


def test_large_weights_on_large_inputs_overflow_no_sum(saved, exam, monkeypatch):
    monkeypatch.setattr("coliee_hf.models.exporting._SHARE_OF_SPREAD", 100)
    folder, model, tokenizer = saved("bert")
    attention = model.bert.encoder.layer[0].attention
    attention.self.value.bias.data += 20
    output = attention.output.dense
    output.weight.data[::2] = 0.02
    output.bias.data -= 20 * output.weight.data.sum(1)
    model.save_pretrained(folder)
    split = exam.select(list(exam.queries)[:1])
    run = CrossEncoder(model=folder, output="log-odds", precision="int8").score(split)
    assert graphs() == ["float32", "int8"]
    assert table(run, split) == pytest.approx(stock(model, tokenizer, split), abs=0.03)


def merges_tokens():
    (file,) = home().glob("exports/*/int8.onnx")
    return "TopK" in {node.op_type for node in onnx.load(file).graph.node}


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_a_merged_token_counts_for_all_that_it_stands_for(kind, saved, monkeypatch):
    """With no positions, a word's repeats are equal, so merging them must change nothing."""
    monkeypatch.setattr("coliee_hf.models.exporting._SHARE_OF_SPREAD", 100)
    folder, model, tokenizer = saved(kind, num_hidden_layers=4, initializer_range=0.06)
    model.base_model.embeddings.position_embeddings.weight.data.zero_()
    for layer in model.base_model.encoder.layer[-2:]:
        layer.attention.output.dense.weight.data *= 10
    model.save_pretrained(folder)
    counts = [(1, 1), (46, 46), (200, 200), (250, 240), (220, 260)]
    split = Split({"q": "the"}, Corpus({f"{a} {b}": "the " * a + "is " * b for a, b in counts}))
    run = CrossEncoder(model=folder, output="log-odds", precision="int8").score(split)
    assert merges_tokens()
    assert table(run, split) == pytest.approx(stock(model, tokenizer, split), abs=0.025)


def test_a_model_that_merging_would_harm_runs_in_int8_without(saved, exam, monkeypatch):
    monkeypatch.setattr("coliee_hf.models.graph._NEVER_MERGED", -20)
    folder, *_ = saved("bert", num_hidden_layers=4, initializer_range=0.1)
    CrossEncoder(model=folder, precision="int8").score(exam.select(list(exam.queries)[:1]))
    assert not merges_tokens()


def test_a_large_job_runs_in_int8_and_keeps_its_decisions(saved, exam):
    folder, model, tokenizer = saved("bert")
    expected = stock(model, tokenizer, exam)
    model.classifier.bias.data[1] -= float(np.median(expected)) + 1e-3
    expected -= np.median(expected) + 1e-3
    model.save_pretrained(folder)
    scorer = CrossEncoder(model=folder, output="log-odds")
    scorer.score(exam.select(list(exam.queries)[:1]))
    assert not graphs()
    found = table(scorer.score(exam), exam)
    assert graphs() == ["float32", "int8"] and abs(found - expected).max() > 1e-4
    assert (found.argmax(axis=1) == expected.argmax(axis=1)).all()

    (check,) = home().glob("exports/*/export.json")
    check.write_text('{"int8_error": 1e-9}')  # as if its few texts had been lucky
    texts = [document.text for document in exam.documents.values()]
    rows = [{"query": query, "candidates": texts} for query in exam.queries.values()]
    replies = transformers.pipeline("coliee-entailment", model=folder)(rows)
    selected = [{c["id"] for c in reply["candidates"] if c["selected"]} for reply in replies]
    assert selected == [set(np.flatnonzero(row > 0)) for row in expected]


def test_a_saved_system_scores_one_query_as_it_scored_all(saved, tmp_path):
    folder, *_ = saved("bert")
    data = coliee_hf.load("task3")
    scorer = coliee_hf.scorers.Rerank(
        first=coliee_hf.scorers.BM25(), second=CrossEncoder(model=folder), depth=8
    )
    result = coliee_hf.conduct(scorer, data)
    run, (query, *_) = result.save(tmp_path / "run"), data.test.queries
    assert (
        json.loads((run / "model/coliee.json").read_text())["scorer"]["second"]["precision"]
        == "int8"
    )
    os.environ["COLIEE_CACHE"] = str(tmp_path / "another")
    again = coliee_hf.conduct(run, replace(data, test=data.test.select([query])))
    assert again.outcome.run[query] == result.outcome.run[query]


def test_a_pipeline_follows_a_model_that_is_changed_in_place(saved, exam):
    folder, *_ = saved("bert")
    texts = [document.text for document in exam.documents.values()]
    rows = [{"query": query, "candidates": texts} for query in exam.queries.values()]
    judge = transformers.pipeline("coliee-entailment", model=folder)
    judge(rows)
    assert "int8" in graphs()
    with torch.no_grad():
        judge.model.classifier.bias[1] -= 50
    assert max(reply["score"] for reply in judge(rows)) < 1e-6


@pytest.mark.parametrize(("kind", "pooling"), [("bert", "cls"), ("mpnet", "mean")])
def test_an_exported_embedder_agrees_with_sentence_transformers(kind, pooling, saved, exam):
    from sentence_transformers import SentenceTransformer

    folder, *_ = saved(kind, transformers.AutoModel)
    theirs = SentenceTransformer(folder, prompts={"query": "Ask: ", "document": "Law: "})
    theirs[1].pooling_mode = pooling
    theirs.save(folder)
    theirs = SentenceTransformer(folder)
    texts = [document.text for document in exam.documents.values()]
    queries = theirs.encode_query(list(exam.queries.values()))
    expected = theirs.similarity(queries, theirs.encode_document(texts)).numpy()
    for precision, error in {"int8": 5e-3, "float32": 1e-5}.items():
        run = Dense(model=folder, precision=precision).score(exam)
        assert table(run, exam) == pytest.approx(expected, abs=error)
    assert graphs() == ["float32", "int8"]


OLD_POOLING = {"word_embedding_dimension": 128, "pooling_mode_mean_tokens": False}


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("1_Pooling/config", OLD_POOLING | {"pooling_mode_cls_token": True}),
        ("1_Pooling/config", OLD_POOLING | {"pooling_mode_max_tokens": True}),
        ("1_Pooling/config", {"embedding_dimension": 128, "pooling_mode": ["mean", "cls"]}),
        ("sentence_bert_config", {"max_seq_length": 256, "do_lower_case": True}),
        ("sentence_bert_config", {"query_length": 6}),
        ("config_sentence_transformers", {"truncate_dim": 16}),
        ("config_sentence_transformers", {"prompts": {"passage": "Law: "}}),
    ],
)
def test_an_embedders_own_settings_hold_on_each_backend(file, content, saved, exam):
    from sentence_transformers import SentenceTransformer

    folder, _, tokenizer = saved("bert", transformers.AutoModel)
    type(tokenizer)(vocab=tokenizer.get_vocab(), do_lower_case=False).save_pretrained(folder)
    SentenceTransformer(folder).save(folder)
    Path(folder, f"{file}.json").write_text(json.dumps(content))
    theirs, texts = SentenceTransformer(folder), [d.text for d in exam.documents.values()]
    queries = theirs.encode_query(list(exam.queries.values()))
    expected = theirs.similarity(queries, theirs.encode_document(texts)).numpy()
    for precision, error in {"float32": 1e-5, "int8": 5e-3}.items():
        run = Dense(model=folder, precision=precision).score(exam)
        assert table(run, exam) == pytest.approx(expected, abs=error)


@pytest.mark.slow
def test_a_small_run_with_embeddings_imports_only_what_runs_the_model(saved):
    folder, *_ = saved("bert", transformers.AutoModel)
    code = f"""
import sys, coliee_hf
coliee_hf.conduct("task3", settings=["model=" + {folder!r}])
print({{"pandas", "sentence_transformers", "sklearn"}} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


@pytest.mark.slow
def test_an_exported_embedder_needs_no_torch_and_leaves_no_telemetry(saved, exam, tmp_path):
    folder, *_ = saved("bert", transformers.AutoModel)
    Dense(model=folder, precision="int8").score(exam)
    code = f"""
import sys
from coliee_hf.scorers import Dense
Dense(model={folder!r}, precision="int8", device="cpu").index(["A text."])
assert "onnxruntime" in sys.modules and not {{"torch", "transformers"}} & sys.modules.keys()
"""
    (user := tmp_path / "user").mkdir()
    clean = {k: v for k, v in os.environ.items() if k not in ("ORT_DISABLE_TELEMETRY", "CI")}
    clean |= {"HOME": str(user), "XDG_CACHE_HOME": str(user)}
    subprocess.run([sys.executable, "-c", code], env=clean, check=True)
    assert not list(user.iterdir())
