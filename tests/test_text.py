import pytest
from hypothesis import given
from hypothesis import strategies as st

from coliee_hf import text
from coliee_hf.training.examples import negated
from coliee_hf.training.weak import mine

PIECES = [
    "[1]",
    "[2] ",
    "\n",
    "\n\n",
    " ",
    "(i) ",
    "(1) ",
    "Rent",
    " is due.",
    "。",
    "（",
    "）",
    "v.",
    "[CITATION]",
]
legal = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)


@given(legal, st.sampled_from(text.View.__args__), st.integers(20, 60))
def test_any_text_has_a_part(given_text, view, size):
    assert text.cut(text.reasons(given_text), view, size)
    assert text.cut(given_text, view, size)


@given(legal, st.integers(2, 40))
def test_windows_and_sentences_lose_nothing(given_text, size):
    pieces = text.windows(given_text, size)
    assert max(map(len, pieces)) <= size
    for parts in (pieces, text.sentences(given_text)):
        assert "".join("".join(parts).split()) == "".join(given_text.split())


@pytest.mark.parametrize(
    "first",
    [
        "借主は、傷（古い傷を除く。以下同じ。）を直す。",
        "借主は、傷(古い傷を除く。)を直す。",
        "借主は、傷（古い傷（汚れを含む。）を除く。以下「傷」という。）を直す。",
        "貸主は「出て行け。今すぐに。」と言った。",
        "借主（甲は、傷を直す。",
    ],
)
def test_a_japanese_sentence_does_not_end_within_brackets(first):
    assert text.cut(f"{first}貸主は払う。", "sentences", 800) == [first, "貸主は払う。"]
    assert text.cut(first, "sentences", 800, analysis=1)[0] == first[: first.index("。") + 1]


def test_reasons_leave_out_front_matter_and_french():
    case = (
        "Summary: The editors say that the claim failed.\n[1] The officer refused the permit.\n"
        "[2] The refusal was unfair.\n[3] Le refus de la demande est injuste et les motifs de la "
        "décision sont brefs."
    )
    assert text.reasons(case) == "The officer refused the permit.\n\nThe refusal was unfair."


@pytest.mark.parametrize(
    "citation",
    [
        "<FRAGMENT_SUPPRESSED>",
        "CITATION_SUPPRESSED",
        "[?CITATION?]",
        "[citation omitted]",
        "[1999] 2 S.C.R. 817",
        "347 U.S. 483",
        "2008 SCC 9",
        "12 F.3d 345",
        "(1973) 4 SCC 225",
    ],
)
def test_a_citation_has_its_context(citation):
    filler = "nothing here " * 30
    (context,) = text.citation_contexts(f"{filler}fairness {citation} applies {filler}", 60)
    assert "fairness" in context
    assert "applies" in context


def test_dates_and_sums_are_no_citations():
    assert not text.citation_contexts("On 4 May 1999 <DATE_SUPPRESSED> he paid 300 in 2 parts.", 60)


@pytest.mark.parametrize(
    ("statement", "opposite"),
    [
        ("A tenant cannot sublet.", "A tenant can sublet."),
        ("A sale is void if it is not signed.", "A sale is not void if it is not signed."),
        ("A ward acts without consent.", "A ward acts with consent."),
        ("A sold land to B.", None),
    ],
)
def test_negation_turns_the_main_clause(statement, opposite):
    assert negated(statement) == opposite


def test_weak_pairs_come_from_conclusions_and_quotations():
    rule = "A permit that is refused without any reasons at all has been refused unfairly"
    other = (
        "The weather on the day of the hearing was poor, and several of the witnesses came in late."
    )
    source = f"[1] {rule}. That has long been the law.\n[2] {other}\n[3] So ordered."
    citing = (
        "[1] The officer gave no reasons. Reasons were owed. Therefore, the refusal of this permit "
        f'was unfair to the applicant.\n[2] {other}\n[3] It was held that "{rule}".'
    )
    quoted, concluded = mine([source, citing], 10)
    assert quoted.positives == [f"{rule}. That has long been the law."]
    assert concluded.query == "The refusal of this permit was unfair to the applicant."
    assert concluded.positives == ["The officer gave no reasons. Reasons were owed."]
    assert other in concluded.negatives


def headnoted(number):
    held = f"The court held that officer {number} owed reasons before refusing the permit of anyone"
    return held, (
        f"Aliens - Permits - The applicant sought review - {held} - See paragraphs 2 to 3.\n"
        f"[1] {'Some history of the file is set out here. ' * 3}\n"
        f"[2] {'The parties argued the matter at some length. ' * 3}\n"
        "[3] An officer owed reasons before refusing a permit.\n"
        "[4] One is this. Two is that. Therefore, the refusal of this permit was wholly unfair.\n"
    )


def test_a_headnote_is_supported_by_a_paragraph_that_it_points_to():
    held, case = headnoted(1)
    group, conclusion = mine([case], 10)
    assert group.query == held and conclusion.query.startswith("The refusal")
    assert group.positives == ["An officer owed reasons before refusing a permit."]
    assert [text[:12] for text in group.negatives if "argued" in text or "history" in text] == [
        "Some history"
    ]


def test_conclusions_give_way_to_enough_headnotes():
    held, cases = zip(*map(headnoted, range(120)), strict=True)
    assert tuple(group.query for group in mine(cases, 500)) == held
