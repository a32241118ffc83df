"""Downloads as they lie: typing slips, the forms of 2026, and faults in files not needed."""

import json

import pytest
from data_files import (
    below,
    everything,
    exam,
    pool,
    statute,
    task1,
    task2,
    task2_folders,
    write,
    xml,
)
from hypothesis import given
from hypothesis import strategies as st

import coliee_hf
from coliee_hf import ColieeError, Document
from coliee_hf.data import load

LAW = {
    "en": {
        "1": "(1) A boat must carry a lamp at night.\n(2) The lamp must show a green light.",
        "10-2": "A warden may close the pier in a storm.",
        "30": "Nets must be dried ashore, away from the road.",
    },
    "jp": {
        "1": "船には、夜間、灯火を備えなければならない。\n２　灯火は、緑の光を示すものとする。",
        "10-2": "番人は、嵐のときは、桟橋を閉じることができる。",
        "30": "網は、道路から離れた陸の上で干さなければならない。",
    },
}
HEADS = {
    "en": {"1": "Article 1 ", "10-2": "Article 10-2 ", "30": "Article 30 "},
    "jp": {"1": "第一条　", "10-2": "第十条の二　", "30": "第三十条　"},
}
ASKED = {"en": "May the pier be closed?", "jp": "桟橋を閉じることができる。"}
SLIPS = {
    "en": [
        *("article 10-2 ", "Articles 10-2 ", "Artcle 10-2 ", "Aritcle 10-2 ", "rticle 10-2 "),
        *("Articlee 10-2 ", "Ar ticle 10-2 ", "Art. 10-2 ", "Art.10-2 ", "Article Article 10-2 "),
        *("Article 10-2. ", "Article 10-2: ", "Article 10-2 - ", "Article 10-2", "Article10-2 "),
        *(
            "Article 10 - 2 ",
            "Article 10_2 ",
            "Article 10−2 ",
            "Article １０－２ ",
            "Article 1O-2 ",
        ),
        *("Article 102 ", "Article. 10-2\n", "\u200bArticle 10-2 ", "- Article 10-2 ", "10-2 "),
        *("(Piers Article 10-2 ", "Piers) Article 10-2 ", "(piers)Article 10-2 ", "(Piers)\n", ""),
        *(
            "Article 10-2 (Piers)\n",
            "Ａｒｔｉｃｌｅ　10-2　",
            "Article 10-2, ",
            "(Piers\nArticle 10-2 ",
        ),
    ],
    "jp": [
        *(
            "第十条の二",
            "十条の二　",
            "第十の二　",
            "第10条の2 ",
            "第十条のニ　",
            "第十条ノ二　",
            "第十条-2　",
        ),
        *(
            "第 十 条の二　",
            "民法第十条の二　",
            "第第十条の二　",
            "第十条の二：",
            "弟十条の二　",
            "第十條の二　",
        ),
        *(
            "（桟橋）第十条の二",
            "（桟橋　第十条の二　",
            "（桟橋）\n",
            "",
            "第十条の二（桟橋）\n",
            "第一〇条の二\n",
        ),
    ],
}


def download(language, t1=None, slipped="R02"):
    """Three exams of two questions. The second question of one exam can have another <t1>."""
    law, heads, asked = LAW[language], HEADS[language], ASKED[language]
    quoted = {name: heads[name] + text for name, text in law.items()}
    files = {f"civil_code_{language}-1to724-2.txt": "\n".join(quoted.values())}
    for name in ("H30", "R01", "R02"):
        own = t1 if t1 and name == slipped else quoted["10-2"]
        pairs = (f"{name}-1", "Y", quoted["1"], asked + name), (f"{name}-2", "N", own, asked)
        files[f"train/riteval_{name}_{language}.xml"] = xml(*pairs)
    return files


@pytest.mark.parametrize("first", [True, False], ids=["first", "second"])
@pytest.mark.parametrize(("language", "slip"), [(k, s) for k in SLIPS for s in SLIPS[k]])
def test_a_slip_that_can_mean_one_thing(tmp_path, language, slip, first):
    law, other = LAW[language], HEADS[language]["30"] + LAW[language]["30"]
    lines = [slip + law["10-2"], other][:: 1 if first else -1]
    test = load("task4", write(tmp_path, download(language, "\n".join(lines)))).test
    assert test.gold["R02-2"] == ["10-2", "30"][:: 1 if first else -1]
    assert test.candidates["R02-2"]["10-2"].text.endswith(law["10-2"])
    assert test.candidates["R02-2"]["30"].text.startswith(law["30"])


@pytest.mark.parametrize("language", LAW)
@given(order=st.permutations(["1", "10-2", "30"]), data=st.data())
def test_heads_that_run_on_from_the_article_before(tmp_path_factory, language, order, data):
    gaps = st.sampled_from(["", " ", "\n", " (Harbours)\n", "(Harbours) "])
    t1 = "".join(data.draw(gaps) + HEADS[language][n] + LAW[language][n] for n in order)
    test = load("task4", write(tmp_path_factory.mktemp("d"), download(language, t1))).test
    assert [(n, d.text) for n, d in test.candidates["R02-2"].items()] == [
        (name, LAW[language][name]) for name in order
    ]


@pytest.mark.parametrize(
    ("language", "t1"),
    [
        ("en", "Article 30\nOther words.\nArticle 1, paragraph (2) applies to nets."),
        ("en", "Article 30\nOther words.\nArticle 1 (2) does not apply to nets."),
        ("en", "Article 30 Other words under Art. 1 (Lamps) and\nArticle 10-2 when it rains."),
        ("jp", "第三十条\n第三者は、網を干すことができない。"),
        ("jp", "第三十条\n第一条の規定は、網について準用する。"),
        (
            "jp",
            "第三十条　別の文言。\n第一条第二項は、網には、適用しない。第十条の二も同様。",
        ),
    ],
)
def test_a_reference_is_no_head(tmp_path, language, t1):
    assert load("task3", write(tmp_path, download(language, t1))).test.gold["R02-2"] == ["30"]


def test_check_lists_each_slip(tmp_path, coliee):
    write(tmp_path, download("en", "(Closing the Pier)\nArticle 10-2 (1) warden may close it."))
    done = coliee("check", tmp_path)
    assert done.code == 0
    assert "R02-2: read 'Article 10-2 (1) war' as Article 10-2." in done.out


def test_a_head_wins_over_its_text_and_check_says_so(tmp_path, coliee):
    write(tmp_path, download("en", "Article 30 " + LAW["en"]["10-2"]))
    assert load("task3", tmp_path).test.gold["R02-2"] == ["30"]
    assert "R02-2: kept Article 30, though its text" in coliee("check", tmp_path).out


@pytest.mark.parametrize("t1", ["Words of no article.", "Article 1 Lamps.\nArticle 30 oars count."])
def test_an_ambiguous_slip_names_its_question_and_stops_only_its_year(tmp_path, t1, caplog):
    write(tmp_path, download("en", t1, slipped="R01") | below("jp", download("jp")))
    with pytest.raises(ColieeError, match="R01-2: in its <t1>"):
        load("task3", tmp_path, 2020)
    assert list(load("task3", tmp_path, 2021).validation.queries) == ["R01-1"]
    assert "R01-2: in its <t1>" in caplog.text
    assert len(load("task3", tmp_path, 2020, "jp").test.gold) == 2


def test_task3_needs_no_label_and_no_quotation_of_a_test(tmp_path):
    test = xml(("R03-1", None, "Words of no article.", "Bees."))
    write(tmp_path, statute("H30", "R01") | {"TestData_en.xml": test})
    write(tmp_path, {"train/riteval_R02_en.xml": exam("R02").replace('"Y"', '"?"')})
    assert len(load("task3", tmp_path, 2021).test.gold) == 2
    assert list(load("task3", tmp_path).test.queries) == ["R03-1"]


CIVIL = """<Articles>
<Article num="1"><caption>（灯火）</caption><text>第一条　{}</text></Article>
<Article num="2:9"><caption/><text>第二条から第九条まで　削除</text></Article>
<Article num="10"><caption/><text>第十条　削除</text></Article>
<Article num="10-2"><caption/><text>第十条の二　{}</text></Article>
<Article num="30"><caption/><text>第三十条　{}</text></Article>
</Articles>""".format(*LAW["jp"].values())
GOVERNMENT = """<Law><LawBody><LawTitle Kana="">民法</LawTitle><MainProvision>
<Part><PartTitle>第一編　港</PartTitle>
<Chapter><ChapterTitle>第一章　船</ChapterTitle><Article Num="1"/><Article Num="10_2"/></Chapter>
<Chapter><ChapterTitle>第二章　漁</ChapterTitle><Article Num="30"/></Chapter>
</Part></MainProvision><SupplProvision><Article Num="1"/></SupplProvision></LawBody></Law>"""


def simple(name, second="10-2"):
    pair = '<pair id="{}" label="{}"><article>{}</article><t2>{}</t2></pair>'.format
    asked = ASKED["jp"]
    pairs = pair(f"{name}-1", "Y", "1", asked + name) + pair(f"{name}-2", "N", second, asked)
    return f"<dataset>{pairs}</dataset>"


QUOTING = {name: text for name, text in download("jp").items() if name.endswith(".xml")}
NAMING = {f"simple/simple_{name}_jp.xml": simple(name) for name in ("H30", "R01", "R02")}
OF_2026 = {"civil.xml": CIVIL, "129AC.xml": GOVERNMENT} | QUOTING | NAMING


def test_the_code_of_2026_has_the_governments_headings(tmp_path):
    law = LAW["jp"]
    assert dict(load("task3", write(tmp_path, OF_2026)).test.documents) == {
        "1": Document(law["1"], "灯火", ("港", "船")),
        "10-2": Document(law["10-2"], "灯火", ("港", "船")),
        "30": Document(law["30"], "", ("港", "漁")),
    }


@pytest.mark.parametrize("task", ["task3", "task4"])
@pytest.mark.parametrize(
    "exams",
    [
        QUOTING,
        NAMING,
        NAMING | {"simple/simple_R02_jp.xml": simple("R02", "第十条の２")},
        QUOTING | NAMING | {"simple/simple_R02_jp.xml": "<broken"},
        NAMING
        | {
            "train/riteval_R02_jp.xml": xml(("R02-1", "Y", "どの条でもない。", ASKED["jp"] + "R02"))
        },
    ],
)
def test_either_form_of_an_exam_is_that_exam(tmp_path, task, exams):
    code = {"civil.xml": CIVIL, "129AC.xml": GOVERNMENT}
    both = load(task, write(tmp_path / "both", OF_2026))
    assert load(task, write(tmp_path / "one", code | exams)) == both
    assert (both.language, both.test.gold) == ("jp", {"R02-1": ["1"], "R02-2": ["10-2"]})


def test_forms_that_disagree_are_not_guessed_between(tmp_path):
    write(tmp_path, OF_2026 | {"simple/simple_R02_jp.xml": simple("R02", "30")})
    with pytest.raises(ColieeError, match="differ in R02-2: its articles"):
        load("task3", tmp_path)


def test_the_language_is_chosen_or_else_the_only_one(tmp_path, caplog):
    write(tmp_path, below("en", download("en")) | below("jp", OF_2026))
    assert load("task3", tmp_path).language == "en"
    assert "--language jp" in caplog.text
    assert load("task3", tmp_path, language="jp") == load("task3", tmp_path / "jp")
    rows = coliee_hf.load_dataset("coliee_task3", data_dir=tmp_path, language="jp", split="test")
    assert (rows[1]["query"], rows[1]["label"]) == (ASKED["jp"], "N")
    for task, folder, language in [("task3", tmp_path / "jp", "en"), ("task2", None, "jp")]:
        with pytest.raises(ColieeError, match=f"no {task} data in the language {language}"):
            load(task, folder, language=language)
    with pytest.raises(ColieeError, match="en or jp, not 'ja'"):
        load("task3", tmp_path, language="ja")


def test_check_measures_japanese_in_characters(tmp_path, coliee):
    found = json.loads(coliee("check", write(tmp_path, OF_2026), "--json").out)["task3"]
    assert found["splits"]["test"]["characters_a_query"] == len(ASKED["jp"]) + 1.5
    assert "words_a_query" not in found["splits"]["test"]


YEARS = {"task1": 2021, "task2": 2020, "task3": 2020, "task4": 2020}


@pytest.mark.parametrize(
    "unused",
    [
        {"notes/prompt_to_label.json": [{"id": 0, "label": ["yes", "no"]}]},
        {"task1/test_label_notes.json": "{", "task2/labels_i_tried.json": "[["},
        {"statute/train/riteval_R02_en.xml": "<broken"},
        {"statute/test-for-task4/TestData_en.xml": b"\xff\0\0"},
        {"statute/train/riteval_H30_jp.xml": "<t2>壊れている", "statute/civil.xml": "<"},
        {"jp/riteval_H30_jp.xml": QUOTING["train/riteval_H30_jp.xml"]},
        {"old.zip": b"PK not a zip"},
        {"task1/task1_train_labels_2025.json": "{"} | pool("task1/task1_train_files_2025"),
        {"task1/task1_train_labels_2025.json": {"999999": ["1"]}},
        task2_folders("task2/task2_test_files_2022", [9])
        | {"task2/task2_test_labels_2022.json": "{"},
        {"task2/task2_train_files_2022/426/entailed_fragment.txt": b"\0"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_fault_in_a_file_that_is_not_needed(tmp_path, unused):
    clean, faulty = (
        write(tmp_path / "a", everything()),
        write(tmp_path / "b", everything() | unused),
    )
    for task, year in YEARS.items():
        assert load(task, faulty, year) == load(task, clean, year)


def test_a_broken_test_of_task4_is_not_replaced_by_task3s(tmp_path):
    files = {"TestData_en.xml": exam("R02", False, False), "t4/TestData_en.xml": "<t1>Article"}
    write(tmp_path, statute("H30", "R01") | files)
    assert load("task3", tmp_path).year == 2021
    with pytest.raises(ColieeError, match=r"TestData_en\.xml: not valid XML"):
        load("task4", tmp_path)


def test_label_files_agree_as_sets(tmp_path):
    files = task1() | {"task1_train_labels.json": {"1": ["3", "2"]}}
    write(tmp_path, files | {"clean/sorted_labels.json": {"000001.txt": ["000002.txt", "3", "3"]}})
    assert sorted(load("task1", tmp_path).train.gold["000001"]) == ["000002", "000003"]


def test_a_test_query_that_the_labels_drop_is_answered_and_not_measured(tmp_path):
    files = task2([1, 2, 3, 326]) | task2_folders("task2_test_files_2022", [1, 2], "new")
    test = load("task2", write(tmp_path, files | {"task2_test_labels_2022.json": {"1": "2"}})).test
    assert (list(test.queries), test.gold) == (["001", "002"], {"001": ["002"]})


@pytest.mark.parametrize(
    ("task", "lines"),
    [
        ("task4", "R02-2-A Y T\nR02-9-U Y T\nR02-1-I N T"),
        (
            "task3",
            "R02-2-A Q0 8 1 1 T\nR2-9-U Q0 900 1 1 T\nR02-1-I Q0 1 1 2 T\nR02-1-I Q0 3-2 2 1 T",
        ),
    ],
)
def test_a_withdrawn_question_is_a_warning(tmp_path, coliee, task, lines):
    write(tmp_path, below("data", statute("R01", "R02")) | {"run": lines})
    done = coliee("score", task, tmp_path / "run", "--data", tmp_path / "data")
    assert "1.0000  official" in done.out
    assert "line 2: the labelled exam has dropped R" in done.err
    write(tmp_path, {"run": lines.replace("2-9-U", "3-9-U")})
    assert coliee("score", task, tmp_path / "run", "--data", tmp_path / "data").code == 1


@pytest.mark.parametrize("encoding", ["utf-16", "cp932", "utf-8-sig"])
def test_the_download_in_another_encoding(tmp_path, encoding):
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in OF_2026.items()}
    assert load("task4", write(tmp_path / "a", saved)) == load(
        "task4", write(tmp_path / "b", OF_2026)
    )
