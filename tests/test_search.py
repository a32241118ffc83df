import json

import pytest
import pytrec_eval
from data_files import CODE, CODE_JP, write

from coliee_hf import ColieeError, Index
from coliee_hf.data import SAMPLE
from coliee_hf.scorers.lexical.postings import Postings

FILLER = "The hearing went on for another day without result. "
HUGE = "\n\n".join(f"[{n}] {FILLER * 12}" for n in range(1, 1201)) + "\n\n[1201] The swarm is lost."
DOCS = {
    "bees": "A keeper may follow a swarm.",
    "rent": "The tenant pays the rent.",
    "gift": "A gift is free.",
}


@pytest.fixture
def search(coliee, tmp_path):
    """Index and search through the command and through Python, which must agree."""

    def find(docs, query):
        folder = write(tmp_path / "docs", {f"{name}.txt": text for name, text in docs.items()})
        assert coliee("index", folder, "--out", tmp_path / "index").code == 0
        (tmp_path / "query.txt").write_text(query)
        hits = json.loads(
            coliee("search", tmp_path / "index", "--file", tmp_path / "query.txt", "--json").out
        )
        assert hits == [vars(hit) for hit in Index.build(folder).search(query)]
        return {hit["id"]: hit["passage"] for hit in hits}

    return find


@pytest.mark.parametrize(
    ("docs", "query", "first"),
    [
        (DOCS, "tenants", "rent"),
        (DOCS, "zebra " * 5000 + "swarm", "bees"),
        (DOCS | {"bees": HUGE}, "swarm", "bees"),
        (DOCS | {"bees": HUGE.replace("\n", " ")}, "swarm", "bees"),
        (DOCS | {"long": FILLER}, HUGE, "long"),
        ({"only": "rent"}, "rent", "only"),
        ({"a": "rent", "b": "gift"}, "rent", "a"),
        ({"a": "rent", "b": "rent of a farm", "c": "gift", "d": "land"}, "rent", "a"),
        (
            DOCS | {"head": "Quillon Ltd v. The Board\n[1] One.\n[2] Two.\n[3] Three."},
            "Quillon",
            "head",
        ),
    ],
    ids=[
        "plain",
        "long query",
        "huge case",
        "one line",
        "huge query",
        "one",
        "two",
        "half",
        "title",
    ],
)
def test_the_matching_document_ranks_first(search, docs, query, first):
    found = search(docs, query)
    assert next(iter(found)) == first
    assert query.split()[-1][:4] in found[first] or first == "long"
    assert len(found[first]) <= 800


@pytest.mark.parametrize("query", ["zebra", "the of a", "?"])
def test_a_query_with_no_known_word_finds_nothing(search, query):
    assert search(DOCS, query) == {}


def test_an_empty_query_is_an_error():
    with pytest.raises(ColieeError, match="empty"):
        Index.build(DOCS).search(" ")


def test_the_words_round_a_citation_count_most():
    docs = {
        "cited": "A keeper may follow a swarm onto any land.",
        "topic": "A tenant pays rent to the landlord.",
    }
    docs |= {f"other{n}": f"Matter number {n} was adjourned." for n in range(20)}
    case = (
        "The tenant pays rent to the landlord. "
        + "Nobody objected. " * 60
        + "A keeper may follow a swarm {}."
    )
    index = Index.build(docs)
    plain, citing = (
        {hit.id: hit.score for hit in index.search(case.format(mark))}
        for mark in ("", "[CITATION]")
    )
    assert citing["cited"] - citing["topic"] > plain["cited"] - plain["topic"] + 1


def test_an_index_opens_without_indexing_again(tmp_path, monkeypatch):
    Index.build(DOCS).save(tmp_path)
    monkeypatch.delattr(Postings, "count")
    assert Index.open(tmp_path).search("swarm")[0].id == "bees"


@pytest.mark.parametrize("name", ["0.safetensors", "documents.parquet", "index.json"])
def test_half_an_index_is_never_read_as_whole(name, tmp_path):
    Index.build(DOCS).save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(ColieeError, match=r"damaged|not valid JSON"):
        Index.open(tmp_path)


def test_a_trec_run_with_ties_reads_back_in_our_order(coliee, tmp_path):
    docs = {f"d{n}.txt": "The tenant pays the rent." for n in range(120)}
    coliee("index", write(tmp_path / "docs", docs), "--out", tmp_path / "index")
    queries = write(tmp_path / "queries", {"q.txt": "rent", "d99.txt": docs["d99.txt"]})
    command = ["search", tmp_path / "index", "--queries", queries, "--out", tmp_path / "run"]
    assert coliee(*command).code == coliee(*command).code == 0
    lines = (tmp_path / "run").read_text().splitlines()
    run = pytrec_eval.parse_run(lines)
    assert [len(run["q"]), len(run["d99"]), "d99" in run["q"], "d99" in run["d99"]] == [
        100,
        100,
        True,
        False,
    ]
    query, _, doc, place, *_ = lines[6].split()
    measured = pytrec_eval.RelevanceEvaluator({query: {doc: 1}}, {"recip_rank"}).evaluate(run)
    assert measured[query]["recip_rank"] == pytest.approx(1 / int(place))
    assert coliee(*command[:-1], queries / "q.txt").code == 1
    assert (queries / "q.txt").read_text() == "rent"


@pytest.mark.parametrize("recipe", ["task1", "task2", "task3"])
def test_a_trained_system_ranks_other_documents(recipe, fitted):
    index = Index.build(SAMPLE / "task1/task1_files")
    plain, trained = (
        index.search("notice of the hearing", model=m) for m in (None, fitted(recipe))
    )
    assert len(trained) == 10
    assert [hit.score for hit in trained] != [hit.score for hit in plain]


@pytest.mark.parametrize(
    ("code", "query"),
    [(CODE, "apprentice may buy"), (CODE_JP, "見習いが道具を買う")],
    ids=["en", "jp"],
)
def test_a_statute_is_searched_by_article(code, query, tmp_path):
    assert (
        Index.build(write(tmp_path, {"code.txt": code}) / "code.txt").search(query)[0].id == "3-2"
    )


def test_a_document_cannot_steer_the_terminal(coliee, tmp_path):
    Index.build({"a": "rent \x1b[2J [bold]due"}).save(tmp_path)
    assert "rent  [2J [bold]due" in coliee("search", tmp_path, "rent").out


def test_ask_says_when_nothing_is_relevant(coliee, tmp_path):
    Index.build(DOCS).save(tmp_path)
    for statement in ("Zebras have stripes.", "A free kick follows each foul in a football match."):
        assert coliee("ask", tmp_path, statement).out == "Nothing relevant was found.\n"


@pytest.mark.slow
@pytest.mark.parametrize(("age", "label"), [("nineteen", "Y"), ("thirty", "N")])
def test_ask_gives_the_clause(age, label, coliee, tmp_path):
    Index.build(write(tmp_path, {"code.txt": CODE}) / "code.txt").save(tmp_path / "index")
    answer = json.loads(
        coliee("ask", tmp_path / "index", f"Full age is reached at {age}.", "--json").out
    )
    assert (answer["label"], answer["id"]) == (label, "1")
    assert answer["clause"] == "A person is of full age at nineteen."
    assert (answer["score"] > 0.5) == (label == "Y")
