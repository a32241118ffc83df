import json
import os
import shutil
import subprocess
import sys
import threading

import huggingface_hub
import pytest
from hub_stand_in import Hub
from transformers import pipeline

from coliee_hf.data import SAMPLE

TOKEN = "hf_stand_in_token"
ASKED = {
    "query": "A gift is void.",
    "candidates": ["The tenant pays rent.", "A gift of land is void."],
}


@pytest.fixture
def hub(monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", server.url)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server
        server.shutdown()


def elsewhere(code, hub, folder, **settings):
    """Run code against the stand-in, in a process with a hub cache and settings of its own."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= settings | {
        "HF_ENDPOINT": hub.url,
        "HF_TOKEN": TOKEN,
        "HF_HOME": str(folder),
        "HF_HUB_DISABLE_XET": "1",
    }
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.slow
def test_a_pushed_checkpoint_scores_the_same_without_this_package(hub, fitted, coliee, tmp_path):
    run = fitted("jnlp/task3-bert")
    assert coliee("push", run, "lab/model").code == 0
    assert hub.private == {"lab/model": True}
    assert b'model="lab/model"' in hub.repos["lab/model"]["README.md"]
    code = f"""
import json, sys
sys.modules["coliee_hf"] = None
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline
asked = {ASKED!r}
tokenizer = AutoTokenizer.from_pretrained("lab/model")
pair = tokenizer(asked["query"], asked["candidates"][0], return_tensors="pt")
model = AutoModelForSequenceClassification.from_pretrained("lab/model")
stock = model(**pair).logits.softmax(1)[0, 1]
print(json.dumps([pipeline(model="lab/model", trust_remote_code=True)(asked), stock.item()]))
"""
    theirs, stock = elsewhere(code, hub, tmp_path)
    ours = pipeline("coliee-retrieval", model=run / "model", dtype="float32")(ASKED)
    assert theirs == [row | {"score": pytest.approx(row["score"], abs=1e-4)} for row in ours]
    assert stock == pytest.approx(next(row["score"] for row in ours if row["id"] == 0), abs=1e-4)


@pytest.mark.slow
def test_a_pushed_ensemble_loads_by_its_id(hub, fitted, coliee, tmp_path):
    run = fitted("jnlp/task3-ensemble")
    assert coliee("push", run, "lab/model", "--public").code == 0
    assert hub.private == {"lab/model": False}
    code = f"""
import coliee_hf, json, transformers
print(json.dumps(transformers.pipeline("coliee-retrieval", model="lab/model")({ASKED!r})))
"""
    assert elsewhere(code, hub, tmp_path) == pipeline("coliee-retrieval", model=run / "model")(
        ASKED
    )


@pytest.mark.slow
def test_a_model_downloads_with_a_timeout_that_means_never(hub, tiny, tmp_path):
    hub.repos["lab/tiny"] = {file.name: file.read_bytes() for file in tiny.iterdir()}
    hub.private["lab/tiny"] = False
    code = """
from coliee_hf import Corpus, Split
from coliee_hf.scorers import CrossEncoder
split = Split({"q": "A gift."}, Corpus({"a": "Rent."}))
print(CrossEncoder(model="lab/tiny").score(split)["q"]["a"])
"""
    years = dict.fromkeys(["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"], "999999999")
    assert 0 < elsewhere(code, hub, tmp_path, **years) < 1


def sample_phrases():
    for file in [*SAMPLE.rglob("*.txt"), *SAMPLE.rglob("*.xml")]:
        for line in file.read_text().splitlines() if file.name != "README.txt" else ():
            words = line.split()
            yield from (" ".join(words[at : at + 6]).encode() for at in range(0, len(words) - 5, 6))


def test_no_text_path_or_token_is_uploaded(hub, fitted, coliee, tiny, tmp_path):
    pushing = ["--push-to-hub=lab/model", "--set=size=tiny", "--set=save_steps=1", "--set=seed=11"]
    local = [f"--set=model={tiny}", f"--set=corpus={SAMPLE / 'corpus'}", f"--data={SAMPLE}"]
    assert (
        coliee("run", "jnlp/task4-bert-law", *pushing, *local, "--out", tmp_path / "run").code == 0
    )
    assert "last-checkpoint/model.safetensors" in dict(hub.uploaded)
    for recipe in ("task1", "task2", "task3", "task4-large"):
        run = shutil.copytree(fitted(recipe), tmp_path / recipe)
        shutil.copy(run / "report.html", run / "model/notes.txt")
        assert coliee("push", run, "lab/model").code == 0
        listed = coliee("push", run, "lab/other", "--dry-run").out.split()
        assert set(hub.repos["lab/model"]) == set(listed)
    assert "lab/other" not in hub.repos
    assert all(
        name.endswith((".json", ".safetensors", ".py", ".md", ".svg")) for name, _ in hub.uploaded
    )
    everything = b"\n".join(
        {content for name, content in hub.uploaded if not name.endswith(".safetensors")}
    )
    everything += b"".join(
        {content[:20000] for _, content in hub.uploaded}
    )  # with each header of weights
    phrases = set(sample_phrases())
    assert any(phrase in (run / "report.html").read_bytes() for phrase in phrases)
    secrets = [TOKEN, str(tmp_path.parent), str(SAMPLE.parent), sys.prefix]
    assert [found for found in [*phrases, *map(str.encode, secrets)] if found in everything] == []


def test_a_missing_token_fails_before_training(hub, coliee, monkeypatch, tmp_path):
    monkeypatch.delenv("HF_TOKEN")
    monkeypatch.setattr(huggingface_hub.constants, "HF_TOKEN_PATH", str(tmp_path / "none"))
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    failed = coliee("run", "jnlp/task3-bert", "--set=size=tiny", "--push-to-hub=lab/model")
    assert (failed.code, "HF_TOKEN" in failed.err) == (1, True)
    assert not (tmp_path / "cache").exists()


def test_a_failed_upload_loses_nothing(hub, coliee, tmp_path):
    hub.refuse_commits = True
    settings = ["--set=size=tiny", "--set=save_steps=1", "--set=seed=12"]
    failed = coliee(
        "run", "jnlp/task4-lawfulness", *settings, "--push-to-hub=lab/m", "--out", tmp_path
    )
    assert (failed.code, f"coliee push {tmp_path} lab/m" in failed.err) == (1, True)
    hub.refuse_commits = False
    assert coliee("push", tmp_path, "lab/m").code == 0
    assert "model.safetensors" in hub.repos["lab/m"]


def test_a_public_repository_needs_the_flag(hub, fitted, coliee):
    hub.repos["lab/open"], hub.private["lab/open"] = {}, False
    refused = coliee("push", fitted("task3-bm25"), "lab/open")
    assert (refused.code, "--public" in refused.err, hub.uploaded) == (1, True, [])


def test_a_repository_is_replaced_only_if_it_is_ours_and_unedited(hub, fitted, coliee):
    run = fitted("task3-bm25")
    hub.repos["lab/theirs"], hub.private["lab/theirs"] = {"config.json": b"{}"}, True
    assert "did not upload" in coliee("push", run, "lab/theirs").err
    assert coliee("push", run, "lab/ours").code == 0
    hub.repos["lab/ours"]["notes.md"] = b"mine"
    assert coliee("push", fitted("task2-bm25"), "lab/ours").code == 0
    hub.repos["lab/ours"]["README.md"] += b"My words."
    before = json.dumps(hub.repos, default=repr)
    assert "README.md that was changed" in coliee("push", run, "lab/ours").err
    assert json.dumps(hub.repos, default=repr) == before
    assert (hub.repos["lab/theirs"], hub.repos["lab/ours"]["notes.md"]) == (
        {"config.json": b"{}"},
        b"mine",
    )


def test_a_pipeline_publishes_as_the_command_does(hub, fitted, coliee, tiny):
    run = fitted("jnlp/task3-ensemble")
    coliee("push", run, "lab/command")
    pipeline("coliee-retrieval", model=run / "model").push_to_hub("lab/pipeline")
    assert hub.repos["lab/pipeline"].keys() == hub.repos["lab/command"].keys()
    pipeline("coliee-retrieval", model=tiny).push_to_hub("lab/plain")
    assert "model.safetensors" in hub.repos["lab/plain"]
    assert all(hub.private.values())


def test_a_lora_checkpoint_uploads_its_adapter(hub, coliee, tmp_path):
    settings = ["--set=size=tiny", "--set=save_steps=1", "--set=lora=2", "--push-to-hub=lab/m"]
    assert coliee("run", "jnlp/task4-lawfulness", *settings, "--out", tmp_path).code == 0
    assert "last-checkpoint/adapter_model.safetensors" in dict(hub.uploaded)
    assert os.environ["COLIEE_CACHE"].encode() not in b"".join(
        content for _, content in hub.uploaded
    )
