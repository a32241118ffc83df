"""Tasks 1 and 2."""

import pytest
from data_files import below, pool, task1, task2, task2_folders, without, write

from coliee_hf import ColieeError
from coliee_hf.data import load

NUMBERS = [1, 2, 3, 4, 5, 325, 326, 425, 426, 525]
TASK2 = task2(NUMBERS)
LABELS1, LABELS2 = "task1_train_labels.json", "task2_train_labels_2022.json"


def ids(data):
    return [[int(query) for query in s.queries] for s in (data.train, data.validation, data.test)]


def test_task2_years(tmp_path):
    write(tmp_path, TASK2)
    assert ids(load("task2", tmp_path, 2020)) == [[1, 2, 3, 4], [5, 325], [326, 425]]
    data = load("task2", tmp_path)
    assert data.year == 2021 and ids(data) == [[1, 2, 3, 4, 5, 325], [326, 425], [426, 525]]
    assert data.test.queries["426"] == "fragment 426"
    assert data.test.contexts["426"] == "base 426"
    assert data.test.candidates["426"]["003"].text == "[3]\nfragment 426"
    assert data.test.gold == {"426": ["002"], "525": ["002"]}


def test_task2_validates_on_at_most_100(tmp_path):
    data = load("task2", write(tmp_path, task2(range(1, 328))))
    assert ids(data)[1] == list(range(226, 326))


@pytest.mark.parametrize(
    "answers",
    [["003.txt", "001.txt"], "003.txt, 001.txt", ["003", "001", "003"], [3, 1], ["3.TXT", " 1"]],
)
@pytest.mark.parametrize("query", ["426", "0426", "426.txt"])
def test_labels_however_they_are_spelled(tmp_path, query, answers):
    files = task2([1, 2, 426]) | {LABELS2: {"1": "2", "2": "2", query: answers}}
    assert load("task2", write(tmp_path, files)).test.gold == {"426": ["003", "001"]}


def test_task2_test_folder_is_the_year_less_its_labels(tmp_path):
    files = task2(NUMBERS[:-2]) | task2_folders("task2_test_files_2025", NUMBERS[-2:])
    labelled = load("task2", write(tmp_path / "a", TASK2))
    blind = load("task2", write(tmp_path / "b", files))
    assert (blind.year, blind.train, blind.validation) == (
        2021,
        labelled.train,
        labelled.validation,
    )
    assert blind.test == labelled.test.unlabelled()


def test_task2_test_numbers_repeat_training_ones(tmp_path):
    write(tmp_path, TASK2 | task2_folders("task2_test_files_2022", [1, 2], "new"))
    data = load("task2", tmp_path)
    assert (data.year, data.test.queries["001"], data.test.gold) == (2022, "new 1", {})
    write(tmp_path, {"task2_test_labels_2022.json": {"001": "001.txt", "002": "003.txt"}})
    data = load("task2", tmp_path)
    assert (data.train.gold["001"], data.test.gold["001"]) == (["002"], ["001"])


def test_task2_an_old_test_folder_is_not_a_new_year(tmp_path):
    write(tmp_path, TASK2 | task2_folders("task2_test_files_2021", [426, 525]))
    assert load("task2", tmp_path).year == 2021


def test_task2_downloads_side_by_side(tmp_path):
    old = task2(NUMBERS[:-2], 2021) | task2_folders("task2_test_files_2021", NUMBERS[-2:])
    write(tmp_path, old | TASK2 | task2_folders("task2_test_files_2022", [526], "new"))
    assert load("task2", tmp_path, 2021).test.gold
    assert ids(load("task2", tmp_path))[2] == [526]


def test_task1_shares_its_pool(tmp_path, caplog):
    write(tmp_path, task1() | {"test_no_labels.json": ["000012.txt", "000002.txt"]})
    data = load("task1", tmp_path)
    assert data.year == 2021 and ids(data) == [[1, 3, 4, 6, 7, 8, 9], [5, 10], [2, 12]]
    assert "left out of training: 000002" in caplog.text
    assert data.train.documents is data.validation.documents is data.test.documents
    assert data.test.queries["000012"] == "case 12" and not data.test.gold
    assert len(data.test.choices("000012")) == 13
    assert data.validation.gold == {"000005": ["000006"], "000010": ["000011"]}


def test_task1_without_a_test(tmp_path):
    assert not load("task1", write(tmp_path, task1())).test.queries


def test_task1_test_with_its_own_pool(tmp_path):
    files = task1("_2024") | pool("task1_test_files_2024", "other")
    write(
        tmp_path, files | {"task1_test_no_labels_2024.json": {"000002.txt": [], "000001.txt": []}}
    )
    blind = load("task1", tmp_path)
    assert blind.year == 2024 and blind.test.queries == {"000001": "other 1", "000002": "other 2"}
    assert blind.train.queries["000001"] == "case 1"
    write(tmp_path, {"task1_test_labels_2024.json": {"000001.txt": ["9"], "000002.txt": ["8"]}})
    labelled = load("task1", tmp_path)
    assert labelled.test.unlabelled() == blind.test and labelled.test.gold["000002"] == ["000008"]


def test_task1_years_side_by_side(tmp_path):
    write(tmp_path, task1("_2023") | task1("_2024") | pool("task1_train_files_2024", "new"))
    assert load("task1", tmp_path).train.queries["000001"] == "new 1"
    assert load("task1", tmp_path, 2023).train.queries["000001"] == "case 1"


def candidate_folders(folder, numbers):
    names = ["base_case.txt", "candidates/001.txt", "candidates/002.txt"]
    return {f"{folder}/{n:03}/{name}": f"{name} of {n}" for n in numbers for name in names}


@pytest.mark.parametrize("year", [2019, 2020])
def test_task1_candidate_folders(tmp_path, year):
    labels = {f"train/00{n}/noticed_cases.txt": "002\r\n001\r\n" for n in range(1, 6)}
    if year == 2020:
        labels = {"labels.json": {f"00{n}": ["002.txt", "001.txt"] for n in range(1, 6)}}
    folders = candidate_folders("train", range(1, 6)) | candidate_folders("test", [521])
    data = load("task1", write(tmp_path, folders | labels))
    assert data.year == year and ids(data) == [[1, 2, 3, 4], [5], [521]]
    assert data.train.gold["001"] == ["002", "001"] and not data.test.gold
    assert data.train.choices("001") == ["001", "002"]
    assert data.test.pool("521")["002"].text == "candidates/002.txt of 521"


def test_missing_gold_stays_and_is_announced(tmp_path, caplog):
    data = load("task2", write(tmp_path, without(TASK2, "525/paragraphs/002")))
    assert data.test.gold["525"] == ["002"] and "002 (of 525)" in caplog.text


def test_an_empty_case_is_announced(tmp_path, caplog):
    load("task1", write(tmp_path, task1() | {"task1_train_files/000013.txt": ""}))
    assert "have no text: 000013" in caplog.text


@pytest.mark.parametrize(
    ("task", "files", "message"),
    [
        ("task1", without(task1(), "labels"), "task1_train_files: its labels"),
        ("task1", without(task1(), "files"), "labels.json: no folder has its queries"),
        ("task1", without(task1(), "000003"), "labels.json names queries that .* lacks: 000003"),
        ("task1", task1() | {"task1_test_no_labels.json": ["1", "99"]}, "lacks: 99"),
        ("task1", task1() | pool("task1_test_files"), "its list of queries"),
        ("task1", task1() | {LABELS1: "{"}, "labels.json: not valid JSON"),
        ("task1", task1() | {LABELS1: '{"1": ["2"], "1": ["3"]}'}, "the query 1 occurs twice"),
        ("task1", task1() | {LABELS1: {"1": [["2"]]}}, "the answers of 1 are not a list"),
        ("task1", task1() | {LABELS1: [{"1": "2"}]}, "neither a list of queries"),
        ("task1", task1() | {LABELS1: {"1": ["x"]}}, "none of the labelled documents"),
        ("task1", task1() | {"train_labels (1).json": {"1": ["9"]}}, "000001 differ"),
        ("task1", task1() | {"task1_train_files/000013.txt": b"\0\1"}, "13.txt: not text"),
        ("task1", below("a", task1()) | below("b", task1()), "there twice"),
        ("task2", without(TASK2, "labels"), "its labels"),
        ("task2", without(TASK2, "/525/"), "lacks: 525"),
        ("task2", without(TASK2, "003/paragraphs"), "003/paragraphs: missing"),
        ("task2", without(TASK2, "003/entailed"), "003/entailed_fragment.txt: No such file"),
        ("task2", TASK2 | task2_folders("task2_train_files_2022", [6]), "006: the labels lack"),
        ("task2", task2([1, 2, 3]), "no year's test is here"),
        ("task2", task2_folders("task2_test_files", [1]), "training files .* are missing"),
    ],
)
def test_bad_files(tmp_path, task, files, message):
    with pytest.raises(ColieeError, match=message):
        load(task, write(tmp_path, files))
