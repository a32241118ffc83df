"""Tasks 3 and 4."""

import pytest
from data_files import CODE, CODE_JP, below, exam, statute, without, write, xml

from coliee_hf import ColieeError, Document
from coliee_hf.data import load
from coliee_hf.data.collection import read_documents

CODE_FILE = "text/civil_code_en-1to724-2.txt"
R02 = "train/riteval_R02_en.xml"
THREE = statute("H30", "R01", "R02")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n\n"])
def test_the_code(tmp_path, ending):
    code = write(tmp_path, {"code.txt": "\ufeff" + CODE.replace("\n", ending)}) / "code.txt"
    capacity = ("Dealings", "Persons", "Capacity")
    assert dict(read_documents(code)) == {
        "1": Document(
            "(1) A person is of full age at nineteen.\n"
            "(2) Paragraph (1) yields to Article 3-2 (2) in the following cases:\n"
            "(i) an apprentice buys tools.",
            "Full Age",
            capacity,
        ),
        "2": Document("A junior may accept a gift.", "Full Age", capacity),
        "3-2": Document("An apprentice may buy tools.", "", ("Dealings", "Persons", "Apprentices")),
        "8": Document("A keeper may follow a swarm.", "Bees (Swarms)", ("Things",)),
        "preamble": Document("Civil Code (Part I and Part II)"),
    }


def test_the_japanese_code(tmp_path):
    code = read_documents(write(tmp_path, {"code.txt": CODE_JP}) / "code.txt")
    assert list(code) == ["1", "3-2", "398-22", "724-2", "preamble"]
    assert code["3-2"] == Document(
        "見習いは、道具を買うことができる。", "成年", ("総則", "人", "能力")
    )
    assert code["724-2"].headings == ("総則", "物")
    assert code["1"].text.count("\n") == 1


@pytest.mark.parametrize(
    ("t1", "gold"),
    [
        ("Article 8\nText.", ["8"]),
        ("Article 8 (1) Text.\nArticle 1(2) Text.\nArticle 3-2 The text.", ["8", "1", "3-2"]),
        ("(Bees)\nArticle 8\nText.\n(Full Age)Article 1  Text.", ["8", "1"]),
        (
            "Article 8\nThe rules of\nArticle 1 apply, and\nArticle 2 (1) too, with Article 3-2",
            ["8"],
        ),
        ("Article 8 (1) Text.\nArticle 8 (2) More.", ["8"]),
        ("Article\xa08\xa0The text.", ["8"]),
        ("Article 99\nNot in the Code.", ["99"]),
    ],
)
def test_gold_comes_from_heads(tmp_path, t1, gold):
    write(tmp_path, THREE | {R02: xml(("R02-1", "Y", t1, "Statement."))})
    assert load("task3", tmp_path).test.gold == {"R02-1": gold}
    assert list(load("task4", tmp_path).test.candidates["R02-1"]) == gold


def test_the_articles_of_2017(tmp_path):
    text = '<dataset><pair id="a" label="N"><t1><article id="8"/></t1><t2>S.</t2></pair></dataset>'
    test = load("task4", write(tmp_path, THREE | {R02: text})).test
    assert test.candidates["a"]["8"] == test.documents["8"]


def test_years_and_splits(tmp_path):
    files = statute("H28", "H29", "H30", "R02") | {"train/riteval_R01_en.xml": exam("R1")}
    write(tmp_path, files)
    assert load("task3", tmp_path).year == 2021
    data = load("task3", tmp_path, 2020)
    assert (data.task, data.year, data.source) == ("task3", 2020, "coliee")
    assert list(data.train.queries) == ["H28-2-A", "H28-1-I", "H30-2-A", "H30-1-I"]
    assert list(data.validation.queries) == ["H29-2-A", "H29-1-I"]
    assert data.test.groups == {"R1-2-A": "R01", "R1-1-I": "R01"}
    assert data.test.gold == {"R1-2-A": ["8"], "R1-1-I": ["1", "3-2"]}
    assert not data.test.candidates
    assert data.train.documents is data.validation.documents is data.test.documents
    with pytest.raises(ColieeError, match=r"no year 2022\. It has 2018, 2019, 2020, 2021"):
        load("task3", tmp_path, 2022)


def test_task4_has_the_quoted_text_under_the_codes_caption(tmp_path):
    test = load("task4", write(tmp_path, THREE)).test
    assert test.labels == {"R02-2-A": "Y", "R02-1-I": "N"}
    assert dict(test.candidates["R02-2-A"]) == {
        "8": Document("A keeper may follow bees.", "Bees (Swarms)", ("Things",))
    }


@pytest.mark.parametrize("task", ["task3", "task4"])
@pytest.mark.parametrize("task3_file", [True, False])
def test_the_test_files_are_the_exam_less_its_labels(tmp_path, task, task3_file):
    files = without(THREE, "R02") | {"test-for-task4/TestData_en.xml": exam("R02", labels=False)}
    if task3_file:
        files["test/TestData_en.xml"] = exam("R02", labels=False, articles=False)
    labelled = load(task, write(tmp_path / "a", THREE))
    blind = load(task, write(tmp_path / "b", files))
    assert (blind.year, blind.train, blind.validation) == (
        2021,
        labelled.train,
        labelled.validation,
    )
    assert blind.test.unlabelled() == labelled.test.unlabelled()
    assert list(blind.test.queries) == list(labelled.test.queries)
    assert not blind.test.labels
    assert bool(blind.test.gold) == (task == "task4")


def test_task4_retrieves_where_no_articles_are_given(tmp_path):
    write(tmp_path, THREE | {"TestData_en.xml": exam("R03", labels=False, articles=False)})
    data = load("task4", tmp_path)
    assert data.year == 2022 and data.test.pool("R03-2-A") is data.test.documents


def test_an_old_test_file_is_not_a_new_year(tmp_path):
    write(tmp_path, THREE | {"TestData_en.xml": exam("R02", labels=False, articles=False)})
    data = load("task3", tmp_path)
    assert data.year == 2021 and data.test.gold


def test_an_exam_without_yes_or_no(tmp_path, caplog):
    write(tmp_path, statute("H29", "H30", "R02") | {"riteval_R01_en.xml": exam("R01", False)})
    assert set(load("task3", tmp_path).validation.groups.values()) == {"R01"}
    assert set(load("task4", tmp_path).validation.groups.values()) == {"H30"}
    assert "no answer are left out of training: R01" in caplog.text


def test_a_label_that_is_neither(tmp_path):
    with pytest.raises(ColieeError, match="R02-2-A has the label '1'"):
        load("task4", write(tmp_path, THREE | {R02: exam("R02").replace('"Y"', '"1"')}))


def test_a_missing_exam_is_announced(tmp_path, caplog):
    load("task3", write(tmp_path, statute("H29", "R01", "R02")))
    assert "no file for the exam H30" in caplog.text


def test_downloads_side_by_side_use_the_newest(tmp_path):
    old = statute("H30", "R01") | {CODE_FILE: CODE.replace("swarm.", "flock.")}
    write(tmp_path, below("2021", old) | below("2022", THREE))
    assert "swarm" in load("task3", tmp_path, 2020).test.documents["8"].text


def test_renamed_files_are_recognised_by_content(tmp_path):
    files = {"law.txt": CODE, "README.txt": "Article 1\nArticle 2", "other.xml": "<broken"}
    write(
        tmp_path / "a", files | {f"{n}.xml": exam(e) for n, e in enumerate(["R02", "H30", "R01"])}
    )
    assert load("task3", tmp_path / "a") == load("task3", write(tmp_path / "b", THREE))


def test_japanese_is_used_where_there_is_no_english(tmp_path):
    t1 = "（成年）\n第三条の二　見習いは、\n第一条の規定による。\n第３９８条の２２\n飼い主"
    files = {"text/civil_code_jp-1to724-2.txt": CODE_JP} | {
        f"train/riteval_{name}_jp.xml": xml((f"{name}-1-A", "Y", t1, "見習いは道具を買える。"))
        for name in ("H30", "R01", "R02", "R03")
    }
    alone = load("task3", write(tmp_path, files), 2021)
    assert alone.test.gold == {"R02-1-A": ["3-2", "398-22"]}
    write(tmp_path, THREE)
    assert "8" in load("task3", tmp_path, 2021).test.documents
    assert list(load("task3", tmp_path, 2022).test.queries.values()) == ["見習いは道具を買える。"]


ENTITIES = (
    '<!DOCTYPE d [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><d><pair id="1"><t2>&b;</t2></pair></d>'
)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (without(THREE, "civil"), "no Civil Code"),
        (statute("R02"), "R02_en.xml: a year needs"),
        (THREE | {CODE_FILE: ""}, "724-2.txt: no articles"),
        (THREE | {CODE_FILE: b"\0\1"}, "724-2.txt: not text"),
        (THREE | {CODE_FILE: CODE + "Article 2  Again."}, "line 18: Article 2 occurs twice"),
        (THREE | {CODE_FILE: CODE + "Article 11"}, "Article 11 has no text"),
        (
            THREE | {CODE_FILE: CODE.replace("Article 2  A", "Article 2. a")},
            "runs on into 'Article 2.",
        ),
        (THREE | {R02: exam("R02")[:-20]}, "R02_en.xml: not valid XML"),
        (THREE | {R02: ENTITIES}, "R02_en.xml: declares XML entities"),
        (THREE | {R02: "<dataset/>"}, "no <pair>"),
        (THREE | {R02: exam("R02").replace("2-A", "1-I")}, "R02-1-I occurs twice"),
        (THREE | {R02: exam("R02").replace("t2>", "t3>")}, "needs one <t2>"),
        (THREE | {R02: exam("R02").replace("Article 8", "")}, "no line starts an article"),
        (THREE | {"train/riteval_R01_en.xml": exam("H30")}, "H30-2-A is also in"),
        (THREE | {"riteval_H31_en.xml": exam("H31")}, "are for the same year"),
        (below("a", THREE) | below("b", THREE), "there twice for 2021"),
    ],
)
def test_bad_files(tmp_path, files, message):
    with pytest.raises(ColieeError, match=message):
        load("task3", write(tmp_path, files))
