import json
import re
import subprocess
import sys

import datasets
import pytest
import torch
import transformers
from transformers import pipeline

import coliee_hf
from coliee_hf import ColieeError, Corpus, Split
from coliee_hf.data import SAMPLE
from coliee_hf.experiment import conduct
from coliee_hf.scorers import BM25, CrossEncoder
from coliee_hf.training.settings import Settings

TEXTS = ["The tenant pays rent.", "A gift of land is void unless it is in writing.", "A sale."]
INPUTS = [
    {"query": f"A {word} is void.", "candidates": TEXTS[n:]}
    for n, word in enumerate(["gift", "sale", "loan", "lease"])
]


@pytest.fixture(scope="module")
def entail(tiny):
    return pipeline("coliee-entailment", model=tiny, dtype="float32")


def rounded(result):
    return json.loads(json.dumps(result), parse_float=lambda text: round(float(text), 4))


def test_the_shapes_of_results(entail, tiny):
    result = entail(INPUTS[0])
    assert isinstance(entail, transformers.Pipeline)
    rows = result["candidates"]
    assert sorted(row["id"] for row in rows) == [0, 1, 2]
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert [row["selected"] for row in rows] == [row["score"] >= 0.5 for row in rows]
    assert (result["label"], result["score"]) == ("NY"[rows[0]["selected"]], rows[0]["score"])
    named = {"query": INPUTS[0]["query"], "candidates": dict(zip("abc", TEXTS, strict=True))}
    found = pipeline("coliee-retrieval", model=tiny, dtype=torch.float32, device="cpu")(named)
    assert [row["id"] for row in found] == ["abc"[row["id"]] for row in rows]
    assert [row["selected"] for row in found] == [True, False, False]
    assert entail(INPUTS[3]) == {"label": "N", "score": 0.0, "candidates": []}


@pytest.mark.parametrize("container", [list, tuple, iter, datasets.Dataset.from_list])
@pytest.mark.parametrize("batch_size", [None, 1, 2])
def test_one_result_an_input_in_order(entail, container, batch_size):
    results = list(entail(container(INPUTS), batch_size=batch_size))
    assert rounded(results) == rounded([entail(given) for given in INPUTS])
    assert entail([]) == []


def test_batch_size_bounds_each_forward_pass(entail):
    sizes = []
    with entail.model.register_forward_hook(lambda _, __, out: sizes.append(len(out.logits))):
        entail(INPUTS, batch_size=4)
    assert sizes == [4, 2]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"question": "x", "candidates": []}, 'as "query"; got the keys'),
        ({"query": "x", "documents": ["y"]}, "Unknown key 'documents'"),
        ({"query": " ", "candidates": ["y"]}, "query is empty"),
        ({"query": "x", "candidates": "y"}, "list or a dict of texts"),
        ({"query": "x", "candidates": [None]}, r"candidates\[0\] must be a text"),
        ("a statement", "corpus= or data_dir="),
        (None, "got NoneType"),
    ],
)
def test_bad_input_names_the_cause(entail, given, message):
    with pytest.raises(ColieeError, match=message):
        entail(given)


def test_the_end_of_a_700_token_pair_decides():
    pool = Corpus({mark: f"land owner {mark} land" for mark in ("void", "gift")})
    split = Split(
        {str(n): "court" for n in range(60)}, pool, gold={str(n): ["void"] for n in range(60)}
    )
    stage = {"kind": "labels", "learning_rate": 3e-3, "epochs": 5}
    trained = CrossEncoder(model="tiny", stages={"s": stage}).fit(split, Settings())
    tokenizer = transformers.AutoTokenizer.from_pretrained(trained.model, model_max_length=16)
    judge = pipeline("coliee-entailment", model=trained.model, tokenizer=tokenizer)
    labels = [
        judge({"query": "court", "candidates": ["land gift " * 350 + end]})["label"]
        for end in ("land owner void land", "gift")
    ]
    assert labels == ["Y", "N"]


def test_a_corpus_is_indexed_once(tiny, monkeypatch):
    built, index = [], BM25.index
    monkeypatch.setattr(BM25, "index", lambda self, texts: built.append(1) or index(self, texts))
    corpus = [*TEXTS, *(f"filler {n}" for n in range(100))]
    retrieve = pipeline("coliee-retrieval", model=tiny, corpus=corpus, depth=1)
    assert [rows[0]["id"] for rows in retrieve(["rent", "gift"])] == [0, 1]
    assert retrieve("sale", corpus=corpus)[0]["id"] == 2
    assert len(built) == 1
    assert retrieve("sale", corpus={"other": "A sale."})[0]["id"] == "other"


def test_an_untuned_head_never_answers(fitted):
    with pytest.raises(ColieeError, match="coliee run jnlp/task4-lawfulness"):
        pipeline("coliee-lawfulness")
    encoder = conduct("jnlp/bert-law", settings=["size=tiny"]).system.scorer.model
    for task in ("entailment", "retrieval", "lawfulness"):
        for model in (encoder, fitted("jnlp/bert-cc") / "model"):
            with pytest.raises(ColieeError, match=r"no trained|pretrained model|Train one"):
                pipeline(f"coliee-{task}", model=model)


@pytest.mark.parametrize(
    ("recipe", "shape"),
    [
        ("task1", "retrieval"),
        ("task2", "retrieval"),
        ("task3", "retrieval"),
        ("task4", "entailment"),
        ("task3-bm25", "retrieval"),
        ("jnlp/task1-bmw25", "retrieval"),
        ("jnlp/task2-bmwt", "retrieval"),
        ("jnlp/task3-ensemble", "retrieval"),
        ("jnlp/task4-entailment", "entailment"),
        ("jnlp/task4-bert-law", "lawfulness"),
    ],
)
def test_a_saved_system_answers_as_the_run_did(recipe, shape, fitted):
    settings = [] if recipe in ("task1", "task3-bm25") else ["precision=float32"]
    outcome = conduct(recipe, settings=["size=tiny", *settings]).outcome
    rows = coliee_hf.load_dataset(f"coliee_{outcome.data.task}", split="test")
    system = pipeline(f"coliee-{shape}", model=fitted(recipe, *settings) / "model", data_dir=SAMPLE)
    for row, result in zip(rows, system(rows), strict=True):
        ranking, answer = outcome.run[row["id"]], outcome.answers[row["id"]]
        if shape != "retrieval":
            assert result["label"] == "NY"[bool(answer)]
            assert result["score"] == pytest.approx(max(ranking.values()), abs=1e-4)
        else:
            assert [found["id"] for found in result if found["selected"]] == answer
            assert [found["score"] for found in result] == pytest.approx(
                [ranking[found["id"]] for found in result], abs=1e-4
            )


def test_a_pipeline_saves_and_loads_again(fitted, tmp_path):
    first = pipeline("coliee-retrieval", model=fitted("jnlp/task3-ensemble") / "model")
    first.save_pretrained(tmp_path)
    assert pipeline("coliee-retrieval", model=tmp_path)(INPUTS) == first(INPUTS)


def test_past_questions_must_be_supplied(fitted, tmp_path):
    pipeline("coliee-retrieval", model=fitted("task3-lexical") / "model").save_pretrained(tmp_path)
    saved = tmp_path / "coliee.json"
    saved.write_text(saved.read_text().replace('"source": "sample"', '"source": "coliee"'))
    with pytest.raises(ColieeError, match="data_dir="):
        pipeline("coliee-retrieval", model=tmp_path)(INPUTS[0])


@pytest.mark.parametrize("recipe", ["task3", "task4", "jnlp/task4-lawfulness", "jnlp/bert-law"])
def test_the_snippet_of_a_card_runs(recipe, fitted, capsys):
    from huggingface_hub import ModelCard

    model = fitted(recipe) / "model"
    card = ModelCard.load(model / "README.md")
    assert "sample model" in card.text
    assert "no legal advice" in card.text
    metrics = json.loads((model.parent / "metrics.json").read_text())
    measured = {
        r.metric_type: r.metric_value
        for r in card.data.eval_results or []
        if r.dataset_split == "test"
    }
    assert measured == {
        k: round(v, 4)
        for k, v in metrics.items()
        if k in ("precision", "recall", "f2", "map", "accuracy")
    }
    (snippet,) = re.findall(r"(?s)```python\n(.*?)```", card.text)
    exec(snippet.replace("path/to/model", str(model)), {})
    assert re.search(r"'score'|torch.Size", capsys.readouterr().out)


def test_a_recipes_own_words_stay_text_in_its_card(fitted):
    from huggingface_hub import ModelCard

    name = "<script>x</script>\n---\n[a](b) ```"
    card = ModelCard.load(fitted("task3-bm25", f"name={name}") / "model/README.md")
    assert card.data.model_name == name
    prose = [line for line in card.text.splitlines() if not line.startswith("    ")]
    assert not re.search(r"<script|\]\(b", "\n".join(prose))


@pytest.mark.slow
def test_the_default_models():
    law = "A tenant must not sublet without the landlord's consent."
    judge = pipeline("coliee-entailment")
    statements = [
        "Subletting requires the landlord's consent.",
        "A tenant may sublet without consent.",
    ]
    assert [judge({"query": s, "candidates": [law]})["label"] for s in statements] == ["Y", "N"]
    long = "The garden has old trees, and a path leads to the gate. " * 55 + law
    assert len(judge.tokenizer.tokenize(long)) > 700
    assert judge({"query": statements[0], "candidates": [long]})["label"] == "Y"
    found = pipeline("coliee-retrieval")({"query": "May I sublet?", "candidates": [*TEXTS, law]})
    assert found[0]["id"] == 3


@pytest.mark.slow
def test_the_names_are_registered_when_transformers_comes_first():
    code = "import transformers.pipelines as p, coliee_hf; p.check_task('coliee-retrieval')"
    subprocess.run([sys.executable, "-c", code], check=True)
