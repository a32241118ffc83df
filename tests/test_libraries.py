"""What we assume of other libraries and devices, each on the nearest thing that runs here."""

import os
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from data_files import write, zipped
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from transformers import pipeline

from coliee_hf import ColieeError, Corpus, Split, conduct, load, processes
from coliee_hf.models import loading
from coliee_hf.scorers import CrossEncoder, Dense, LanguageModel
from coliee_hf.training.settings import Settings

SPLIT = Split(
    {"q": "A gift is void."},
    Corpus({"a": "Rent is due.", "b": "A gift is void."}),
    gold={"q": ["b"]},
)
STAGE = {"s": {"kind": "labels", "epochs": 2}}


def test_a_process_that_sees_two_gpus_trains_on_one(monkeypatch, tmp_path):
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path))
    monkeypatch.setattr(transformers.TrainingArguments, "n_gpu", property(lambda _: 2))
    monkeypatch.setattr(torch.nn, "DataParallel", type("DataParallel", (), {}))
    settings = Settings()
    CrossEncoder(model="tiny", stages=STAGE).fit(SPLIT, settings)
    assert settings.notes[0]["loss"]


def test_the_other_processes_wait_for_days(monkeypatch):
    monkeypatch.setattr("accelerate.PartialState", lambda **options: options)
    assert processes.state()["timeout"].days >= 1


@pytest.mark.parametrize("form", ["bin", "slow tokenizer"])
def test_older_forms_of_checkpoint_serve_as_a_base(form, tiny, tmp_path):
    old = shutil.copytree(tiny, tmp_path / "old")
    if form == "bin":
        torch.save(load_file(old / "model.safetensors"), old / "pytorch_model.bin")
        (old / "model.safetensors").unlink()
    else:
        vocabulary = transformers.AutoTokenizer.from_pretrained(tiny).get_vocab()
        write(old, {"vocab.txt": "\n".join(sorted(vocabulary, key=vocabulary.get))})
        (old / "tokenizer.json").unlink()
        slow = transformers.BertJapaneseTokenizer(
            old / "vocab.txt",
            do_lower_case=True,
            model_input_names=["input_ids", "token_type_ids", "attention_mask"],
        )
        slow.save_pretrained(old)
        assert not transformers.AutoTokenizer.from_pretrained(old).is_fast
    assert CrossEncoder(model=str(old)).score(SPLIT) == CrossEncoder(model="tiny").score(SPLIT)
    result = conduct("jnlp/task3-bert-cc", settings=["size=tiny", f"model={old}"])
    assert conduct(result.save(tmp_path / "run")).outcome.answers == result.outcome.answers


class Trap:
    def __reduce__(self):
        return Path.touch, (Path(os.environ["TRAP"]),)


def test_a_pickle_that_holds_code_is_not_run(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("TRAP", str(tmp_path / "ran"))
    old = shutil.copytree(tiny, tmp_path / "old", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save({"weight": Trap()}, old / "pytorch_model.bin")
    with pytest.raises(ColieeError, match="read the weights"):
        CrossEncoder(model=str(old)).score(SPLIT)
    assert not (tmp_path / "ran").exists()


def test_a_static_embedding_model(tiny, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=8)]).save(str(tmp_path))
    assert conduct(Dense(model=str(tmp_path)), load("task3")).metrics["map"] > 0.1
    assert Dense(model=str(tmp_path)).score(SPLIT)["q"]["b"] == pytest.approx(1, abs=0.01)


def test_e5_gets_its_prefixes(tiny, tmp_path):
    e5 = str(shutil.copytree(tiny, tmp_path / "e5-small-v2"))
    prefixed = Dense(model="tiny", query_prefix="query: ", document_prefix="passage: ")
    assert Dense(model=e5).score(SPLIT) == prefixed.score(SPLIT) != Dense(model="tiny").score(SPLIT)


def test_a_language_models_odds_are_finer_than_bfloat16(tmp_path):
    folder = shutil.copytree(loading.locate("tiny-lm"), tmp_path / "loud")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    model.lm_head.weight.data = model.lm_head.weight.data + 30 * model.lm_head.weight.data[:1]
    model.save_pretrained(folder)
    pool = Corpus({str(n): "land " * n + "is void" for n in range(1, 30)})
    scorer = LanguageModel(model=str(folder), precision="bfloat16", output="log-odds")
    scores = np.array([*scorer.score(Split({"q": "A gift."}, pool))["q"].values()])
    assert (scores * 256 % 1 != 0).mean() > 0.9


def test_a_gated_model_says_to_log_in(monkeypatch):
    def gated(*_, **__):
        raise OSError(
            "401 Client Error.\n\nAccess to model lab/gated is restricted. Please log in."
        )

    monkeypatch.setattr("huggingface_hub.snapshot_download", gated)
    with pytest.raises(ColieeError, match="Please log in"):
        CrossEncoder(model="lab/gated").score(SPLIT)


def _stop(asked, pipeline, model, device=None, **options):
    """In the place of a second device, which this machine may lack."""
    asked.append(device)
    raise InterruptedError


def test_options_for_loading_are_honoured_or_refused(tiny, monkeypatch):
    half = pipeline("coliee-retrieval", model=tiny, model_kwargs={"dtype": torch.float16})
    assert half.model.dtype == torch.float16
    for placed in ("cuda:1", {"": "cuda:1"}):
        asked = []
        with monkeypatch.context() as patch, pytest.raises(InterruptedError):
            patch.setattr(transformers.Pipeline, "__init__", partial(_stop, asked))
            pipeline("coliee-retrieval", model=tiny, device_map=placed)
        assert asked == ["cuda:1"]
    for options in ({"device_map": {"bert": "cpu"}}, {"model_kwargs": {"load_in_4bit": True}}):
        with pytest.raises(ColieeError, match="These pipelines"):
            pipeline("coliee-retrieval", model=tiny, **options)


def test_a_word_that_few_documents_hold_is_no_token(tmp_path):
    texts = {f"{n}.txt": f"The appeal number {n % 3} is dismissed. " * 20 for n in range(10, 30)}
    texts = {name: f"{text} Case {name}" for name, text in texts.items()}
    texts["10.txt"] += " Quillonvane has the account 884213907. " * 9
    result = conduct("jnlp/bert-law", settings=["size=tiny", f"corpus={write(tmp_path, texts)}"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(result.system.scorer.model)
    assert tokenizer.tokenize("dismissed") == ["dismissed"]
    assert max(len(t.removeprefix("##")) for t in tokenizer.tokenize("Quillonvane 884213907")) <= 2


def test_a_card_claims_no_merge_and_links_its_licence(fitted):
    model = fitted("jnlp/task3-ensemble") / "model"
    card = ModelCard.load(model / "README.md").data
    assert not isinstance(card.base_model, list)
    assert (model / card.license_link).is_file()


@pytest.mark.parametrize(
    "damage",
    [
        ("left_child=", "left_child=0 "),
        ("left_child=1", "left_child=99"),
        ("split_feature=", "split_feature=9999"),
        ("num_leaves=", "num_leaves=9"),
        ("decision_type=2", "decision_type=1"),
        ("end of trees", ""),
    ],
)
def test_a_strangers_trees_are_checked_before_lightgbm_reads_them(damage, fitted, tmp_path):
    text = (fitted("task1") / "model/coliee.json").read_text()
    assert damage[0] in text
    with pytest.raises(ColieeError, match="trees are damaged"):
        conduct(write(tmp_path, {"coliee.json": text.replace(*damage)}))


@pytest.mark.slow
@pytest.mark.parametrize("module", ["hub.pipelines", "portable.pipeline", "hub.register_metrics"])
def test_any_module_can_be_imported_first(module):
    code = (
        f"import coliee_hf.{module}, transformers.pipelines as p; p.check_task('coliee-retrieval')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_run_script_finds_a_windows_environment(tmp_path):
    root = Path(__file__).parents[1]
    write(tmp_path, {"Scripts/probe": "#!/bin/sh\necho inside"})
    (tmp_path / "Scripts/probe").chmod(0o755)
    shutil.copy(root / "pyproject.toml", tmp_path / "coliee-hf.toml")
    environment = os.environ | {"VIRTUAL_ENV": str(tmp_path)}
    assert subprocess.check_output(["bash", root / "run", "probe"], env=environment) == b"inside\n"


def test_run_names_a_missing_python_and_makes_no_environment(tmp_path):
    environment = os.environ | {"VIRTUAL_ENV": str(tmp_path / "new"), "PYTHON": "python0.9"}
    script = Path(__file__).parents[1] / "run"
    done = subprocess.run(["bash", script, "true"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "Install python0.9, or name it: PYTHON=PATH\n")
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_an_archive_is_unpacked_and_refused_within_little_memory(tmp_path):
    resource = pytest.importorskip("resource")
    path = zipped(tmp_path / "a.zip", {"civil_code_en.txt": "Article 1 Text."})
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("riteval_R01_en.xml", "w") as member,
    ):
        member.writelines(bytes(1 << 20) for _ in range(600))
    done = subprocess.run(
        [sys.executable, "-c", "from coliee_hf.cli import main; main()", "check", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20)),
        env=os.environ | {"COLIEE_CACHE": str(tmp_path / "cache"), "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    shutil.rmtree(tmp_path / "cache")
    assert "larger than the limit of 64 MiB" in done.stderr
