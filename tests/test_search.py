import json
import shutil
import subprocess
import sys

import pytest
import pytrec_eval
from data_files import CODE, CODE_JP, write
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from coliee_hf import ColieeError, Index
from coliee_hf.data import SAMPLE, formats
from coliee_hf.scorers.lexical.postings import Postings

FILLER = "The hearing went on for another day without result. "
HUGE = "\n\n".join(f"[{n}] {FILLER * 12}" for n in range(1, 1201)) + "\n\n[1201] The swarm is lost."
DOCS = {
    "bees": "A keeper may follow a swarm.",
    "rent": "The tenant pays the rent.",
    "gift": "A gift is free.",
}


def by_words(source):
    return Index.build(source, words_only=True)


def ids(hits):
    return [hit.id for hit in hits]


@pytest.fixture
def search(coliee, tmp_path):
    """Index and search through the command and through Python, which must agree."""

    def find(docs, query):
        folder = write(tmp_path / "docs", {f"{name}.txt": text for name, text in docs.items()})
        assert coliee("index", folder, "--out", tmp_path / "index", "--words-only").code == 0
        (tmp_path / "query.txt").write_text(query)
        hits = json.loads(
            coliee("search", tmp_path / "index", "--file", tmp_path / "query.txt", "--json").out
        )
        assert hits == json.loads(json.dumps([vars(h) for h in by_words(folder).search(query)]))
        return {hit["id"]: hit["passage"] for hit in hits[:1]}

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
        by_words(DOCS).search(" ")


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
    index = by_words(docs)
    plain, citing = (
        {hit.id: hit.score for hit in index.search(case.format(mark))}
        for mark in ("", "[CITATION]")
    )
    assert citing["cited"] - citing["topic"] > plain["cited"] - plain["topic"] + 1


def test_an_index_opens_without_indexing_again(tmp_path, monkeypatch):
    by_words(DOCS).save(tmp_path)
    monkeypatch.delattr(Postings, "count")
    assert Index.open(tmp_path).search("swarm")[0].id == "bees"


@pytest.mark.parametrize(
    "name", ["postings/words.0.data.npy", "documents.arrow", "passages.arrow", "index.json"]
)
def test_half_an_index_is_never_read_as_whole(name, tmp_path):
    by_words(DOCS).save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(ColieeError, match=r"damaged|not valid JSON"):
        Index.open(tmp_path)


def test_a_trec_run_with_ties_reads_back_in_our_order(coliee, tmp_path):
    docs = {f"d{n}.txt": "The tenant pays the rent." for n in range(120)}
    coliee("index", write(tmp_path / "docs", docs), "--out", tmp_path / "index", "--words-only")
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
    index = by_words(SAMPLE / "task1/task1_files")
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
    assert by_words(write(tmp_path, {"code.txt": code}) / "code.txt").search(query)[0].id == "3-2"


def test_a_document_cannot_steer_the_terminal(coliee, tmp_path):
    by_words({"a": "rent \x1b[2J [bold]due"}).save(tmp_path)
    assert "rent  [2J [bold]due" in coliee("search", tmp_path, "rent").out


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('"written notice"', ["a", "c"]),
        ("“Written  Notice” rent", ["a", "c"]),
        ('"written notice" "the rent"', ["a"]),
        ('"notice written"', []),
        ('"of the"', ["b"]),
        ('"ritten notice"', []),
        ('"書面による通知"', ["d"]),
    ],
)
def test_a_quoted_phrase_must_occur(query, found):
    docs = {
        "a": "Written\nnotice raises the rent.",
        "b": "Notice of the hearing is written. Written notices lapse.",
        "c": "ab " * 264 + "written notice " + "cd " * 100,  # two passages part its words
        "d": "解除は、書面に\nよる通知でする。",
        "e": "通知は書面による。",
    }
    assert sorted(set(ids(by_words(docs).search(query)))) == found


def test_one_document_gives_several_sections_and_many_give_one_each():
    lease = "\n\n".join(f"Article {n}\nThe rent is due." for n in range(1, 6))
    assert len({hit.section for hit in by_words({"a": lease}).search("rent", 4)}) == 4
    assert sorted(ids(by_words(dict.fromkeys("abcd", lease)).search("rent", 4))) == [*"abcd"]


@pytest.mark.parametrize("query", ["rent", "rent is due " * 100], ids=["question", "case"])
def test_filters_on_columns_and_folders(query, coliee, tmp_path):
    def found(*options):
        finished = coliee("search", tmp_path / "index", query, "--json", *options)
        return (
            finished.err if finished.code else sorted(hit["id"] for hit in json.loads(finished.out))
        )

    rows = "id,text,Court,year\na,Rent.,High,2020\nb,Rent due.,Low,2020\nc,Due rent.,High,2021\n"
    by_words(write(tmp_path, {"t.csv": rows}) / "t.csv").save(tmp_path / "index")
    assert found("--where", "court=high") == ["a", "c"]
    assert found("--where", "court=high", "--where", "year=2020") == ["a"]
    assert found("--where", "year=2021", "--where", "year=2020") == ["a", "b", "c"]
    assert found("--where", "year=1999") == []
    assert "no column judge" in found("--where", "judge=x")

    files = {"eu/a.txt": "Rent.", "eu/old/b.txt": "Rent.", "europe/c.txt": "Rent."}
    by_words(write(tmp_path / "docs", files)).save(tmp_path / "index")
    assert [name[-1] for name in found("--folder", "eu/")] == ["a", "b"]
    assert "No indexed file is in us" in found("--folder", "us")


def test_indexing_again_reads_only_what_changed(coliee, tmp_path, monkeypatch):
    docs = write(tmp_path / "docs", {f"{name}.txt": text for name, text in DOCS.items()})
    coliee("index", docs, "--out", out := tmp_path / "index", "--words-only")
    Index.open(out).add({"note": "A pledge lapses."}).save(out)
    (docs / "gift.txt").unlink()
    write(docs, {"rent.txt": "The lodger pays the rent.", "new.txt": "A loan bears interest."})
    read, original = [], formats.read
    monkeypatch.setattr(formats, "read", lambda path: read.append(path.name) or original(path))
    assert coliee("index", docs, "--out", out).code == 0
    assert sorted(read) == ["new.txt", "rent.txt"]
    index = Index.open(out)
    found = {
        word: ids(index.search(word)) for word in ("lodger", "tenant", "gift", "swarm", "pledge")
    }
    assert found == {
        "lodger": ["rent"],
        "tenant": [],
        "gift": [],
        "swarm": ["bees"],
        "pledge": ["note"],
    }


TEXTS = st.lists(st.sampled_from(["rent", "gift", "\n\nArticle 1\n", "\n\nArticle 2\n"])).map(
    " ".join
)
COLLECTIONS = st.dictionaries(st.sampled_from("abcde"), TEXTS, min_size=1)


@given(COLLECTIONS, COLLECTIONS, st.sets(st.sampled_from("abcde")))
def test_a_changed_index_equals_a_new_one(first, second, gone):
    gone &= first.keys() - second.keys()
    left = {name: text for name, text in (first | second).items() if name not in gone}
    changed = by_words(first).add(second).remove(gone)
    assert changed.search("rent gift") == by_words(left).search("rent gift")


def test_removing_an_unknown_document_changes_nothing():
    index = by_words(DOCS)
    with pytest.raises(ColieeError, match="no document zebra"):
        index.remove(["rent", "zebra"])
    assert list(index.documents) == list(DOCS)


@pytest.fixture(scope="module")
def agreements(tmp_path_factory):
    Index.build(SAMPLE / "documents").save(folder := tmp_path_factory.mktemp("index"))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--rerank"]], ids=["plain", "reranked"])
def test_a_question_finds_a_clause_in_other_words(options, agreements, coliee):
    finished = coliee("search", agreements, "Are pets allowed?", *options)
    assert finished.out.startswith("1. lease.pdf, p. 2, clause 4.2")


@pytest.mark.slow
@pytest.mark.parametrize(
    "query", ["zebra", "xqzv plorg", "How do I bake the best rye bread?", "of the"]
)
def test_embeddings_find_nothing_for_an_unrelated_query(query, agreements):
    assert Index.open(agreements).search(query) == []


@pytest.mark.slow
def test_a_search_imports_no_heavy_library(agreements):
    code = (
        "import sys; from coliee_hf import Index\n"
        "assert Index.open(sys.argv[1]).search('Are pets allowed?')\n"
        "assert not {'torch', 'transformers', 'pandas', 'scipy', 'sklearn'} & sys.modules.keys()\n"
        "assert 'multiprocessing.resource_tracker' not in sys.modules"  # which starts a process
    )
    subprocess.run([sys.executable, "-c", code, agreements], check=True)


@pytest.mark.slow
def test_vectors_follow_their_passages_through_changes_and_usearch(
    agreements, tmp_path, monkeypatch
):
    question, added = "Are pets allowed?", {"zoo": "Animals are welcome."}
    fresh = Index.build({"lease": Index.open(agreements).documents["lease"]} | added)
    monkeypatch.setattr("coliee_hf.search.vectors.MOST_SCANNED", 5)
    Index.open(agreements).remove("services").add(added).save(tmp_path)
    assert (tmp_path / "vectors.usearch").exists()
    hits, expected = Index.open(tmp_path).search(question), fresh.search(question)
    assert [hit.passage for hit in hits] == [hit.passage for hit in expected] != []
    assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expected], abs=1e-5)


@pytest.mark.slow
def test_a_japanese_question_to_an_english_index_goes_by_its_words(agreements):
    assert (
        Index.open(agreements).search("この契約の plumbing は誰が直すのですか")[0].section
        == "clause 5.1"
    )


@pytest.mark.slow
def test_a_table_whose_index_would_not_fit_is_refused_before_it_is_read(tmp_path):
    resource = pytest.importorskip("resource")
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(700 << 20)
    command = [sys.executable, "-c", "from coliee_hf.cli import main; main()", "index", file.name]
    finished = subprocess.run(
        [*command, "--out", tmp_path / "index"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9, 6 * 10**9)),
        capture_output=True,
        text=True,
    )
    assert "about 8.8 GB of memory to build, and there are 6.0 GB" in finished.stderr


def test_vectors_of_a_model_that_has_changed_are_never_used(tiny, tmp_path):
    model = shutil.copytree(tiny, tmp_path / "model")
    index = Index.build(DOCS, model=model)
    assert index.search("swarm")
    weights = load_file(model / "model.safetensors")
    save_file(
        {n: w[..., ::-1].copy() for n, w in weights.items()},
        model / "model.safetensors",
        {"format": "pt"},
    )
    with pytest.raises(ColieeError, match="has changed"):
        index.search("swarm")
    assert index.update(DOCS).search("swarm") == Index.build(DOCS, model=model).search("swarm")


def test_reranking_nothing_finds_nothing(tiny):
    assert by_words(DOCS).search("zebra", rerank=str(tiny)) == []
