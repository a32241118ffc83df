"""A user's own documents, queries and judgments."""

import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data_files import below, without, write, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from coliee_hf import ColieeError, Document
from coliee_hf.data import load
from coliee_hf.data.collection import read_documents, read_queries
from coliee_hf.data.qrels import read_qrels

TEXTS = {"007": "A lease, in café law.", "10": "A sale."}
FORMS = {
    "a.jsonl": '{"_id": "007", "text": "A lease, in café law."}\n\n{"_id": 10, "text": "A sale."}',
    "a.json": TEXTS,
    "b.json": [{"id": name, "text": text} for name, text in TEXTS.items()],
    "a.csv": '\ufeffid,text\r\n007,"A lease, in café law."\r\n,\r\n10,A sale.\r\n',
    "b.CSV": "My cases\n\nText; Year; ID;\nA lease, in café law.; 1; 007;\nA sale.; 2; 10;\n",
    "a.tsv": "id\ttext\n007\tA lease, in café law.\n10\tA sale.\n",
    "b.tsv": "007\tA lease, in café law.\n10\tA sale.\n",
    "a.txt": "007||A lease, in café law.\r\n10||A sale.",
}


@pytest.mark.parametrize("name", FORMS)
def test_tables(tmp_path, name):
    path = write(tmp_path, {name: FORMS[name]}) / name
    assert read_queries(path) == TEXTS
    assert dict(read_documents(path)) == {name: Document(text) for name, text in TEXTS.items()}


def test_parquet_with_titles(tmp_path):
    pq.write_table(pa.table({"doc_id": [7], "title": ["T"], "body": ["B"]}), tmp_path / "a.parquet")
    assert dict(read_documents(tmp_path / "a.parquet")) == {"7": Document("B", "T")}


def test_a_long_cell(tmp_path):
    write(tmp_path, {"a.csv": "id,text\n1," + "word " * 130_000})
    assert len(read_queries(tmp_path / "a.csv")["1"].split()) == 130_000


def test_folders_and_zips(tmp_path, caplog):
    files = {"C10.txt": "b\r\n", "old/C2.md": "a", "e\u0301 v. b.txt": "", "x.png": "", ".x": ""}
    for path in write(tmp_path / "docs", files), zipped(tmp_path / "docs.zip", files):
        assert list(read_queries(path).items()) == [("C2", "a"), ("C10", "b"), ("é v. b", "")]
    assert "not documents: x.png." in caplog.text and "no text: é v. b." in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a\n1,b", "line 3: the id 1 occurs twice"),
        ("a.csv", "id,doc_id,text\n1,2,a", "id and doc_id could each be the id"),
        ("a.csv", "id,text,text\n1,a,b", "could each be the text"),
        ("a.csv", "name,text\n1,a", "no header names"),
        ("a.csv", "id,text\n1,a, b", "line 2: 3 cells under 2 columns"),
        ("a.csv", 'id,text\n1,"a\n2,b', "unexpected end"),
        ("a.csv", "id,text\n,a", "the id is empty"),
        ("a.csv", "id,text\n1,", "has no text"),
        ("a.jsonl", '{"id": 1.5, "text": "a"}', "id is a float"),
        ("a.jsonl", '{"id": 1, "words": "a"}', "no column is named text, among id, words"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{', "line 2: not valid JSON"),
        ("a.json", '{"1": "a", "1": "b"}', "occurs twice"),
        ("a.parquet", "text", "not a valid parquet"),
        ("a.txt", "1||a\nb", "line 2"),
    ],
)
def test_bad_tables(tmp_path, name, content, message):
    with pytest.raises(ColieeError, match=f"{name}.*{message}"):
        read_documents(write(tmp_path, {name: content}) / name)


def test_bad_folders(tmp_path):
    with pytest.raises(ColieeError, match=r"name the file itself: a\.csv"):
        read_documents(write(tmp_path, {"a.csv": ""}))


def test_files_of_one_name_are_two_documents(tmp_path):
    files = {
        "2019/judgment.txt": "a",
        "2020/judgment.txt": "b",
        "2020/judgment.md": "c",
        "x/y.txt": "d",
    }
    assert read_queries(write(tmp_path, files)) == {
        "2019/judgment": "a",
        "2020/judgment.txt": "b",
        "2020/judgment.md": "c",
        "y": "d",
    }


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ('d1\t"Lease" means hire.\nd2\tA gift', ['"Lease" means hire.', "A gift"]),
        ('d1\t"Pay.\nd2\tFree.\nd3\tHe said."\nd4\tx', ['"Pay.', "Free.", 'He said."', "x"]),
        ('d1\t"Two\nlines, ""quoted"""\nd2\t"a\tb"', ['Two\nlines, "quoted"', "a\tb"]),
    ],
)
def test_a_quote_in_a_tsv_file_swallows_no_row(tmp_path, rows, texts):
    assert (
        list(read_queries(write(tmp_path, {"a.tsv": "id\ttext\n" + rows}) / "a.tsv").values())
        == texts
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
@pytest.mark.parametrize(
    "text", ["Appeal – about berths.", "It’s", "Québec’s law", "§ 5", "£5 é ü"]
)
def test_windows_encodings(tmp_path, text, encoding):
    files = {"docs/a.txt": text.encode(encoding), "a.csv": f"id,text\r\na,{text}".encode(encoding)}
    write(tmp_path, files)
    assert read_queries(tmp_path / "docs") == read_queries(tmp_path / "a.csv") == {"a": text}


@pytest.mark.parametrize(
    "qrels",
    [
        "corpus-id\tquery-id\tscore\nd\tq 1\t2\ne\tq 1\t0",
        "query-id\tcorpus-id\tscore\tround\nq 1\td\t2\t1\nq 1\te\t0\t1",
        "query,doc,grade\nq 1,d,2\nq 1,e,0",
        'Relevance;Topic;Doc No\n2,0;"q 1";d\n0;q 1;e',
        "q 1,0,d,2\nq 1,0,e,0",
    ],
)
def test_a_header_decides_the_columns_of_qrels(tmp_path, qrels):
    assert read_qrels(write(tmp_path, {"q.txt": qrels}) / "q.txt") == {"q 1": {"d": 2, "e": 0}}


def test_a_header_that_decides_nothing_is_refused(tmp_path):
    with pytest.raises(ColieeError, match="which column is which"):
        read_qrels(write(tmp_path, {"q.txt": "left right mark\n1 2 1"}) / "q.txt")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Article 6  Marks.\nArticle 6bis  Known.\nArticle 7A  Work.\n"
            "Article 8.1 Names.\nArt. 9 Loss.",
            {"6": "Marks.", "6bis": "Known.", "7A": "Work.", "8.1": "Names.", "9": "Loss."},
        ),
        (
            "ARTICLE 1\nName\nSection 1 Zebra\nIt is a club.\nARTICLE II\nSection 1 Quorum\nSeven.",
            {"1": "Name\nSection 1 Zebra\nIt is a club.", "II": "Section 1 Quorum\nSeven."},
        ),
        (
            "Article 1 - Lamps\n\n(1). Carry one.\n\nArticle 2 - Piers\n\nClose them.",
            {"1": "Lamps\n(1). Carry one.", "2": "Piers\nClose them."},
        ),
        (
            "A case\nArticle 5 ECHR was relied on.\nIt fails.",
            {"law": "A case\nArticle 5 ECHR was relied on.\nIt fails."},
        ),
    ],
)
def test_other_laws_and_a_judgment_that_cites_one(tmp_path, text, expected):
    assert read_queries(write(tmp_path, {"law.txt": text}) / "law.txt") == expected


LINES = ["Article {n}  W{n} is due.", "Article {n}", "Art. {n}a: W{n}", "(W{n})", "w{n} is free."]
LINES += ["Section {n} W{n}", "Chapter {n}", "Part {n} W{n}", "W{n}", "Article {n}  Deleted"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=8))
def test_every_word_of_a_file_is_in_some_document(tmp_path_factory, lines):
    text = "\n".join(line.format(n=n) for n, line in enumerate([*lines, "w{n} ends it."], 1))
    documents = read_documents(write(tmp_path_factory.mktemp("law"), {"law.txt": text}) / "law.txt")
    kept = " ".join(document.full for document in documents.values())
    assert set(re.findall(r"(?i)w\d+", text)) == set(re.findall(r"(?i)w\d+", kept))


def jsonl(prefix):
    return "\n".join(json.dumps({"_id": f"{n}", "text": f"{prefix} {n}"}) for n in range(1, 11))


def beir(**splits):
    files = {"corpus.jsonl": jsonl("document"), "queries.jsonl": jsonl("query")}
    for name, numbers in splits.items():
        rows = "".join(f"{n}\t{n}\t2\n{n}\t{n % 10 + 1}\t0\n" for n in numbers)
        files[f"qrels/{name}.tsv"] = "query-id\tcorpus-id\tscore\n" + rows
    return files


@pytest.mark.parametrize("task", ["task1", "task2", "task3"])
@pytest.mark.parametrize(
    ("splits", "expected"),
    [
        ({"train": [1, 2], "dev": [3], "test": [10, 4]}, [[1, 2], [3], [4, 10]]),
        ({"train": range(1, 7), "test": [7]}, [[1, 2, 3, 4, 6], [5], [7]]),
        ({"train": [1, 2, 3], "test": [7]}, [[1, 2], [3], [7]]),
        ({"dev": range(1, 7), "test": [7]}, [[1, 2, 3, 4, 6], [5], [7]]),
        ({"train": range(1, 7), "dev": [7]}, [[1, 2, 3, 4, 6], [5], [7]]),
        ({"test": range(10, 0, -1)}, [[1, 2, 3, 6, 7, 8], [4, 9], [5, 10]]),
    ],
)
def test_beir(tmp_path, task, splits, expected):
    data = load(task, zipped(tmp_path / "a.zip", below("set", beir(**splits))))
    assert (data.task, data.year, data.source) == (task, None, "own")
    for split, numbers in zip((data.train, data.validation, data.test), expected, strict=True):
        assert list(split.gold.items()) == [(f"{n}", [f"{n}"]) for n in numbers]
        assert split.documents is data.train.documents and not split.queries_in_pool


def test_queries_that_are_documents(tmp_path):
    write(tmp_path, beir(test=range(1, 6)) | {"queries.jsonl": jsonl("document")})
    assert load("task1", tmp_path).test.queries_in_pool


def test_a_qrels_file_chooses_among_corpora(tmp_path):
    files = {"Query_doc.txt": "\n".join(f"Q{n}||query {n}" for n in range(1, 6)), "README.txt": ""}
    for letter, name in ("C", "cases"), ("S", "statutes"):
        files |= {f"Object_{name}/{letter}{n}.txt": name for n in range(1, 5)}
        lines = (f"Q{n} Q0 {letter}{n} 1\r\n" for n in range(1, 6))
        files[f"relevance_judgments_{name}.txt"] = "".join(lines)
    with pytest.raises(ColieeError, match="several sets of judgments"):
        load("task1", write(tmp_path, files))
    data = load("task3", tmp_path / "relevance_judgments_statutes.txt")
    assert list(data.test.documents) == ["S1", "S2", "S3", "S4"] and data.test.gold == {
        "Q5": ["S5"]
    }
    with pytest.raises(ColieeError, match="has no years"):
        load("task3", tmp_path / "relevance_judgments_statutes.txt", 2020)


ONE_SET = beir(test=range(1, 6))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (without(ONE_SET, "corpus"), "corpus file or folder is missing"),
        (without(ONE_SET, "queries"), "queries file or folder is missing"),
        (ONE_SET | {"corpus.csv": ""}, "could be any of corpus.csv, corpus.jsonl"),
        (beir(test=[1, 2]), "at least five"),
        (beir(test=range(1, 12)), "lacks: 11"),
        (beir(train=[1, 2], test=[2]), "2 is also in"),
        (ONE_SET | {"qrels/test.tsv": "1 Q0 1 1 0.5 tag"}, "line 1: not of the form"),
        (ONE_SET | {"qrels/test.tsv": "1 0 1 1\n1 0 1 0"}, "line 2: 1 was judged otherwise"),
        (ONE_SET | {"qrels/test.tsv": "1 0 1 0"}, "no document is judged relevant"),
    ],
)
def test_bad_collections(tmp_path, files, message):
    with pytest.raises(ColieeError, match=message):
        load("task1", write(tmp_path, files))
