"""In the search for a whole case, the best hits vote for the cases that they cite."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coliee_hf import ColieeError, Corpus, Index, Split
from coliee_hf.scorers import BM25, Feedback, TfIdf

FACTS = "The keeper followed his swarm onto a meadow. " + "Nobody objected. " * 70
TITLE = "Ashgrove Mills Ltd v. Harbour Board of Eastmere"
CASES = {
    "best": "A keeper followed a swarm onto a meadow. See Ashgrove Mills v. Harbour Board.",
    "cited": f"{TITLE}\n\nIn a meadow, tenants pay their rent on every quarter day.",
    "rival": "Oakfield Dairy v. Northgate Foundry\n\nIn a meadow, tenants pay rent.",
} | {f"other{n}": f"Matter number {n} was adjourned." for n in range(30)}

FIRST = BM25()
VOTING = Feedback(first=FIRST, likeness=TfIdf(), weight=0, citations=1)


def raised_by(sentence, cases):
    """The cases that gain when the best hit holds this sentence."""
    pool = cases | {"best": f"A swarm of bees flew off, and nobody saw it.\n\n{sentence}"}
    split = Split({"q": "swarm"}, Corpus(pool))
    before, after = FIRST.score(split)["q"], VOTING.score(split)["q"]
    return {doc for doc in cases if after[doc] > before[doc] + 0.1}


@pytest.mark.parametrize(
    "sentence",
    [
        "As held in Ashgrove Mills Ltd v. Harbour Board of Eastmere, it is so.",
        "See Ashgrove Mills v Harbour Board [1932] AC 562.",
        "This follows Ashgrove vs. Harbour Board (supra).",
        "ASHGROVE MILLS VERSUS THE HARBOUR BOARD; and others",
        "It is the rule of Ashgrove\nMills\nv.\nHarbour Board, 12 U.S. 1.",
        "See *Ashgrove Mills* v. *Harbour Board*.",
        "See Ashgrove and others v Harbour Board and another.",
        "See Ashgrove et al. v. Harbour Board.",
        "Lowmoor v. Crown Office; Ashgrove\u00a0v.\u00a0Eastmere.",
    ],
)
def test_a_case_is_cited_by_its_name_however_that_is_written(sentence):
    assert raised_by(sentence, {"a": TITLE, "b": "Oakfield Dairy v. Harbour Board"}) == {"a"}


@pytest.mark.parametrize(
    "sentence",
    [
        "Ashgrove Mills sued the Harbour Board.",
        "Harbour Board v. Ashgrove Mills is the appeal.",
        "See Ashgrove Mills v. Northgate Foundry.",
        "See Lowmoor Mills v. Gaming Board.",
        "The witness was Ashgrove V. Eastmere.",
    ],
)
def test_other_names_cite_nothing(sentence):
    assert not raised_by(sentence, {"a": TITLE})


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ({"a": f"12 U.S. 1\r\n\r\n{TITLE.upper().replace('V.', 'v.')}\r\nNo. 4"}, {"a"}),
        ({"a": "Ashgrove Mills\n\nv.\n\nHarbour Board\n\nThe appeal fails."}, {"a"}),
        ({"1932/Ashgrove v Harbour Board": "The appeal fails."}, {"1932/Ashgrove v Harbour Board"}),
        ({"ashgrove_v_harbour-board": "The appeal fails."}, {"ashgrove_v_harbour-board"}),
        (
            {"a": "ASHGROVE V. HARBOUR BOARD\nAs was held long ago in Low v. Crown, it fails."},
            {"a"},
        ),
        ({"a": "K. V. Ashgrove v. Harbour Board"}, {"a"}),
        ({"a": "ASHGROVE\nAppellant\nv.\nHARBOUR BOARD\nRespondent"}, {"a"}),
        ({"a": "BETWEEN:\nASHGROVE\nAppellant\n- and -\nHARBOUR BOARD\nRespondent"}, {"a"}),
        ({"a": "Ashgrove\r\n\r\nApplicant\r\nand\r\n\r\nHarbour Board"}, {"a"}),
        ({"a": "Ashgrove and another v Harbour Board and others"}, {"a"}),
        ({"memo": f"We were asked whether {TITLE} still binds this court today."}, set()),
        ({"a": TITLE, "copy": TITLE}, {"a", "copy"}),
        ({f"filing{n}": TITLE for n in range(4)}, set()),
        ({"a": "Ashgrove v. Harbour Board", "b": "Ashgrove Inn v. Harbour Board"}, set()),
    ],
)
def test_a_title_is_near_the_top_or_in_the_id_and_must_be_unambiguous(cases, expected):
    assert raised_by("See Ashgrove v. Harbour Board.", cases) == expected


@given(st.lists(st.sets(st.integers(0, 24), max_size=4), min_size=25, max_size=25))
def test_votes_agree_with_a_count_over_the_citations(cites):
    def name(n):
        return f"Plaintiff{n} v. Defendant{n}"

    texts = {
        str(n): f"{name(n)}\n{'rent ' * n}see {'; '.join(map(name, own))}"
        for n, own in enumerate(cites)
    }
    split = Split({"q": "rent"}, Corpus(texts))
    before, after = FIRST.score(split)["q"], VOTING.score(split)["q"]
    weights = {int(doc): 5 / (5 + at) for at, doc in enumerate([*before][:20])}
    for doc, score in before.items():
        n = int(doc)
        votes = sum(
            w * ((n in cites[e]) + (e in cites[n]) / 2) for e, w in weights.items() if e != n
        )
        if score < max(before.values()):
            assert after[doc] == pytest.approx(score + math.log1p(votes), abs=0.01)
        else:
            assert after[doc] == max(after.values())


def order(index):
    return [hit.id for hit in index.search(FACTS) if hit.id in ("cited", "rival")]


def test_an_index_keeps_its_citations_and_follows_a_change(tmp_path):
    both = {"best": CASES["best"] + " Ashgrove Mills, Harbour Board, Oakfield, Northgate Foundry."}
    Index.build(CASES | both, words_only=True).save(tmp_path)
    index = Index.open(tmp_path)
    assert order(index) == ["cited", "rival"]
    index.add({"best": both["best"].replace(" v. ", ", ")})
    assert order(index) == ["rival", "cited"]


@pytest.mark.parametrize("rows", [[[0], [99]], [[-1], [0]], [0, 1], [[0.5], [1.0]]])
def test_damaged_citations_are_named(rows, tmp_path):
    Index.build(CASES, words_only=True).save(tmp_path)
    np.save(tmp_path / "citations.npy", np.array(rows, "f" if rows[0] == [0.5] else "i"))
    with pytest.raises(ColieeError, match=r"damaged.*citations"):
        Index.open(tmp_path)
