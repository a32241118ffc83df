import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi
from sklearn.feature_extraction.text import TfidfVectorizer

from coliee_hf import Corpus, Document, Split
from coliee_hf.scorers import BM25, Context, Fusion, Passages, Rerank, TfIdf
from coliee_hf.scorers.lexical import postings

WORDS = [
    "lease",
    "Rent,",
    "(gift)",
    "a",
    "the",
    "co-owner",
    "void;",
    "7",
    "42",
    "naïve",
    "x\u00a0yz",
]
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
collections = st.lists(texts, min_size=1, max_size=8).map(lambda docs: [*docs, "lease ends"])


def split_of(query, docs):
    return Split({"q": query}, Corpus({f"d{n}": text for n, text in enumerate(docs)}))


def scores(scorer, query, docs):
    ranking = scorer.score(split_of(query, docs))["q"]
    return [ranking[f"d{n}"] for n in range(len(docs))]


def tokens(text):
    return re.findall(r"\w\w+", text.lower())


@given(texts, collections)
def test_okapi_equals_rank_bm25(query, docs):
    expected = BM25Okapi([tokens(doc) for doc in docs]).get_scores(tokens(query))
    assert scores(BM25(idf="okapi", plain=True), query, docs) == pytest.approx(expected, abs=1e-4)


@given(texts, collections, st.booleans(), st.integers(1, 3))
def test_tfidf_equals_scikit_learn(query, docs, sublinear, longest):
    oracle = TfidfVectorizer(sublinear_tf=sublinear, ngram_range=(1, longest)).fit(docs)
    expected = (oracle.transform(docs) @ oracle.transform([query]).T).toarray()[:, 0]
    ours = TfIdf(plain=True, sublinear=sublinear, ngrams=range(1, longest + 1))
    assert scores(ours, query, docs) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("scorer", [BM25(ngrams=(1, 2)), TfIdf(characters=3)])
@given(query=texts, docs=collections)
def test_sharding_changes_no_score(scorer, query, docs):
    whole = scores(scorer, query, docs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(postings, "_SHARD_CHARACTERS", 10)
        assert scores(scorer, query, docs) == pytest.approx(whole, abs=1e-5)


def test_a_block_of_queries_equals_rank_bm25():
    """Enough queries and documents for common terms to take the dense product."""
    chance = np.random.default_rng(0)
    drawn = [" ".join(f"w{n}" for n in chance.zipf(1.3, 40) % 900) for _ in range(440)]
    docs, queries = drawn[:400], drawn[400:]
    scorer, oracle = BM25(idf="okapi", plain=True), BM25Okapi([doc.split() for doc in docs])
    expected = [oracle.get_scores(query.split()) for query in queries]
    np.testing.assert_allclose(scorer.match(scorer.index(docs), queries), expected, atol=1e-3)


@pytest.mark.parametrize("scorer", [BM25(), TfIdf(), Passages()])
@pytest.mark.parametrize(
    "docs", [["rent"], ["rent", "gift"], ["rent due", "rent", "gift", "land"]], ids=len
)
def test_a_match_scores_above_zero_in_a_tiny_collection(scorer, docs):
    assert [score > 0 for score in scores(scorer, "rent", docs)] == ["rent" in doc for doc in docs]


@pytest.mark.parametrize("query", ["", "the of and", "zebra", "?!"])
@pytest.mark.parametrize("scorer", [BM25(), TfIdf(ngrams=(1, 2)), Passages(standardise=True)])
def test_a_query_with_no_known_word_ties_at_zero(scorer, query):
    ranking = scorer.score(split_of(query, ["the rent", "a gift", ""]))["q"]
    assert list(ranking.items()) == [("d2", 0), ("d1", 0), ("d0", 0)]


def test_documents_without_words():
    assert scores(BM25(idf="okapi"), "rent", ["", "..."]) == [0, 0]


def test_japanese_needs_no_spaces():
    docs = ["見習いは、道具を買うことができる。", "飼い主は、群れを追うことができる。"]
    first, second = scores(BM25(), "蜜蜂の群れを追う", docs)
    assert second > 2 * first


def test_passages_take_the_best_for_each_part_then_the_mean():
    docs = ["rent is due\ngift of land\nsale", "rent rent\nloan\nland tax"]
    parts = ["rent due", "land gift", "loan"]
    oracle = BM25Okapi([tokens(line) for doc in docs for line in doc.splitlines()])
    table = np.array([oracle.get_scores(tokens(part)) for part in parts]).reshape(3, 2, 3)
    scorer = Passages(matcher=BM25(idf="okapi", plain=True))
    expected = table.max(axis=2).mean(axis=0)
    assert scores(scorer, "\n".join(parts), docs) == pytest.approx(expected, abs=1e-5)


def test_a_large_pool_keeps_the_head_of_the_full_ranking():
    docs = {f"d{n}": "rent" if n % 100 == 0 else "gift" for n in range(700)}
    shared = BM25().score(Split({"q": "rent"}, Corpus(docs)))["q"]
    own = BM25().score(Split({"q": "rent"}, candidates={"q": Corpus(docs)}))["q"]
    assert (len(shared), len(own)) == (500, 700)
    assert list(shared) == list(own)[:500]


def test_a_case_is_never_its_own_answer():
    split = Split({"a": "rent"}, Corpus({"a": "rent", "b": "rent due"}), queries_in_pool=True)
    for scorer in (BM25(), Passages(), Rerank(first=BM25(), second=TfIdf())):
        assert list(scorer.score(split)["a"]) == ["b"]


def test_fusion_weighs_normalised_scores():
    pool = Corpus({"a": Document("rent", "gift"), "b": Document("gift", "rent"), "c": "land"})
    parts = {"text": BM25(field="text"), "caption": BM25(field="caption")}
    ranking = Fusion(parts=parts, alpha=0.85).score(Split({"q": "rent"}, pool))["q"]
    assert ranking == pytest.approx({"a": 0.85, "b": 0.15, "c": 0})


@pytest.mark.parametrize("spot", ["The gift is\nvoid.", "FRAGMENT_SUPPRESSED"])
def test_context_asks_the_words_round_the_fragment(spot):
    case = f"Land was sold. {'Nothing followed. ' * 20}As to the rent: {spot} So held."
    pool = Corpus({"near": "rent", "far": "land", "own": "gift"})
    split = Split({"q": "The gift is void."}, pool, contexts={"q": case})
    ranking = Context(scorer=BM25(), size=100).score(split)["q"]
    assert [doc for doc, score in ranking.items() if score > 0] == ["near"]


def random_texts(count, words, seed):
    chance = np.random.default_rng(seed)
    return [" ".join(f"w{n}" for n in chance.zipf(1.3, words) % 300) for _ in range(count)]


@pytest.mark.parametrize("view", ["whole", "windows"])
def test_passages_score_a_query_among_others_as_they_do_alone(view):
    """The windows of these queries fill several blocks, whose ends fall within a query."""
    pool = Corpus({f"d{n}": text for n, text in enumerate(random_texts(20, 60, 0))})
    split = Split({f"q{n}": text for n, text in enumerate(random_texts(40, 150, 1))}, pool)
    scorer = Passages(query=view, document="windows", size=40, pooling=("mean", "max", "top3"))
    together = scorer.features(split.narrow(dict.fromkeys(split.queries, dict.fromkeys(pool))))
    for query in split.queries:
        alone = scorer.features(split.select([query]).narrow({query: dict.fromkeys(pool)}))
        assert together[query] == pytest.approx(alone[query], rel=1e-5)


def test_a_copy_of_the_query_is_known_in_another_shard(monkeypatch):
    cases = random_texts(30, 400, 2)
    pool = {f"d{n}": text for n, text in enumerate(cases)} | {"copy": cases[0]}
    scorer = Passages(query="windows", document="windows", size=400, standardise=True)

    def ranking():
        return scorer.score(Split({"d0": cases[0]}, Corpus(pool), queries_in_pool=True))["d0"]

    whole = ranking()
    monkeypatch.setattr(postings, "_SHARD_CHARACTERS", sum(map(len, cases)) // 3)
    assert ranking() == pytest.approx(whole, abs=1e-4)
    assert whole["copy"] == min(whole.values())
