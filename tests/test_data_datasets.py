"""`load_dataset`, with and without the hook, and the parquet export."""

import os
import subprocess
import sys
from pathlib import Path

import datasets
import pytest
from data_files import everything, pool, task1, write, zipped
from huggingface_hub import DatasetCard

import coliee_hf
from coliee_hf import ColieeError
from coliee_hf.data.export import export

FILES = everything()


@pytest.fixture(autouse=True)
def datasets_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / ".cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "data", FILES)


@pytest.mark.parametrize("load", [datasets.load_dataset, coliee_hf.load_dataset])
def test_rows(data, load):
    assert load("coliee_task1", data_dir=data, split="validation")[0] == {
        "id": "000005",
        "query": "case 5",
        "candidates": [],
        "gold": ["000006"],
        "source": "coliee",
    }
    row = load("coliee_task2", "2020", data_dir=data)["test"][0]
    assert (row["id"], row["gold"], row["context"]) == ("326", ["002"], "base 326")
    assert row["candidates"][1] == {"id": "002", "text": "[2]\nfragment 326"}
    rows = load("coliee_task3", data_dir=data)
    assert list(rows) == ["train", "validation", "test"] and rows["test"].config_name == "2021"
    assert rows["test"][1]["gold"] == ["1", "3-2"] and rows["test"][1]["exam"] == "R02"
    row = load("coliee_task4", data_dir=data, split="test[:1]")[0]
    assert (row["gold"], row["candidates"][0]["id"]) == ("Y", "8")


def test_corpus(data, tmp_path):
    archive = str(zipped(tmp_path / "a.zip", FILES))
    assert datasets.load_dataset("coliee_task3", "corpus", data_dir=archive)["train"][1] == {
        "id": "2",
        "text": "A junior may accept a gift.",
        "caption": "Full Age",
        "part": "Dealings",
        "chapter": "Persons",
        "section": "Capacity",
        "subsection": "",
        "source": "coliee",
    }
    later = task1("_2024") | pool("task1_test_files_2024", "new")
    write(data, later | {"task1_test_no_labels_2024.json": ["1"]})
    assert datasets.load_dataset("coliee_task1", "corpus", data)["test"][0]["text"] == "new 1"
    assert datasets.load_dataset("coliee_task1", "corpus-2021", data).num_rows == {"train": 14}


def test_a_changed_file_is_never_stale(data):
    case = data / "task1/task1_train_files/000001.txt"
    before, stat = datasets.load_dataset("coliee_task1", data_dir=data), case.stat()
    assert datasets.load_dataset("coliee_task1", data_dir=data).cache_files == before.cache_files
    case.write_text("cave 1")
    os.utime(case, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert datasets.load_dataset("coliee_task1", data_dir=data)["train"][0]["query"] == "cave 1"


def test_the_default_data_and_its_configs(data, monkeypatch):
    assert set(datasets.load_dataset("coliee_task3")["test"]["source"]) == {"sample"}
    monkeypatch.setenv("COLIEE_DATA", str(data))
    assert (
        next(iter(datasets.load_dataset("coliee_task3", streaming=True)["test"]))["source"]
        == "coliee"
    )
    assert datasets.get_dataset_config_names("coliee_task3") == ["2021", "2020", "corpus"]
    assert datasets.get_dataset_config_names("coliee_task2") == ["2021", "2020"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("coliee_task3", "2030"), "no year 2030"),
        (("coliee_task3", "articles"), "Choose from 2021, 2020, corpus"),
        (("coliee_task2", "corpus"), "its own candidates"),
        (("coliee_task5", None), "No dataset is named"),
    ],
)
def test_bad_requests(data, arguments, message):
    with pytest.raises(ColieeError, match=message):
        coliee_hf.load_dataset(*arguments, data_dir=data)


@pytest.mark.parametrize("task", ["task1", "task2", "task3", "task4"])
def test_the_export_has_the_same_rows(data, tmp_path, task):
    export(task, tmp_path / "out", data)
    card = DatasetCard.load(tmp_path / "out/README.md")
    assert "Do not upload" in card.text
    names = datasets.get_dataset_config_names(f"coliee_{task}", data_dir=data)
    assert {config["config_name"] for config in card.data["configs"]} == set(names)
    for config in None, names[-1]:
        exported = datasets.load_dataset(str(tmp_path / "out"), config)
        for split, rows in coliee_hf.load_dataset(f"coliee_{task}", config, data).items():
            assert exported[split].to_list() == rows.to_list()


def test_the_export_keeps_a_users_readme(data):
    write(data, {"README.md": "Mine."})
    with pytest.raises(ColieeError, match="not written by coliee"):
        export("task3", data, data)


@pytest.mark.slow
def test_a_script_and_the_other_import_order(tmp_path):
    script = [sys.executable, Path(__file__).parents[1] / "dataset_scripts/coliee_task3.py"]
    failed = subprocess.run([*script, "--data", "none", "--out", tmp_path], capture_output=True)
    assert failed.returncode == 1 and failed.stderr.startswith(b"error: ")
    subprocess.run([*script, "--year", "2020", "--out", tmp_path / "out"], check=True)
    code = (
        "from datasets import load_dataset; a = load_dataset('out')['test'].to_list();"
        "import coliee_hf; assert a == load_dataset('coliee_task3', '2020')['test'].to_list()"
    )
    offline = os.environ | {"HF_HOME": str(tmp_path / ".hf"), "HF_HUB_OFFLINE": "1"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=offline, check=True)
