"""What the feature scorers tell a learned ranker."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from coliee_hf import Corpus, Document, Split
from coliee_hf.scorers import (
    CaseFacts,
    Citing,
    Coverage,
    Hubness,
    Precedents,
    Residual,
    Structure,
    Translations,
    Wording,
)


def features(scorer, split):
    return dict(zip(split.choices("q"), scorer.features(split)["q"].tolist(), strict=True))


def test_case_facts():
    old = "[1] Verrow, J.: The claim of 1999 fails.\n[2] It is late.\n[3] So ordered."
    query = (
        "[1] Quill, J.: This claim was made on 4 May 2005, and it raises only one question.\n"
        "[2] As Justice Verrow held, it is late.\n[3] So ordered."
    )
    pool = {
        "old": old,
        "twin": f"Summary: edited in 2020.\n{old}",
        "later": "Decided in 2010.",
        "copy": query,
    }
    found = features(CaseFacts(), Split({"q": query}, Corpus(pool)))
    assert found["old"] == found["twin"]
    assert found["old"][:5] == pytest.approx([6, 1999, 2, 0, np.log(2)])
    assert found["later"][:5] == [-5, 2010, 1, 0, 0]
    assert found["copy"][3] == 1


def test_structure_relates_articles_to_the_leader():
    code = Corpus(
        {
            "1": Document("A gift is free.", "Gifts", ("Deals",)),
            "2": Document("Rent is due, subject to Article 1.", "Rent", ("Leases",)),
            "3": Document("The preceding Article applies mutatis mutandis.", "Rent", ("Leases",)),
        }
    )
    split = Split({"q": "rent"}, code).narrow({"q": {"2": 2.0}})
    (table,) = Structure().measure(split, code, ["q"])
    assert table[:, :6].tolist() == [[1, 0, 1, 0, 0, 0], [0] * 6, [0, 1, 1, 1, 1, 1]]


def test_a_fold_never_finds_its_own_labels_among_the_precedents():
    pool = Corpus({name: name for name in "abcd"})
    names = dict(zip("qrst", "abcd", strict=True))
    past = Split(
        dict.fromkeys(names, "the same words"), pool, gold={q: [d] for q, d in names.items()}
    )
    for rest, fold in Split(past.queries, pool, gold=past.gold, history=past).folds(2):
        for split in (rest, fold):
            for query, ranking in Precedents().score(split).items():
                found = {doc for doc, score in ranking.items() if score > 0}
                assert found == {names[other] for other in rest.queries if other != query}


@pytest.mark.parametrize(
    ("statement", "main", "condition"),
    [
        ("If rent is not paid, the owner may end the lease.", 1, 1),
        ("If rent is not paid, the owner may not end the lease.", -1, 1),
        ("If rent is paid, the owner may end the lease.", 1, -1),
    ],
)
def test_wording_tells_the_main_clause_from_its_condition(statement, main, condition):
    article = "(1) A gift is not a sale.\n(2) If rent is not paid, the owner may end the lease."
    assert features(Wording(), Split({"q": statement}, Corpus({"a": article})))["a"][:2] == [
        main,
        condition,
    ]


def test_translations_learn_the_documents_word_for_an_asked_one():
    pool = Corpus({str(name): f"The {name} pays." for name in ("lessee", "heir", *range(30))})
    past = Split(
        {"a": "A tenant leaves.", "b": "A tenant stays.", "c": "The heir stays."},
        pool,
        gold={"a": ["lessee"], "b": ["lessee"], "c": ["heir"]},
        groups={"a": "H29", "b": "H30", "c": "H30"},
    )
    split = Split(
        {"q": "Is a tenant bound?", "own": "A tenant"}, pool, groups={"own": "H30"}, history=past
    )
    run = Translations().score(split)
    assert [doc for doc, score in run["q"].items() if score > 0] == ["lessee"]
    assert not any(run["own"].values())  # without its exam, one case is too few
    assert not any(Translations().score(Split({"q": ""}, pool, history=Split({})))["q"].values())


def test_the_residual_finds_what_the_leader_lacks():
    pool = Corpus(
        {"lead": "Rent is due on a lease.", "twin": "Rent on a lease.", "rest": "A pledge."}
    )
    split = Split({"q": "Rent on a lease, under a pledge."}, pool).narrow(
        {"q": dict.fromkeys(pool, 1.0)}
    )
    assert [doc for doc, score in Residual().score(split)["q"].items() if score > 0] == ["rest"]


def test_coverage_is_the_share_of_a_caption_that_the_query_has():
    pool = Corpus({"a": Document("x", "Pledge Interest"), "b": Document("y", "Pledge")})
    ranking = Coverage(field="caption", smoothing=0).score(Split({"q": "pledge pledge"}, pool))["q"]
    assert ranking == pytest.approx({"b": 1, "a": np.log(1.5) / np.log(4.5)})


def test_a_candidates_removed_citations_can_be_kept_from_the_ranker():
    pool = Corpus(
        {
            "marked": "It is so <FRAGMENT_SUPPRESSED>.",
            "plain": "It is so A v. B, 12 S.C.R. 3344."[:31],
        }
    )
    split = Split({"q": "A claim."}, pool)
    for marks in (True, False):
        found = features(CaseFacts(candidate_marks=marks), split)
        assert (found["marked"] != found["plain"]) == marks


def test_citing_knows_the_quotation_the_paragraph_and_the_judge():
    rule = "a keeper may follow his own swarm onto any open land"
    pool = {
        "cited": f"[1] Verrow, J.: Begun.\n[2] Here {rule}.\n[3] So ordered.",
        "elsewhere": f"[1] Quill, J.: Begun.\n[2] So ordered.\n[3] Here {rule}.",
        "reworded": "[1] Begun.\n[2] Open land: swarm, keeper.\n[3] So ordered.",
        "other": "[1] Begun.\n[2] The rent is due.\n[3] So ordered.",
    }
    query = f'As Justice Verrow held in <FRAGMENT_SUPPRESSED> at para. 2: "{rule}".'
    found = features(Citing(), Split({"q": query}, Corpus(pool)))
    fit, _, _, quoted, _, pinpoint, _, named = (
        {d: row[n] for d, row in found.items()} for n in range(8)
    )
    assert fit["cited"] > fit["reworded"] > fit["other"]
    assert quoted["cited"] == quoted["elsewhere"] > quoted["reworded"] == 0
    assert (pinpoint["cited"], pinpoint["elsewhere"]) == (1, 0)
    assert [name for name in named if named[name]] == ["cited"]
    assert len(features(Citing(), Split({"q": ""}, Corpus(pool)))["other"]) == len(found["other"])


def test_hubness_agrees_with_scikit_learn():
    texts = [
        "rent land gift",
        "rent loan debt",
        "rent swarm hive",
        "gift land will",
        "debt loan pledge",
    ]
    vectors = TfidfVectorizer(ngram_range=(1, 2)).fit(texts)
    among, own = (vectors.transform(t) @ vectors.transform(texts).T for t in (texts, ["rent land"]))
    among, own = among.toarray() * (1 - np.eye(5)), own.toarray()[0]
    expected = np.column_stack([own - among.mean(0), among.mean(0), np.log1p((among > own).sum(0))])
    found = features(
        Hubness(), Split({"q": "rent land"}, Corpus(dict(zip("abcde", texts, strict=True))))
    )
    assert np.array([*found.values()]) == pytest.approx(expected, abs=1e-5)
