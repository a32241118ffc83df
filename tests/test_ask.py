import json

import numpy as np
import pytest
from data_files import CODE, write
from llm_stand_in import ChatServer, prompt_of

from coliee_hf import ColieeError, Index
from coliee_hf.data import SAMPLE
from coliee_hf.search.clauses import concerns, exceptions_to, in_plain_words, rules
from coliee_hf.search.passages import passages_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def agreements():
    return Index.build(SAMPLE / "documents")


@pytest.mark.parametrize(
    ("statement", "label", "citation"),
    [
        ("The tenant can have a cat.", "Y", "lease.pdf, p. 2, clause 4.2"),
        ("The tenant is allowed to smoke indoors.", "N", "lease.pdf, p. 2, clause 4.1"),
        ("The customer can get paid fees refunded.", "N", "services.docx, clause 2.2"),
        ("The landlord provides a parking space.", None, None),
    ],
)
def test_three_answers(statement, label, citation, agreements):
    answer = agreements.ask(statement)
    assert answer.label == label and answer.conflict is None
    assert answer.citation == citation or label is None
    assert (answer.score > 0.5) == (label == "Y")


def test_ask_says_when_nothing_is_relevant(agreements, coliee, tmp_path):
    agreements.save(tmp_path)
    assert "Nothing relevant was found." in coliee("ask", tmp_path, "Zebras have stripes.").out


@pytest.mark.parametrize(("age", "label"), [("nineteen", "Y"), ("thirty", "N")])
def test_a_statute_gives_the_clause(age, label, coliee, tmp_path):
    code = write(tmp_path, {"code.txt": CODE}) / "code.txt"
    Index.build(code, words_only=True).save(index := tmp_path / "index")
    answer = json.loads(coliee("ask", index, f"Full age is reached at {age}.", "--json").out)
    assert (answer["label"], answer["id"]) == (label, "1")
    assert answer["clause"] == "A person is of full age at nineteen."


@pytest.mark.parametrize("statement", ["The tenant may keep a dog.", "Tenants can have dogs."])
def test_clauses_that_disagree_never_give_a_yes(statement, coliee, tmp_path):
    docs = {"lease": "The tenant may keep a dog.", "rules": "Tenants must not keep any animal."}
    Index.build(docs).save(tmp_path)
    answer = Index.open(tmp_path).ask(statement)
    assert (answer.label, answer.id, answer.conflict.id) == ("N", "rules", "lease")
    assert "disagree" in coliee("ask", tmp_path, statement).out


@pytest.mark.parametrize(
    ("statement", "read"),
    [
        ("Subletting is banned.", "The Tenant must not: sublet the Flat"),
        ("The deposit is returned.", "after the lease ends. However, the Landlord may keep"),
        (
            "The supplier's liability is limited.",
            "twelve months. Clause 4.2 does not apply to fraud",
        ),
    ],
)
def test_a_clause_is_read_with_its_lead_in_and_exceptions(statement, read, agreements):
    def reply(request):
        return "Answer: Y" if read in prompt_of(request) else "Answer: not stated"

    with ChatServer(reply) as server:
        answer = agreements.ask(statement, llm=server.url)
    assert answer.label == "Y" and read in answer.clause


EXCEPTED = """1.1 A member may not:
(a) bring food into the building; or
(b) take photographs.
1.2 Clause 1.1(b) does not apply to the roof terrace.
2.1 Overtime is paid at double rate.
2.2 Clause 2.1 does not apply to managers.
3.1 A contract made by a minor may be rescinded; provided, however, that this does not apply if a \
guardian has consented to it.
4.1 Dogs are prohibited in the playground. This section does not apply to guide dogs.
5.1 Drivers receive a bonus for each parcel.
5.2 Notwithstanding clause 5.1, trainee drivers receive no bonus.
"""


@pytest.mark.parametrize(
    ("statement", "label", "quoted"),
    [
        ("Members may take photographs on the roof terrace.", "Y", "Clause 1.1(b) does not apply"),
        ("Members may bring food into the building.", "N", "bring food into the building."),
        ("Managers are paid overtime at double rate.", "N", "does not apply to managers"),
        ("A minor's contract may be rescinded even if the guardian consented.", "N", "provided"),
        ("Trainee drivers receive a bonus for each parcel.", "N", "Notwithstanding"),
        ("Guide dogs are allowed in the playground.", "Y", "guide dogs"),
        ("Guide dogs are prohibited in the playground.", "N", "guide dogs"),
    ],
)
def test_an_exception_decides_what_falls_under_it(statement, label, quoted):
    answer = Index.build({"rules": EXCEPTED}).ask(statement)
    assert answer.label == label and answer.clause.count(quoted) == 1
    assert ("terrace" in answer.clause) == ("terrace" in statement)


@pytest.mark.parametrize(
    ("reference", "concerned"),
    [
        ("Clause 3.1", "abc"),
        ("Clause 3.1(b)", "b"),
        ("Clauses 3.1 (a) and (c)", "ac"),
        ("Clauses 3.1(a) and 3.1(b)", "ab"),
        ("Clauses 3.1(a) to (c)", "abc"),
    ],
)
def test_an_exception_bears_on_the_items_that_it_names(reference, concerned):
    ((_, items),) = exceptions_to("clause 3.1", [f"{reference} shall not apply to guests."])
    assert "".join(mark for mark in "abc" if concerns(items, f"({mark}) smoke;")) == concerned
    assert concerns(items, "(ii) in an inner list;")


@pytest.mark.parametrize(
    ("rule", "read"),
    [
        ("Pay. For the avoidance of doubt, this does not apply to pets.", "Pay, except for pets."),
        ("Pay, but this shall not apply where it is waived.", "Pay, except where it is waived."),
        ("If he dies, this Lease does not apply to his heirs.", None),
        ("Pay. If notice is given, clause 2 does not apply to rent.", None),
    ],
)
def test_only_a_plain_exception_is_reworded(rule, read):
    assert in_plain_words(rule) == (read or rule)


@pytest.mark.parametrize(
    "marks", ["一　|二　|三　", "(1) |(2) |(3) ", "（１）|（２）|（３）", "①|② |③", "・|・|・"]
)
def test_japanese_clauses_are_read_whole_with_their_lead_ins(marks):
    lead = "借主は、次に掲げる行為をしてはならない。 ただし、貸主が許したときは、この限りでない。"
    repair = "借主は、傷（汚れを除く。）を直す。"
    listed = "{}転貸\n{}喫煙\n{}楽器の演奏".format(*marks.split("|"))
    (passage,) = passages_of(f"{lead}\n{listed}\n２　{repair}")
    lines = passage.text.splitlines()
    items = [f"{lead} {item}" for item in ("転貸", "喫煙", "楽器の演奏")]
    assert [*rules(lines, 0, len(lines))] == [lead, *items, repair]


WRAPPED = "(a) The Tenant pays the rent on the day that is named in paragraph\n(b) of the schedule."


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Do not:\n(a) smoke\n(b) sublet", ["Do not:", "Do not: smoke", "Do not: sublet"]),
        (WRAPPED, [WRAPPED[4:].replace("\n", " ")]),
        ("借主は、前条の\n（１）に定める額を払う。", ["借主は、前条の （１）に定める額を払う。"]),
        (
            "He may leave. In that case, he pays. Ask.",
            ["He may leave. In that case, he pays.", "Ask."],
        ),
        ("解約できる。この場合には、払う。", ["解約できる。 この場合には、払う。"]),
    ],
)
def test_where_a_rule_ends(text, read):
    lines = passages_of(text)[0].text.splitlines()
    assert [*rules(lines, 0, len(lines))] == read


@pytest.mark.parametrize(
    ("statement", "read", "label"),
    [
        ("十八歳になれば選挙で投票できる。", 0, None),
        ("労働者は労働組合を結成できる。", 0, None),
        ("成年の年齢は選挙で十八歳になる。", 1, None),
        ("人は十八歳で成年になる。", 1, "Y"),
    ],
)
def test_a_japanese_clause_without_the_statements_main_words_gives_no_yes(
    statement, read, label, monkeypatch
):
    """Even by a model that finds support anywhere, and by cosines that are all high."""
    asked = []
    monkeypatch.setattr(
        "coliee_hf.search.vectors.of_questions", lambda _, t: np.ones((len(t), 1)) * 0.8
    )
    monkeypatch.setattr(
        "coliee_hf.search.judges.by_nli",
        lambda *given: asked.extend(given[2]) or np.tile([1.0, 0.0], (len(given[2]), 1)),
    )
    docs = [
        "年齢十八歳をもって、成年とする。",
        "組合員は、組合を代理することができる。",
        "借主は、家賃を払う。",
    ]
    answer = Index.build(dict(enumerate(docs)), words_only=True).ask(statement)
    assert (asked, answer.label) == (docs[:read], label)


@pytest.mark.parametrize(
    ("said", "label"),
    [("**Answer: Yes**", "Y"), ("Answer: contradicted", "N"), ("answer: Not stated.", None)],
)
def test_a_server_gives_each_answer(said, label, agreements, coliee, tmp_path):
    agreements.save(tmp_path)
    with ChatServer(lambda _: said, models=[said]) as server:
        finished = coliee("ask", tmp_path, "Rent is due monthly.", "--llm", server.url, "--json")
    assert json.loads(finished.out)["label"] == label


def test_an_unreadable_reply_is_no_answer(agreements):
    vague = ChatServer(lambda _: "I wonder about that.", models=["vague"])
    with vague as server, pytest.raises(ColieeError, match="could be read"):
        agreements.ask("Rent is due monthly.", llm=server.url)


def test_a_task_4_system_can_judge(agreements, fitted):
    assert agreements.ask("The tenant may keep one cat.", fitted("task4")).label in ("Y", "N")
    with pytest.raises(ColieeError, match="Task 4"):
        agreements.ask("The tenant may keep one cat.", fitted("task3-bm25"))
