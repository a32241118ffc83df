import json
import os
import random
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForSequenceClassification

from coliee_hf import Corpus, Split
from coliee_hf.data import SAMPLE
from coliee_hf.scorers import CrossEncoder, CrossFit, LanguageModel, Ranker, TfIdf
from coliee_hf.split import Document, Statement
from coliee_hf.training.settings import Settings
from coliee_hf.training.stages import Labels

FILLER = ["person", "land", "notice", "period", "court", "owner", "price", "goods"]
QUICK = {"kind": "labels", "epochs": 4, "learning_rate": 3e-3}


def marked(seed, size, shuffled=False):
    """The gold document is the one that says "void", and so is a true statement."""
    chance = random.Random(seed)

    def text(mark):
        return " ".join(chance.sample([*chance.choices(FILLER, k=4), mark], 5))

    queries, candidates, gold, labels = {}, {}, {}, {}
    for name in (f"{seed}-{n}" for n in range(size)):
        right, label = chance.choice("abcd"), chance.choice("YN")
        queries[name] = text("void" if label == "Y" else "gift")
        candidates[name] = Corpus({d: text("void" if d == right else "gift") for d in "abcd"})
        gold[name] = [chance.choice("abcd") if shuffled else right]
        labels[name] = chance.choice("YN") if shuffled else label
    return Split(queries, candidates=candidates, gold=gold, labels=labels)


def precision(scorer):
    test = marked(1, 60)
    run = scorer.score(test.unlabelled())
    return sum(next(iter(run[query])) in gold for query, gold in test.gold.items()) / 60


@pytest.mark.parametrize(
    "scorer",
    [
        CrossEncoder(model="tiny", stages={"s": QUICK}),
        CrossEncoder(model="tiny", stages={"s": QUICK | {"objective": "regression"}}),
        CrossEncoder(
            model="tiny", stages={"s": QUICK | {"objective": "listwise", "batch_size": 4}}
        ),
        LanguageModel(
            model="tiny-lm",
            prompt="{document} : {query} ?",
            stages={"s": QUICK | {"lora": 8, "learning_rate": 1e-2}},
        ),
    ],
    ids=["classification", "regression", "listwise", "lora"],
)
def test_a_pair_stage_learns_a_signal_and_no_noise(scorer):
    assert precision(scorer.fit(marked(0, 100), Settings())) > 0.9
    assert precision(scorer.fit(marked(0, 100, shuffled=True), Settings())) < 0.6


@pytest.mark.parametrize(("shuffled", "low", "high"), [(False, 0.9, 1), (True, 0.2, 0.7)])
def test_a_single_text_stage_learns_a_signal_and_no_noise(shuffled, low, high):
    stage, settings = QUICK | {"target": "statements", "held_out": 0.25}, Settings()
    CrossEncoder(model="tiny", alone=True, stages={"s": stage}).fit(
        marked(0, 300, shuffled), settings
    )
    assert low <= settings.notes[0]["held_out_accuracy"] <= high


@pytest.mark.parametrize(("calibrate", "share"), [(False, 1 / 2), (True, 1 / 4)])
def test_sampled_negatives_are_corrected_for(calibrate, share):
    """With nothing to learn, a classifier gives the share of positives: one in four, of all."""
    stage = QUICK | {"negatives": 1, "calibrate": calibrate, "epochs": 2}
    fitted = CrossEncoder(model="tiny", stages={"s": stage}).fit(marked(0, 300, True), Settings())
    scores = [score for own in fitted.score(marked(1, 20)).values() for score in own.values()]
    assert sum(scores) / len(scores) == pytest.approx(share, abs=0.07)


@pytest.mark.parametrize(("first_stage", "hardest"), [(None, "near"), ({"far": 1.0}, "far")])
def test_only_the_hardest_negatives_are_learnt_from(first_stage, hardest):
    texts = {"far": "price goods", "gold": "void gift", "near": "void land", "x": "a", "y": "court"}

    def weights(documents, shortlist=None, **options):
        split = Split({"q": "A void gift."}, Corpus(documents), gold={"q": ["gold"]})
        split = split.narrow({"q": shortlist | {"near": 0.5, "gold": 0.0}}) if shortlist else split
        scorer = CrossEncoder(model="tiny", stages={"s": QUICK | options})
        return load_file(Path(scorer.fit(split, Settings()).model, "model.safetensors"))

    found = weights(texts, first_stage, hardest=1)
    expected = weights({name: texts[name] for name in ("gold", hardest)})
    assert all(found[name].equal(expected[name]) for name in expected)


def test_a_regression_starts_from_a_trained_heads_own_scale():
    trained = CrossEncoder(model="tiny", stages={"s": QUICK}).fit(marked(0, 100), Settings())
    stage = QUICK | {"objective": "regression", "epochs": 1, "learning_rate": 1e-5}
    trained.replace(stages={"s": Labels(**stage)}).fit(marked(2, 40), settings := Settings())
    assert max(settings.notes[0]["loss"]) < 0.25  # which a constant answer would reach


def test_a_practice_stage_learns_the_statements_labels():
    def practised(split):
        own = [Statement(text, split.labels[q], ("1",)) for q, text in split.queries.items()]
        return replace(split, documents=Corpus({"1": Document("A rule.", statements=(*own,))}))

    scorer = CrossEncoder(model="tiny", stages={"s": QUICK | {"kind": "practice"}})
    fitted, test = scorer.fit(practised(marked(0, 300)).select([]), Settings()), marked(1, 60)
    run = fitted.score(Split(test.queries, Corpus({"1": "A rule."})))
    assert sum("NY"[run[query]["1"] > 0.5] == label for query, label in test.labels.items()) > 54


def test_frozen_layers_stay_as_they_are(tiny):
    scorer = CrossEncoder(model="tiny", stages={"s": QUICK | {"frozen": 0.5, "epochs": 1}})
    trained = Path(scorer.fit(marked(0, 20), Settings()).model)
    before, after = (load_file(folder / "model.safetensors") for folder in (tiny, trained))
    for name in filter(lambda name: name.endswith("weight"), before):
        assert before[name].equal(after[name]) == ("embeddings" in name or "layer.0" in name)


def test_masked_lm_learns_order_and_no_noise(tmp_path):
    """With every word equally common, only the context can bring the loss below log 8."""
    chance, losses = random.Random(0), {}
    for name, draw in [
        ("ordered", lambda: [chance.choice(FILLER)] * 14),
        ("noise", lambda: chance.choices(FILLER, k=14)),
    ]:
        corpus = tmp_path / f"{name}.txt"
        corpus.write_text("\n".join(" ".join(draw()) for _ in range(1500)))
        stage = {
            "kind": "masked-lm",
            "text": "corpus",
            "max_length": 16,
            "learning_rate": 5e-3,
            "epochs": 2,
        }
        settings = Settings(corpus=str(corpus))
        CrossEncoder(model="tiny", stages={"s": stage}).fit(Split({}), settings)
        losses[name] = settings.notes[0]["held_out_loss"]
    assert losses["ordered"][0] > 5
    assert losses["ordered"][-1] < 1 < 1.5 < losses["noise"][-1]


def test_a_classifier_still_ranks_after_masked_lm():
    trained = CrossEncoder(model="tiny", stages={"s": QUICK}).fit(marked(0, 100), Settings())
    stage = {"kind": "masked-lm", "max_length": 16, "epochs": 1}
    adapted = CrossEncoder(model=trained.model, stages={"s": stage}).fit(marked(2, 40), Settings())
    before, after = (load_file(Path(s.model, "model.safetensors")) for s in (trained, adapted))
    for name in filter(lambda name: name.endswith("weight"), before):
        assert before[name].equal(after[name]) == ("pooler" in name or "classifier" in name)
    assert precision(adapted) > 0.9


def test_a_new_vocabulary_fits_its_text_better_than_its_base(fitted):
    run = fitted("jnlp/bert-law", "min_documents=1")
    notes = json.loads((run / "training.json").read_text())[0]
    vocabulary = json.loads((run / "model/tokenizer.json").read_text())["model"]["vocab"]
    assert notes["shared_tokens"] + notes["only_new_tokens"] == len(vocabulary) > 500
    assert notes["tokens_per_word"] < notes["base_tokens_per_word"]
    assert f"{notes['shared_tokens']:,} shared" in (run / "model/vocabulary.svg").read_text()


class Killed(Exception):
    pass


@pytest.mark.parametrize(
    "stage",
    [
        QUICK | {"epochs": 2, "negatives": 2},
        {"kind": "masked-lm", "text": "corpus", "max_length": 32},
    ],
    ids=["labels", "masked-lm"],
)
def test_a_resumed_training_gives_the_same_weights(stage, tmp_path, monkeypatch, caplog):
    scorer = CrossEncoder(model="tiny", stages={"s": stage | {"save_steps": 3}})
    split, corpus, seen = marked(0, 40), str(SAMPLE / "corpus"), []

    def kill(checkpoint):
        (checkpoint.parent / "checkpoint-99").mkdir()  # half-written, so not to be resumed from
        raise Killed

    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "straight"))
    straight = scorer.fit(split, Settings(corpus=corpus))
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "killed"))
    for _ in range(2):
        with pytest.raises(Killed):
            scorer.fit(split, Settings(corpus=corpus, on_checkpoint=kill))
    resumed = scorer.fit(split, Settings(corpus=corpus, on_checkpoint=seen.append))
    assert seen[0].name == "checkpoint-9"
    weights = [load_file(Path(s.model) / "model.safetensors") for s in (straight, resumed)]
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_a_stage_is_reused_until_an_input_changes():
    scorer = CrossEncoder(model="tiny", stages={"s": QUICK | {"epochs": 1}})
    first = Path(scorer.fit(marked(0, 8), Settings()).model)
    written = (first / "model.safetensors").stat().st_mtime_ns
    assert scorer.fit(marked(0, 8), Settings()).model == str(first)
    assert (first / "model.safetensors").stat().st_mtime_ns == written
    others = {
        scorer.fit(marked(0, 8, shuffled=True), Settings()).model,
        scorer.fit(marked(0, 8), Settings(seed=1)).model,
        scorer.replace(max_length=64).fit(marked(0, 8), Settings()).model,
    }
    assert len(others - {str(first)}) == 3


def test_a_run_says_that_it_waits_for_another_to_train_its_stage(caplog):
    scorer = CrossEncoder(model="tiny", stages={"s": QUICK | {"epochs": 1}})
    first = scorer.fit(marked(0, 8), Settings()).model
    assert "Waiting" not in caplog.text
    with ThreadPoolExecutor(1) as thread:
        with FileLock(Path(first).parent / "lock"):
            second = thread.submit(scorer.fit, marked(0, 8), Settings())
            deadline = time.monotonic() + 20
            while "Waiting for another run" not in caplog.text and time.monotonic() < deadline:
                time.sleep(0.01)
            assert "Waiting for another run" in caplog.text
            assert not second.done()
        assert second.result().model == first


def test_truncated_pairs_are_counted():
    pool = Corpus({"long": "land " * 100, "short": "land"})
    split, settings = Split({"q": "void"}, pool, gold={"q": ["long"]}), Settings()
    CrossEncoder(model="tiny", max_length=32, stages={"s": QUICK}).fit(split, settings)
    assert (settings.notes[0]["pairs"], settings.notes[0]["truncated_pairs"]) == (2, 1)


def test_a_ranker_learns_from_scores_that_are_out_of_fold():
    """A model that has memorised noise must not look good on the queries it was trained on."""
    noise = marked(0, 40, shuffled=True)
    model = CrossEncoder(
        model="tiny", stages={"s": QUICK | {"epochs": 50, "objective": "listwise"}}
    )
    ranker = Ranker(parts={"model": model, "words": TfIdf()}).fit(noise, Settings())
    assert isinstance(ranker.parts["model"], CrossFit)

    def hits(scorer):
        return sum(
            next(iter(ranking)) in noise.gold[q] for q, ranking in scorer.score(noise).items()
        )

    assert hits(ranker.parts["model"]) < 18 < 28 < hits(model.fit(noise, Settings()))


@pytest.mark.slow
def test_two_processes_train_one_model_and_score_as_one_does(coliee, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={port}"]
    run = ["jnlp/task3-bert-cc", "--set=size=tiny", "--set=precision=float32", "--out=two"]
    environment = os.environ | {
        "ACCELERATE_USE_CPU": "true",
        "COLIEE_CACHE": str(tmp_path / "cache"),
    }
    done = subprocess.run(
        [sys.executable, *launch, Path(__file__).parents[1] / "train.py", *run],
        cwd=tmp_path,
        env=environment | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Written to") == 1
    assert len(list(tmp_path.glob("cache/scores/*.sqlite"))) == 2
    assert (
        json.loads((tmp_path / "two/training.json").read_text())[1]["steps"] == 2
    )  # 48 / (2 × 16)
    assert coliee("run", tmp_path / "two", "--out", tmp_path / "one").code == 0
    two, one = (
        [line.split() for line in (tmp_path / name / "submission-L.txt").read_text().splitlines()]
        for name in ("two", "one")
    )
    assert len(two) == len(one) == 22 * 56
    assert {(r[0], r[2]): float(r[4]) for r in two} == pytest.approx(
        {(r[0], r[2]): float(r[4]) for r in one}, abs=1e-5
    )


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("bert", {}),
        ("mpnet", {}),
        ("deberta-v2", {"relative_attention": True, "norm_rel_ebd": "layer_norm"}),
    ],
)
def test_no_gradient_goes_through_frozen_layers(kind, options):
    from coliee_hf.training.memory import fit_batch
    from coliee_hf.training.pairs import freeze

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "vocab_size": 8}
    sizes |= {"num_hidden_layers": 2, "pooler_hidden_size": 8, "pos_att_type": ["c2p"]}
    config = AutoConfig.for_model(kind, **sizes, **options)
    freeze(model := AutoModelForSequenceClassification.from_config(config).train(), 0.5)
    fit_batch(model, 10**9)
    states = model(torch.tensor([[1, 2, 3]]), output_hidden_states=True).hidden_states
    assert [state.requires_grad for state in states] == [False, False, True]


def test_recomputing_activations_changes_no_weight(tmp_path, monkeypatch):
    from coliee_hf.training import memory

    weights = []
    for most in (10**9, 0):
        monkeypatch.setattr(memory, "_MOST_ACTIVATIONS", most)
        monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / str(most)))
        trained = CrossEncoder(model="tiny", stages={"s": QUICK}).fit(marked(0, 8), Settings())
        weights.append(load_file(Path(trained.model) / "model.safetensors"))
    torch.testing.assert_close(*weights)
