"""Folders and zips as they arrive, the sample, limits, and `coliee check`."""

import json
import subprocess
import sys
import zipfile

import pytest
from data_files import below, everything, statute, without, write, zipped

from coliee_hf import ColieeError
from coliee_hf.data import SAMPLE, archive, load

TASKS = ["task1", "task2", "task3", "task4"]
FILES = everything()


def read_all(path):
    return [load(task, path) for task in TASKS]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read_all(write(tmp_path_factory.mktemp("clean"), FILES))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "archives"


def cluttered(files):
    junk = {}
    for name in files:
        folder, _, file = name.rpartition("/")
        for path in f"__MACOSX/{folder}/._{file}", f"{folder}/._{file}", f"{folder}/.DS_Store":
            junk[path] = b"\0\5\26\7"
    return files | junk


def zips_side_by_side(folder):
    for part in "task1", "task2", "statute":
        zipped(folder / f"{part}.zip", {n: c for n, c in FILES.items() if n.startswith(part)})
    return folder


def beside_its_zip(folder):
    zipped(folder / "data.zip", FILES)
    return write(folder, below("data", FILES))


def linked(folder):
    (folder / "data").mkdir()
    (folder / "data/link").symlink_to(write(folder / "real", FILES))
    (folder / "real/loop").symlink_to(folder / "data")
    return folder / "data"


ARRIVALS = {
    "zip": lambda folder: zipped(folder / "Données 2024.ZIP", cluttered(below("COLIEE", FILES))),
    "backslashes": lambda f: zipped(f / "a.zip", {n.replace("/", "\\"): FILES[n] for n in FILES}),
    "zips": zips_side_by_side,
    "zip of zips": lambda folder: zipped(
        folder / "all.zip", {p.name: p.read_bytes() for p in zips_side_by_side(folder).iterdir()}
    ),
    "beside its zip": beside_its_zip,
    "deep": lambda folder: write(folder, cluttered(below("my test data/été [2019]/x", FILES))),
    "one folder": lambda folder: write(folder, {n.split("/", 1)[1]: FILES[n] for n in FILES}),
    "strays": lambda folder: write(
        folder, FILES | {"task1/README.txt": "a", "task1/notes.txt": "b", "run/metrics.json": "{"}
    ),
    "links": linked,
}


@pytest.mark.parametrize("arrival", ARRIVALS)
def test_every_arrival_reads_the_same(tmp_path, clean, arrival):
    assert read_all(ARRIVALS[arrival](tmp_path)) == clean


def test_a_fault_in_one_task_leaves_the_others(tmp_path, clean):
    write(tmp_path, FILES | {"task1/task1_train_labels.json": "{"})
    assert [load(task, tmp_path) for task in TASKS[1:]] == clean[1:]


@pytest.mark.parametrize("task", TASKS)
def test_the_sample_is_announced(task, caplog):
    data = load(task)
    assert data.source == load(task, SAMPLE).source == "sample" and "sample" in caplog.text
    assert data.train.gold and data.validation.gold and data.test.queries


def test_named_data_is_never_the_sample(tmp_path, monkeypatch):
    for path, message in [(tmp_path / "no", "no such file"), (tmp_path, "no data"), ("", "empty")]:
        with pytest.raises(ColieeError, match=message):
            load("task3", path)
    monkeypatch.setenv("COLIEE_DATA", str(write(tmp_path, statute("H30", "R01"))))
    assert load("task3").source == "coliee"
    with pytest.raises(ColieeError, match="no data for task2"):
        load("task2")
    with pytest.raises(ColieeError, match="no task 'task5'"):
        load("task5")


def test_a_changed_zip_is_read_again(tmp_path):
    assert load("task3", zipped(tmp_path / "a.zip", statute("H30", "R01"))).year == 2020
    assert load("task3", zipped(tmp_path / "a.zip", statute("H30", "R02"))).year == 2021


def test_an_error_names_the_file_in_its_zip(tmp_path):
    path = zipped(tmp_path / "a.zip", FILES | {"statute/train/riteval_R01_en.xml": "<"})
    with pytest.raises(ColieeError, match=r"a\.zip/statute/train/riteval_R01_en\.xml: not valid"):
        load("task3", path)


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "{}/out.txt"])
def test_an_archive_stays_in_its_folder(tmp_path, cache, name):
    with pytest.raises(ColieeError, match="leads outside"):
        load("task3", zipped(tmp_path / "a.zip", {name.format(tmp_path): "text"}))
    assert not list(tmp_path.rglob("out.txt"))


def test_an_archive_makes_no_links(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    with pytest.raises(ColieeError, match="is a link"):
        load("task3", zipped(tmp_path / "a.zip", {link: ".."}))


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_ARCHIVE_BYTES"])
def test_archive_limits_hold_before_unpacking(tmp_path, cache, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 10)
    with pytest.raises(ColieeError, match=r"a\.zip: .*the limit"):
        load("task3", zipped(tmp_path / "a.zip", FILES))
    assert not cache.exists()


def test_the_limit_on_a_file(tmp_path):
    with (write(tmp_path, FILES) / "statute/train/riteval_R01_en.xml").open("r+b") as file:
        file.truncate(65 << 20)
    with pytest.raises(ColieeError, match=r"R01_en\.xml: larger than the limit of 64 MiB"):
        load("task3", tmp_path)


@pytest.mark.parametrize("cut", [True, False])
@pytest.mark.parametrize("method", ["DEFLATED", "BZIP2", "LZMA", "ZSTANDARD"])
def test_a_damaged_zip_leaves_nothing_half_unpacked(tmp_path, cache, clean, cut, method):
    whole = zipped(tmp_path / "a.zip", FILES, getattr(zipfile, f"ZIP_{method}")).read_bytes()
    at = whole.index(b"riteval_R02_en.xml") + 40
    (tmp_path / "b.zip").write_bytes(whole[:at] + (b"" if cut else bytes(8) + whole[at + 8 :]))
    with pytest.raises(ColieeError, match=r"Cannot unpack .*b\.zip"):
        load("task3", tmp_path / "b.zip")
    assert not list(cache.rglob("*.txt"))
    assert load("task3", tmp_path / "a.zip") == clean[2]


def test_what_a_killed_unpacking_left_is_not_read(tmp_path, cache, clean):
    load("task3", zipped(tmp_path / "a.zip", FILES))
    folder = next(path for path in cache.iterdir() if path.is_dir())
    write(folder.rename(folder.with_suffix(".draft")), {"riteval_R03_en.xml": "<half"})
    assert load("task3", tmp_path / "a.zip") == clean[2]


@pytest.mark.slow
def test_processes_share_a_zip_and_import_nothing_heavy(tmp_path, cache):
    path = zipped(tmp_path / "a.zip", {f"pad/{n}.dat": "x" for n in range(1500)} | FILES)
    code = (
        "import sys, coliee_hf.data as d; assert d.load('task3', sys.argv[1]).year == 2021;"
        "assert not {'datasets', 'pandas', 'torch', 'pyarrow'} & set(sys.modules)"
    )
    started = [subprocess.Popen([sys.executable, "-c", code, path]) for _ in range(3)]
    assert [process.wait(60) for process in started] == [0, 0, 0]


def test_check_counts(tmp_path, coliee):
    done = coliee("check", write(tmp_path, FILES), "--json")
    found = json.loads(done.out)
    assert done.code == 0 and list(found) == TASKS
    assert found["task2"]["years"] == [2020, 2021]
    assert found["task2"]["splits"]["train"].items() >= {"queries": 4, "documents": 12}.items()
    assert found["task1"]["splits"]["test"]["candidates_a_query"] == 13
    assert found["task1"]["splits"]["test"]["words_a_document"] == 2
    assert found["task3"]["exams"]["R01"] == {"queries": 2, "gold": 3}
    assert found["task3"]["notes"] == ["The Code has 5 article heads, 1 deleted: 4 articles."]


def test_check_tells_what_is_odd(tmp_path, coliee):
    odd = {"task1/task1_test_no_labels.json": ["1"], "task1/task1_train_files/000014.txt": "case 1"}
    done = coliee("check", write(tmp_path, without(without(FILES, "task2"), "000011") | odd))
    assert done.code == 0
    for part in "task2: not found", "000011 (of 000010)", "out of training: 000001", "1 documents":
        assert part in done.out


def test_check_fails_on_bad_or_no_data(tmp_path, coliee):
    assert "nothing to read" in coliee("check", tmp_path).err
    done = coliee("check", write(tmp_path, without(FILES, "civil")))
    assert done.code == 1 and "task2, 2021" in done.out and done.err.count("no Civil Code") == 1


def test_check_of_the_sample(coliee):
    done = coliee("check")
    assert done.code == 0 and done.out.count("(sample)") == 4
