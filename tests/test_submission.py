"""Submission files: writing, `coliee score` and `coliee submit`."""

import json
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from coliee_hf import ColieeError, Corpus, Split
from coliee_hf.data import SAMPLE
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.portable.ranking import rank
from coliee_hf.recipe import load_recipe
from coliee_hf.split import Data
from coliee_hf.system import System
from coliee_hf.tasks import TASKS

FOUR = ["task1", "task2", "task3", "task4"]

DOCS = ["1", "002", "3-2", "9", "10", "100"]
TEST = Split(
    dict.fromkeys(["R01-1-A", "R1-2-I", "007"], "text"),
    Corpus(dict.fromkeys(DOCS, "text")),
    gold={"R01-1-A": ["3-2"], "R1-2-I": ["002", "absent"], "007": []},
    labels={"R01-1-A": "Y", "R1-2-I": "N", "007": "N"},
    groups=dict.fromkeys(["R01-1-A", "R1-2-I", "007"], "R01"),
)
VALIDATION = Split({"H30-1": "text"}, TEST.documents, gold={"H30-1": ["9"]}, labels={"H30-1": "Y"})
RUN = {query: rank(DOCS, [0, 0.5, 0.5, 0.25, 0.25, -1]) for query in TEST.queries}
ANSWERS = {"R01-1-A": ["3-2"], "R1-2-I": ["3-2", "002"], "007": []}


def data(task, test=TEST, year=2020, source="coliee"):
    return Data(task, year, source, Split({}), VALIDATION, test)


def write(folder, data, run=RUN, answers=ANSWERS, part="test"):
    folder.mkdir(exist_ok=True)
    task, split = TASKS[data.task], getattr(data, part)
    outcome = Outcome("r", data, part, split, run, answers, task.measures(answers, run, split))
    task.write(outcome, folder, "TAG")
    recipe = load_recipe(f"{data.task}-bm25", ["cutoff.value=1"])
    (folder / "recipe.toml").write_text(recipe.toml())
    System(name="r", scorer=recipe.scorer, cutoff=recipe.cutoff).save(folder / "model")
    return folder


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture
def score(tmp_path):
    def call(task, text, test=TEST, **options):
        (tmp_path / "run.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return TASKS[task].score(tmp_path / "run.txt", data(task, test), **options)

    return call


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("task1", "R01-1-A 3-2 TAG\nR1-2-I 3-2 TAG\nR1-2-I 002 TAG\n"),
        ("task3", "R01-1-A Q0 3-2 1 0.5 TAG\nR1-2-I Q0 3-2 1 0.5 TAG\nR1-2-I Q0 002 2 0.5 TAG\n"),
        ("task4", "R01-1-A Y TAG\nR1-2-I Y TAG\n007 N TAG\n"),
    ],
)
@pytest.mark.parametrize("test", [TEST, TEST.unlabelled()])
def test_the_organisers_format_with_or_without_labels(tmp_path, task, test, expected):
    assert (write(tmp_path, data(task, test)) / "submission.txt").read_bytes() == expected.encode()


def test_the_long_list_has_100(tmp_path):
    write(tmp_path, data("task3"), {"007": rank(map(str, range(150)), range(150))})
    lines = (tmp_path / "submission-L.txt").read_text().splitlines()
    assert (len(lines), lines[-1]) == (100, "007 Q0 50 100 50.0 TAG")


def test_only_the_report_holds_text(tmp_path):
    secret = replace(TEST, queries=dict.fromkeys(TEST.queries, "licensed words"))
    files = write(tmp_path, data("task3", secret)).iterdir()
    assert [
        path.name for path in files if path.is_file() and "licensed words" in path.read_text()
    ] == ["report.html"]


@pytest.mark.parametrize("name", ["my case", "a%20b", "100%", "tab\tbed"])
def test_any_id_comes_back_from_a_submission(tmp_path, name):
    pool = Corpus(dict.fromkeys([name, "a b"], "text"))
    own = data("task1", Split({name: "text"}, pool, gold={name: [name]}))
    file = write(tmp_path, own, {}, {name: [name]}) / "submission.txt"
    assert [unquote(field) for field in file.read_text().split()] == [name, name, "TAG"]
    assert TASKS["task1"].score(file, own).items() >= {"f1": 1, "warnings": []}.items()


awkward = st.floats() | st.sampled_from([0.0, -0.0, 1.0, 1 + 1e-9, 1e-44])


@given(st.permutations(DOCS), st.lists(awkward, min_size=6, max_size=6))
def test_trec_eval_reads_our_order_whatever_the_scores(scratch, order, scores):
    """A reranked head and its tail have unrelated scores, so any order has to survive."""
    write(scratch, data("task3"), {"007": dict(zip(order, scores, strict=True))})
    run = pytrec_eval.parse_run((scratch / "submission-L.txt").read_text().splitlines())
    for place, doc in enumerate(order, 1):
        evaluator = pytrec_eval.RelevanceEvaluator({"007": {doc: 1}}, {"recip_rank"})
        assert evaluator.evaluate(run)["007"]["recip_rank"] == 1 / place


@pytest.mark.parametrize("task", FOUR)
@given(st.fixed_dictionaries(dict.fromkeys(TEST.queries, st.permutations(DOCS))), st.data())
def test_a_written_run_scores_as_it_was_measured(scratch, task, orders, draw):
    run = {query: dict.fromkeys(order, 1.0) for query, order in orders.items()}
    answers = {q: order[: draw.draw(st.integers(q == "007", 3))] for q, order in orders.items()}
    write(scratch, data(task), run, answers)
    result = TASKS[task].score(scratch / "submission.txt", data(task))
    measured = json.loads((scratch / "metrics.json").read_text())
    names = ["precision", "recall", "f1"] if task in ("task1", "task2") else measured
    assert {name: result[name] for name in names} == {name: measured[name] for name in names}
    assert all("no answer for" in warning for warning in result["warnings"])


CLEAN = {
    "task2": "R01-1-A 3-2 T\nR1-2-I 002 T\n007 9 T\n",
    "task3": "R01-1-A Q0 3-2 1 0.5 T\nR1-2-I Q0 002 1 1e-3 T\n007 Q0 9 1 -2 T\n",
    "task4": "R01-1-A Y T\nR1-2-I Y T\n007 N T\n",
}
scraps = st.binary(max_size=4) | st.sampled_from(
    [s.encode() for s in (" ", "\n", "\r", "/*", "*/", "nan", "e99", "²", "٣", ".txt", "9" * 5000)]
)


@pytest.mark.parametrize("task", CLEAN)
@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 70), st.integers(0, 6), scraps), min_size=1, max_size=3))
def test_a_mutated_file_gives_a_score_or_our_error(scratch, task, edits):
    text = bytearray(CLEAN[task].encode())
    for start, length, scrap in edits:
        text[start : start + length] = scrap
    (scratch / "mutated").write_bytes(text)
    with suppress(ColieeError):
        assert 0 <= TASKS[task].score(scratch / "mutated", data(task))[TASKS[task].measure] <= 1


@pytest.mark.parametrize(
    ("task", "expected"), [("task2", 2 / 3), ("task3", 14 / 27), ("task4", 2 / 3)]
)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").replace(" ", "\t"),
        lambda text: "\n " + text.replace(" ", " \xa0").replace("\n", " \n\n").rstrip(),
        lambda text: f"/* Please submit 100 articles. */\n{text}/* please continue. */\n",
        lambda text: "".join(reversed(text.splitlines(keepends=True))),
        lambda text: text + text,
        lambda text: text.replace("002", "2").replace("007", "7").replace("R1-", "R01-"),
        lambda text: text.replace("002", "002.txt").replace("007", "00007.txt"),
    ],
)
def test_other_spellings_give_the_same_score(score, task, expected, change):
    assert score(task, change(CLEAN[task]))[TASKS[task].measure] == approx(expected)


@pytest.mark.parametrize(
    ("task", "line", "message"),
    [
        ("task2", "007 9", "expected the 3 fields `query document tag`"),
        ("task2", "007,9,T", "separated by spaces"),
        ("task2", "008 9 T", "query '008' is unknown.*test queries of task2 2020"),
        ("task2", "007 32 T", "document '32' is unknown"),
        ("task2", "007 absent T", "document 'absent' is unknown"),
        ("task2", "007 9 U", "tag is 'U', but 'T' on line 1"),
        ("task3", "007 0 9 1 1 T", "must be Q0"),
        ("task3", "007 Q0 9 0.5 1 T", "rank must be a whole number"),
        ("task3", "007 Q0 9 1 0,5 T", "score must be a finite number"),
        ("task3", "007 Q0 9 1 nan T", "score must be a finite number"),
        ("task3", "007 Q0 9 1 1e99 T", "score must be a finite number"),
        ("task4", "007 yes T", "must be Y or N"),
        ("task4", "007 Y T", "answered Y, but the opposite on line 3"),
    ],
)
def test_a_bad_line_is_named(score, task, line, message):
    with pytest.raises(ColieeError, match=rf"run\.txt, line 4: .*{message}"):
        score(task, CLEAN[task] + line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("007 9 my_tag", "line 1: the run tag 'my_tag' must be"),
        ("007 9 ABCDEFGHIJKLM", "1 to 12 ASCII"),
        ("\n/* nothing */\n", "holds no answers"),
        (b"007\0", "not text"),
    ],
)
def test_a_bad_file_is_named(score, text, message):
    with pytest.raises(ColieeError, match=rf"run\.txt.*{message}"):
        score("task1", text)


def test_an_ambiguous_id_is_not_guessed(score):
    twins = replace(TEST, documents=Corpus({"01": "", "001": ""}))
    assert score("task1", "007 01 T", twins)["answered"] == 1
    with pytest.raises(ColieeError, match="'1' could be 01 or 001"):
        score("task1", "007 1 T", twins)


def test_candidates_are_local_to_their_query(score):
    local = replace(TEST, candidates={"007": Corpus({"055": ""})})
    assert score("task2", "007 055 T", local)["answered"] == 1
    with pytest.raises(ColieeError, match="'9' is unknown"):
        score("task2", "007 9 T", local)


def test_a_label_that_names_a_missing_document_can_be_answered(score):
    assert score("task2", "R1-2-I absent T")["precision"] == 1


@pytest.mark.parametrize(
    ("task", "text", "warning"),
    [
        ("task4", "007 N T", "no answer for 2 of 3 queries (ids R01-1-A, R1-2-I)"),
        ("task2", "007 9 T\n007 9 T", "line 2: an answer is listed twice"),
        ("task2", "007 9.txt T", "line 1: document ids differ from the organisers'"),
        ("task3", "007 Q0 10 1 1 T\n007 Q0 9 2 1 T", "line 2: ranks disagree with scores"),
        ("task3", "007 Q0 10 1 1 T", "run.txt: has no -L file"),
        ("task2", "H30-1 9 T", "validation queries, not the test"),
    ],
)
def test_warnings(score, task, text, warning):
    assert warning in " ".join(score(task, text)["warnings"])


def test_a_case_is_not_its_own_answer(score):
    pooled = Split({"9": ""}, TEST.documents, queries_in_pool=True)
    assert "its own answer" in score("task1", "9 9 T", pooled)["warnings"][0]


def test_the_test_wins_where_ids_repeat(score):
    test = replace(VALIDATION, gold={"H30-1": ["1"]})
    assert score("task2", "H30-1 9 T", test)["f1"] == 0
    assert score("task2", "H30-1 9 T", test, part="validation")["f1"] == 1
    assert score("task2", "H30-1 9 T", Split({}))["f1"] == 1


@pytest.mark.parametrize("name", ["task3-L.T", "R01.task3-L.T"])
def test_the_long_list_is_found_and_ties_are_read_as_trec_eval_does(tmp_path, name):
    lines = [f"R01-1-A Q0 {doc} {n} 0.5 T" for n, doc in enumerate(DOCS, 1)]
    evaluator = pytrec_eval.RelevanceEvaluator({"R01-1-A": {"3-2": 1}}, {"map"})
    expected = evaluator.evaluate(pytrec_eval.parse_run(lines))["R01-1-A"]["map"] / 3
    (tmp_path / name).write_text("\n".join(lines))
    (short := tmp_path / name.replace("-L", "")).write_text(CLEAN["task3"])
    for path in (short, tmp_path / name):
        assert TASKS["task3"].score(path, data("task3"))["map"] == approx(expected)


def write_perfect(folder, task, part):
    sample = TASKS[task].load(SAMPLE)
    split = getattr(sample, part)
    answers = {query: split.gold.get(query) or split.choices(query)[:1] for query in split.queries}
    run = {query: dict.fromkeys(docs, 1.0) for query, docs in answers.items()}
    answers |= {
        query: [] for query, label in split.labels.items() if task == "task4" and label == "N"
    }
    return write(folder, sample, run, answers, part)


@pytest.mark.parametrize("task", FOUR)
def test_score_command(coliee, tmp_path, task):
    part = "validation" if task == "task1" else "test"
    write_perfect(tmp_path, task, part)
    result = json.loads(coliee("score", task, tmp_path / "submission.txt", "--json").out)
    assert (result[TASKS[task].measure], result["part"], result["source"]) == (1, part, "sample")
    assert "1.0000  official" in coliee("score", task, tmp_path).out


def test_score_only_validates_an_unlabelled_test(coliee, tmp_path):
    done = coliee("score", "task1", write_perfect(tmp_path, "task1", "test"))
    assert done.code == 0
    assert "is valid" in done.out
    assert "no labels" in done.out


def test_score_fails_with_one_message(coliee, tmp_path):
    (tmp_path / "run").write_text("H18-99 Y T")
    for arguments, message in [
        (["run"], "name real data with --data"),
        (["absent"], "absent: No such file"),
        (["run", "--long", "x"], "only task3"),
    ]:
        done = coliee("score", "task4", tmp_path / arguments[0], *arguments[1:])
        assert (done.code, done.out) == (1, "")
        assert message in done.err


@pytest.fixture
def submit(coliee, tmp_path):
    return lambda *arguments: coliee("submit", *arguments, "--out", tmp_path / "out.zip")


def members(folder):
    with zipfile.ZipFile(folder / "out.zip") as archive:
        return {
            name: archive.read(name).decode("ascii")
            for name in archive.namelist()
            if name != "SystemDescription.txt"
        }


def test_submit_names_and_retags(submit, tmp_path):
    runs = [write(tmp_path / task, data(task, year=2021)) for task in FOUR]
    earlier = write(tmp_path / "earlier", data("task4"))
    done = submit(*runs, earlier, "--tag", "Team1")
    assert "1 of 3 queries have no answer" in done.err
    sources = {f"{run.name}.Team1": run / "submission.txt" for run in runs}
    sources["task3-L.Team1"] = tmp_path / "task3/submission-L.txt"
    sources["R01.task4.Team1"] = earlier / "submission.txt"
    assert members(tmp_path) == {
        name: path.read_text().replace("TAG", "Team1") for name, path in sources.items()
    }
    first = (tmp_path / "out.zip").read_bytes()
    assert submit(*runs, earlier, "--tag", "Team1").code == 0
    assert (tmp_path / "out.zip").read_bytes() == first


def test_two_runs_of_a_task_need_two_tags(submit, tmp_path):
    runs = [write(tmp_path / name, data("task2")) for name in "ab"]
    assert "would both be task2.A" in submit(*runs, "--tag", "A").err
    assert "3 tags for 2 runs" in submit(*runs, *["--tag", "A"] * 3).err
    assert submit(*runs, "--tag", "A", "--tag", "B").code == 0
    assert list(members(tmp_path)) == ["task2.A", "task2.B"]


def test_a_sample_run_is_packed_as_a_sample_only(submit, tmp_path):
    run = write(tmp_path / "run", data("task4", source="sample"))
    assert "bundled sample" in submit(run, "--tag", "Team1").err
    assert not (tmp_path / "out.zip").exists()
    assert submit(run, "--tag", "sample").code == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda run: (run / "submission-L.txt").unlink(), "submission-L.txt: No such file"),
        (lambda run: (run / "submission.txt").write_text("R01-1-A Q0 9 1 1 T"), "line 1: differs"),
        (
            lambda run: (run / "submission.txt").write_text("R01-1-A Q0 3-2 1 1 T"),
            "line 2: differs",
        ),
        (lambda run: (run / "answers.json").write_text("{}"), "answers.json: damaged"),
        (lambda run: write(run, data("task3"), part="validation"), "validation queries only"),
        (lambda run: write(run, data("task3", source="own")), "your own collection"),
        (lambda run: write(run, data("task3"), answers={"007": ["é"]}), "ASCII only"),
        (shutil.rmtree, "no answers.json"),
    ],
)
def test_submit_refuses_a_bad_run_and_keeps_the_earlier_zip(submit, tmp_path, damage, message):
    run = write(tmp_path / "run", data("task3"))
    submit(run, "--tag", "A")
    damage(run)
    done = submit(run, "--tag", "B")
    assert done.code == 1
    assert message in done.err
    assert list(members(tmp_path)) == ["task3-L.A", "task3.A"]


def test_submit_refuses_a_bad_tag(submit, tmp_path):
    assert "1 to 12 ASCII" in submit(write(tmp_path, data("task4")), "--tag", "a/b").err


def test_submit_never_replaces_a_users_file(submit, tmp_path):
    run, out = write(tmp_path / "run", data("task4")), tmp_path / "out.zip"
    submit(run, "--tag", "A")
    with zipfile.ZipFile(out, "a") as archive:
        archive.writestr("description.txt", "added by the user")
    for content in (out.read_bytes(), b"a thesis"):
        out.write_bytes(content)
        assert "would be replaced" in submit(run, "--tag", "A").err
        assert out.read_bytes() == content
