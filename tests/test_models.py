"""Scorers with a model, against the stock libraries."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from coliee_hf import Corpus, Split
from coliee_hf.models.loading import locate
from coliee_hf.scorers import CrossEncoder, Dense, LanguageModel

DOCS = {
    "a": "The tenant pays rent.",
    "b": "A gift of land is void unless it is in writing.",
    "c": "x",
}
QUERY = "A gift is void."
SPLIT = Split({"q": QUERY}, Corpus(DOCS))
TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}


@pytest.mark.parametrize(
    ("family", "labels", "expected"),
    [
        ("bert", ["LABEL_0"], lambda logits: logits.sigmoid()[0]),
        ("roberta", ["LABEL_0", "LABEL_1"], lambda logits: logits.softmax(0)[1]),
        ("electra", ["yes", "no"], lambda logits: logits.softmax(0)[0]),
        ("deberta-v2", ["contradiction", "entailment", "neutral"], lambda x: x.softmax(0)[1]),
        ("bert", ["ENTAILMENT", "NEUTRAL", "CONTRADICTION"], lambda x: x.softmax(0)[0]),
        ("distilbert", ["not_entailment", "entailment"], lambda logits: logits.softmax(0)[1]),
    ],
)
def test_a_cross_encoder_equals_the_stock_model(family, labels, expected, tiny, tmp_path):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    if family == "distilbert":
        tokenizer = transformers.DistilBertTokenizer(vocab=tokenizer.get_vocab())
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        id2label=dict(enumerate(labels)),
        initializer_range=0.3,
        pad_token_id=0,
        **TINY,
    )
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    ranking = CrossEncoder(model=str(tmp_path), precision="float32").score(SPLIT)["q"]
    for name, doc in DOCS.items():
        pair = (doc, QUERY) if "entailment" in str(labels).lower() else (QUERY, doc)
        logits = model(**tokenizer(*pair, return_tensors="pt")).logits[0]
        assert ranking[name] == pytest.approx(expected(logits).item(), abs=1e-5)


@pytest.mark.parametrize("words", [0, 39, 40, 41, 69, 70, 71, 200])
def test_a_long_document_scores_as_the_best_of_the_tokenizers_own_windows(words, tiny, tmp_path):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer), num_labels=1, initializer_range=0.3, **TINY
    )
    model = transformers.BertForSequenceClassification(config).eval()
    known = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha())
    text = " ".join(np.random.default_rng(words).choice(known, words))
    windows = tokenizer(
        ["a"],
        [text],
        max_length=44,
        stride=10,
        truncation="only_second",
        return_overflowing_tokens=True,
    )
    scorer = CrossEncoder(model=str(tiny), max_length=44, output="log-odds", precision="float32")
    split = Split({"q": "a"}, Corpus({"d": text}))
    for sign in (1, -1):  # so that the worst window counts too
        model.classifier.weight.data *= sign
        expected = max(
            model(torch.tensor([ids]), token_type_ids=torch.tensor([types])).logits.item()
            for ids, types in zip(windows.input_ids, windows.token_type_ids, strict=True)
        )
        found = scorer.holding(model, tokenizer).score(split)
        assert found["q"]["d"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("document", ["", "land", "land " * 200])
def test_a_query_that_fills_the_window_is_scored(document):
    split = Split({"q": "gift " * 200}, Corpus({"d": document}))
    assert 0 < CrossEncoder(model="tiny", max_length=44).score(split)["q"]["d"] < 1


def test_dense_equals_sentence_transformers(tiny):
    vectors = SentenceTransformer(str(tiny)).encode(
        [QUERY, *DOCS.values()], normalize_embeddings=True
    )
    ranking = Dense(model="tiny", precision="float32").score(SPLIT)["q"]
    assert [ranking[name] for name in DOCS] == pytest.approx(vectors[1:] @ vectors[0], abs=1e-5)


def test_dense_reads_a_long_text_to_its_end():
    pool = Corpus({end: "land " * 900 + f"{end} " * 40 for end in ("gift", "void")})
    ranking = Dense(model="tiny", precision="float32").score(Split({"q": "gift"}, pool))["q"]
    assert ranking["gift"] != pytest.approx(ranking["void"], abs=1e-4)


@pytest.mark.parametrize("seq2seq", [False, True])
def test_a_language_model_gives_the_odds_of_yes(seq2seq, tmp_path):
    folder = locate("tiny-lm")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    if seq2seq:
        shape = {"d_model": 16, "d_ff": 16, "num_layers": 1, "num_heads": 2, "d_kv": 8}
        config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **shape)
        model, folder = transformers.T5ForConditionalGeneration(config).eval(), tmp_path
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    scorer = LanguageModel(model=str(folder), precision="float32", output="log-odds")
    ranking = scorer.score(SPLIT)["q"]
    for name, doc in DOCS.items():
        ids = tokenizer(
            scorer.prompt.format(document=doc, query=QUERY), return_tensors="pt"
        ).input_ids
        inputs = (
            {"input_ids": ids, "decoder_input_ids": ids[:, :1] * 0}
            if seq2seq
            else {"input_ids": ids[:, :-1]}
        )
        yes, no = model(**inputs).logits[0, -1, tokenizer.convert_tokens_to_ids(["yes", "no"])]
        assert ranking[name] == pytest.approx((yes - no).item(), abs=1e-4)


def test_worked_examples_are_the_nearest_of_other_exams():
    past = Split(
        {"near": "A gift is valid.", "far": "Rent is due.", "same": QUERY},
        Corpus(DOCS),
        gold={"near": ["b"], "far": ["a"], "same": ["b"]},
        labels={"near": "N", "far": "Y", "same": "Y"},
        groups={"near": "H29", "far": "H29", "same": "H30"},
    )
    split = Split({"q": QUERY}, Corpus(DOCS), groups={"q": "H30"}, history=past, yes_or_no=True)
    scorer = LanguageModel(model="tiny-lm", shots=1, prompt="Law: {document} So {query}? ")
    assert scorer.few_shot_prefixes(split) == {
        QUERY: f"{DOCS['b']} So A gift is valid.? no\n\nLaw: "
    }
    assert scorer.score(split) != scorer.replace(shots=0).score(split)


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("sharpness", [1, 8, 2000])
def test_bfloat16_on_a_cpu_stays_close_to_the_stock_model(sharpness, side, tiny, tmp_path):
    """The sharpest attention overflows an exponential that subtracts no maximum."""
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny, padding_side=side)
    config = transformers.RobertaConfig(
        vocab_size=len(tokenizer), num_labels=1, initializer_range=0.1, pad_token_id=0, **TINY
    )
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    for layer in model.base_model.encoder.layer:
        layer.attention.self.query.weight.data *= sharpness
        layer.attention.self.value.weight.data *= 3
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    scorer = CrossEncoder(model=str(tmp_path), precision="bfloat16", output="log-odds")
    ranking = scorer.score(SPLIT)["q"]
    batch = tokenizer([QUERY] * 3, [*DOCS.values()], padding=True, return_tensors="pt")
    expected = model(**batch).logits[:, 0].tolist()
    assert max(expected) - min(expected) > 0.05
    assert [ranking[name] for name in DOCS] == pytest.approx(expected, abs=0.01)


def test_many_batches_score_as_one_thread_does_and_leave_the_threads_alone():
    split = Split({"q": QUERY}, Corpus({f"d{n}": "land " * n + "is void" for n in range(40)}))
    scorer = CrossEncoder(model="tiny", precision="float32", output="log-odds", batch_size=3)
    before, runs = torch.get_num_threads(), []
    try:
        for threads in (1, 4):
            torch.set_num_threads(threads)
            runs.append(scorer.score(split)["q"])
            with ThreadPoolExecutor(1) as fresh:
                assert fresh.submit(torch.get_num_threads).result() == threads
    finally:
        torch.set_num_threads(before)
    assert runs[1] == pytest.approx(runs[0], abs=1e-6)
    assert np.ptp([*runs[0].values()]) > 1e-4
