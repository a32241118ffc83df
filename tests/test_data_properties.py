"""Each parser reads back what was written, and meets damage with a result or our own error."""

import contextlib
import csv
import io
import json
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pytrec_eval
from data_files import CODE, CODE_JP, exam, statute, task1, write, xml, zipped
from hypothesis import given
from hypothesis import strategies as st

from coliee_hf import ColieeError, Corpus, Document
from coliee_hf.data import load
from coliee_hf.data.collection import read_documents, read_queries
from coliee_hf.data.labels import read_labels
from coliee_hf.data.qrels import read_qrels
from coliee_hf.data.questions import read_questions
from coliee_hf.data.quotations import QuotationReader

words = st.text("abcé中 ,;\"'<&()|0", max_size=20).map(lambda text: f"The {text}x")
titles = st.text("abé ,;'", max_size=10).map(lambda text: f"T{text}x")
names = st.text("0123abXY-", min_size=1, max_size=5)
numbers = st.lists(st.integers(1, 9999), min_size=1, max_size=2).map(tuple)
bodies = st.lists(words, min_size=1, max_size=3).map("\n".join)


@contextlib.contextmanager
def file(name, content):
    with tempfile.TemporaryDirectory() as folder:
        yield write(Path(folder), {name: content}) / name


def dashed(number):
    return "-".join(map(str, number))


def kanji(number):
    signs = ""
    for digit, unit in zip(f"{number:04}", ["千", "百", "十", ""], strict=True):
        if digit != "0":
            signs += ("" if digit == "1" and unit else "〇一二三四五六七八九"[int(digit)]) + unit
    return signs


def wide(number):
    return "".join(chr(ord("０") + int(digit)) for digit in str(number))


def head(number, numeral):
    if numeral is None:
        return f"Article {dashed(number)}  "
    return f"第{numeral(number[0])}条" + "".join(f"の{numeral(n)}" for n in number[1:]) + "　"


@given(
    st.dictionaries(numbers, st.tuples(bodies, titles, titles), min_size=1, max_size=5),
    st.sampled_from([None, kanji, wide]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_statutes(articles, numeral, ending):
    level = "第一章" if numeral else "Chapter IV"
    text = "".join(
        f"{level} {chapter}\n({caption})\n{head(n, numeral)}{body}\n"
        for n, (body, caption, chapter) in articles.items()
    )
    with file("code.txt", text.replace("\n", ending)) as path:
        assert list(read_documents(path).items()) == [
            (dashed(n), Document(body, caption, (chapter,)))
            for n, (body, caption, chapter) in articles.items()
        ]


quoted = st.dictionaries(numbers.map(dashed), bodies, max_size=3)


@given(
    st.dictionaries(names, st.tuples(bodies, quoted, st.sampled_from(["Y", "N", ""])), min_size=1)
)
def test_questions(questions):
    pairs = [
        (name, label, "\n".join(f"Article {n}\n{text}" for n, text in articles.items()), statement)
        for name, (statement, articles, label) in questions.items()
    ]
    with file("a.xml", xml(*pairs)) as path:
        reader = QuotationReader(Corpus())
        read = {n: q.resolved(reader, n) for n, q in read_questions(path).items()}
    assert {n: (q.statement, q.articles, q.label) for n, q in read.items()} == questions


@given(st.dictionaries(names, st.lists(names)), st.booleans())
def test_labels(labels, joined):
    written = {query: ", ".join(found) if joined else found for query, found in labels.items()}
    with file("labels.json", written) as path:
        assert read_labels(path) == labels


@given(st.dictionaries(names, st.dictionaries(names, st.integers(-1, 3), min_size=1), max_size=4))
def test_qrels_agree_with_pytrec_eval(judged):
    lines = [f"{q} 0 {d} {grade}" for q in judged for d, grade in judged[q].items()] + ["q 0 d 1"]
    expected = pytrec_eval.parse_qrel(lines)
    with file("qrels", "\n".join(lines)) as path:
        assert read_qrels(path) == expected


def table(suffix, texts):
    rows = [{"id": name, "text": text} for name, text in texts.items()]
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), data := io.BytesIO())
        return data.getvalue()
    if suffix in ("json", "jsonl"):
        return json.dumps(rows) if suffix == "json" else "\n".join(map(json.dumps, rows))
    writer = csv.writer(text := io.StringIO(), delimiter="," if suffix == "csv" else "\t")
    writer.writerows([("id", "text"), *texts.items()])
    return text.getvalue()


SUFFIXES = ["csv", "tsv", "json", "jsonl", "parquet"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(texts=st.dictionaries(names, bodies, min_size=1, max_size=4))
def test_tables(suffix, texts):
    with file(f"a.{suffix}", table(suffix, texts)) as path:
        assert list(read_queries(path).items()) == list(texts.items())


def in_folder(task, files):
    return lambda path: load(
        task, write(path.parent, {n: files[n] for n in files if n != path.name})
    )


def zip_bytes():
    with file("a.zip", "") as path:
        return zipped(path, statute("H30", "R01")).read_bytes()


PARSERS = {
    "code.txt": (CODE, read_documents),
    "code_jp.txt": (CODE_JP, read_documents),
    "riteval_R02_en.xml": (exam("R02"), in_folder("task4", statute("H30", "R01"))),
    "task1_train_labels.json": ('{"1": ["2.txt"], "3": "4, 5"}', in_folder("task1", task1())),
    "qrels.txt": ("q1 0 d1 1\nq1 0 d2 0\n", read_qrels),
    "lines.txt": ("q1||One.\nq2||Two.\n", read_queries),
    "a.zip": (zip_bytes(), lambda path: load("task3", path)),
} | {f"a.{s}": (table(s, {"01": 'One, "two".', "2": "A\nb"}), read_documents) for s in SUFFIXES}

insertions = st.binary(max_size=3) | st.text('\n\r\t "<>{}[],:()-|09²第条', max_size=3).map(
    str.encode
)
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), insertions), min_size=1, max_size=3)


@pytest.mark.parametrize("name", PARSERS)
@given(edits=edits, overwrite=st.booleans())
def test_damage(name, edits, overwrite):
    content, read = PARSERS[name]
    data = content if isinstance(content, bytes) else content.encode()
    for share, removed, inserted in edits:
        at = int(share * len(data))
        data = data[:at] + inserted + data[at + (len(inserted) if overwrite else removed) :]
    with file(name, data) as path:
        try:
            read(path)
        except ColieeError as error:
            assert str(path.parent) in str(error)
