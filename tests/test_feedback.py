import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from sklearn.feature_extraction.text import TfidfVectorizer

from coliee_hf import Corpus, Index, Split, load, load_recipe
from coliee_hf.scorers import BM25, Feedback, Rerank, TfIdf

FACTS = "The keeper followed his swarm onto a meadow. " + "Nobody objected. " * 70
CASES = {
    "best": "A keeper followed a swarm onto a meadow. Wild animals belong to the captor.",
    "second": "A keeper lost a swarm. Wild animals belong to the captor.",
    "alike": "In a meadow, wild animals belong to the captor of them, as was held long ago.",
    "unlike": "In a meadow, tenants pay rent.",
} | {f"other{n}": f"Matter number {n} was adjourned." for n in range(20)}

texts = st.lists(st.sampled_from(["rent", "gift", "land", "void", "heir"]), min_size=1).map(
    " ".join
)


@given(st.lists(texts, min_size=1, max_size=8), texts, st.integers(1, 4), st.integers(1, 60))
def test_feedback_agrees_with_scikit_learns_cosines(documents, query, count, characters):
    split = Split({"q": query}, Corpus({str(n): text for n, text in enumerate(documents)}))
    before = BM25().score(split)["q"]
    after = Feedback(
        first=BM25(), likeness=TfIdf(), documents=count, weight=0.7, characters=characters
    ).score(split)["q"]
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(documents[int(n)] for n in before)
    cosines = (vectors[:count] @ vectors.T).toarray()
    mean = np.mean([row.clip(max=sorted(row)[-3:][0]) for row in cosines], axis=0)
    gains = zscore(mean) * 0.7 * min(1, characters / len(query)) if mean.std() > 1e-6 else mean * 0
    assert after.keys() == before.keys()
    for (doc, score), gain in zip(before.items(), gains, strict=True):
        is_best = score == max(before.values())
        assert (after[doc] == max(after.values())) == is_best
        assert is_best or after[doc] == pytest.approx(score + gain, abs=0.01)


def test_a_case_like_the_best_ones_moves_up_as_the_search_recipe_has_it():
    split, search = Split({"q": FACTS}, Corpus(CASES)), load_recipe("search").scorer
    assert [*search.first.score(split)["q"]][:4] == ["best", "second", "unlike", "alike"]
    hits = Index.build(CASES, words_only=True).search(FACTS)
    assert [hit.id for hit in hits] == ["best", "second", "alike", "unlike"]
    expected = search.score(split)["q"]
    assert [hit.score for hit in hits] == pytest.approx([expected[hit.id] for hit in hits])


@pytest.mark.parametrize("task", ["task1", "task2"])
def test_contributions_add_up_and_no_query_moves_another(task):
    split, search = load(task).test, load_recipe("search").scorer
    run, terms = search.score(split), search.contributions(split)
    assert [*terms] == ["case", "passages", "feedback"]
    for query, ranking in run.items():
        assert search.score(split.select([query]))[query] == pytest.approx(ranking, abs=1e-4)
        sums = {doc: sum(term[query][doc] for term in terms.values()) for doc in ranking}
        assert sums == pytest.approx(ranking, abs=1e-4)


def test_a_query_with_no_documents_has_no_feedback():
    split = Split({"q": "rent"}, Corpus({"q": "rent"}), queries_in_pool=True)
    assert load_recipe("search").scorer.score(split) == {"q": {}}


def test_the_long_list_keeps_what_a_reranker_left_out():
    split, first = Split({"q": FACTS}, Corpus(CASES)), Rerank(first=BM25(), second=TfIdf(), depth=3)
    ranked = Feedback(first=first, likeness=TfIdf()).ranked(split)["q"]
    assert [*ranked][3:] == [*BM25().score(split)["q"]][3:]
