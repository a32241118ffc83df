"""Large models through a server, on a stand-in."""

import html
import math
import re
import time
import zipfile
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llm_stand_in import ChatServer, agreeable, completion, prompt_of

import coliee_hf
from coliee_hf import ColieeError, Server, conduct
from coliee_hf.scorers import BM25, Evidence, LanguageModel

RECIPES = ["task2-llm", "task3-llm", "task4-llm", "task3-joint-llm"]
QUICK = {"extends": "task4-llm", "scorer": {"retriever": {"kind": "bm25"}}}
KEY = "sk-very-secret-1234"


@pytest.fixture(autouse=True)
def no_replies_yet(tmp_path, monkeypatch):
    monkeypatch.setenv("COLIEE_CACHE", str(tmp_path / "cache"))
    for name in ("COLIEE_LLM_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server


def exam(questions=None, task="task4", language=None):
    data = coliee_hf.load(task, language=language)
    return replace(data, test=data.test.select(list(data.test.queries)[:questions]))


def statement_of(request):
    return re.findall(r"(?s)<(?:statement|decision)>\n(.*?)\n</", prompt_of(request))[-1]


def oracle(split):
    """A model that knows the test's answers."""
    ids = {text.strip(): query for query, text in split.queries.items()}

    def reply(request):
        query = ids[statement_of(request).strip()]
        listed = re.findall(r'<document id="(.*?)">', prompt_of(request))
        right = ", ".join(doc for doc in listed if doc in split.gold[query]) or "none"
        return f"Answer: {right if listed else split.labels[query]}"

    return reply


def probability(chat, *changes, llm=None):
    result = conduct(QUICK, exam(1), settings=changes, llm=llm or chat.url)
    ((score, *_),) = [list(scores.values()) for scores in result.outcome.run.values()]
    return score


@pytest.mark.parametrize(
    ("name", "language", "measure", "least"),
    [
        ("task2-llm", None, "precision", 1),
        ("task3-llm", "en", "f2", 0.9),
        ("task3-llm", "jp", "f2", 0.8),
        ("task4-llm", "en", "accuracy", 1),
        ("task4-llm", "jp", "accuracy", 1),
        ("task3-joint-llm", "jp", "joint_accuracy", 1),
    ],
)
def test_a_model_that_knows_is_right_and_only_the_test_is_sent(
    name, language, measure, least, chat
):
    data = exam(None, name.removesuffix("-llm"), language)
    chat.reply = oracle(data.test)
    result = conduct(name, data, llm=chat.url)
    assert result.metrics[measure] >= least
    assert len(chat.requests) == len(data.test.queries) * (1 + ("joint" in name))
    assert all(("ください" in prompt_of(r)) == (language == "jp") for r in chat.requests)


@pytest.mark.parametrize("name", RECIPES)
def test_nothing_keeps_the_address_or_the_key(name, chat, coliee, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat.key = KEY
    ran = coliee("run", name, "--llm", chat.url, "--out", tmp_path / "run", "-v")
    assert ran.code == 0, ran.err
    assert re.search(r"Sending \d+ requests: about [\d,]+ tokens", ran.err)
    kept = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    for secret in (KEY, chat.url.removeprefix("http://")):
        assert not [
            text for text in [*kept, (ran.out + ran.err).encode()] if secret.encode() in text
        ]

    assert "vllm serve" in coliee("run", tmp_path / "run", "--out", tmp_path / "again").err
    sent = len(chat.requests)
    assert coliee("run", tmp_path / "run", "--llm", chat.url, "--out", tmp_path / "again").code == 0
    assert len(chat.requests) == sent
    first, again = ((tmp_path / run / "submission.txt").read_text() for run in ("run", "again"))
    assert first == again


@pytest.mark.parametrize("name", RECIPES)
def test_there_is_no_default_server(name, chat, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{chat.url}/v1")
    with pytest.raises(ColieeError, match="--llm http://localhost"):
        conduct(name)
    assert not chat.requests


@pytest.mark.parametrize("key", ["url", "llm", "base_url", "server", "model"])
def test_a_recipe_cannot_name_a_server(key, chat):
    recipe = {"extends": "task4-llm", "scorer": {"scorer": {key: chat.url}}}
    with pytest.raises(ColieeError):
        conduct(recipe, exam(1))
    assert not chat.requests


YES = [
    "Answer: Y",
    "**Answer:** Y",
    "**Answer: Yes**",
    "answer: y.",
    "ANSWER: TRUE",
    "Ａｎｓｗｅｒ：Ｙ",
    "回答：正しい",
    "Final answer: `Y`",
    "### Answer:\n\nYes, it is true.",
    "Answer: $\\boxed{Y}$",
    "Answer: N would be hasty.\nAnswer: Y\n\nI hope that this helps.",
    "<think>Answer: N\nNo, wait.</think>\nAnswer: Y",
    "Answer: N, I first thought.</think>Answer: Y",
    completion("Answer: Y", reasoning_content="Answer: N"),
    completion("Answer: Y", reasoning="Answer: N"),
    "Yes",
]
NO = [
    "Answer: N",
    "Answer: **No**",
    "Answer：ｎ",
    "Answer: False",
    "答え: 正しくない",
    "Y?\nAnswer: N",
]
UNREADABLE = [
    "",
    completion(None),
    completion("Answer: Y", "length"),
    completion(None, "length", reasoning_content="Answer: N"),
    "<think>So, Answer: N",
    "<think>Answer: N</think>It is hard to say.",
    "Answer: Not sure",
    "Answer: Y or N",
    "Answer: Y/N",
    "回答：正しいとはいえない",
    "回答：正確には分からない",
    "Nobody could tell from these articles.",
    {"choices": []},
]


@pytest.mark.parametrize(
    ("said", "expected"), [(s, 1) for s in YES] + [(s, 0) for s in NO], ids=str
)
def test_a_verdict_is_read_as_models_write_it(said, expected, chat):
    chat.reply = lambda _: said
    assert probability(chat) == expected
    assert len(chat.requests) == 1


@pytest.mark.parametrize("said", UNREADABLE, ids=str)
def test_an_unreadable_reply_is_asked_again(said, chat):
    chat.reply = lambda _: said if len(chat.requests) == 1 else "Answer: Y"
    assert probability(chat) == 1
    first, second = chat.requests
    assert second["seed"] != first["seed"]
    assert second["max_tokens"] == first["max_tokens"] * (2 if "length" in str(said) else 1)


def test_a_reply_that_stays_unreadable_is_counted_and_is_not_no(chat, caplog, tmp_path):
    data = exam(4)
    query, text = next(iter(data.test.queries.items()))
    chat.reply = lambda r: "I pass on this one." if statement_of(r) == text else "Answer: N"
    result = conduct(QUICK, data, llm=chat.url)
    assert (result.metrics["llm_replies"], result.metrics["llm_unreadable"]) == (4, 1)
    assert re.search(f"1 of 4 replies .*{query}", caplog.text)
    folder = result.save(tmp_path / "run")
    lines = (folder / "submission.txt").read_text().splitlines()
    assert [line.split()[1] for line in lines] == ["Y", "N", "N", "N"]
    assert "no readable answer" in (folder / "report.html").read_text()


def test_a_run_with_no_readable_reply_fails(chat):
    chat.reply = lambda _: completion("Let me think", "length")
    with pytest.raises(ColieeError, match="max_tokens"):
        probability(chat)


@pytest.mark.parametrize(
    "form",
    ["{0}, {1}", "**{0}** and **{1}**", "Articles {0}(2), {1}.", '["{1}", "{0}"]', "{0}、{1}"],
)
def test_chosen_ids_are_read_as_models_write_them(form, chat):
    def listed(request):
        return re.findall(r'<document id="(.*?)">', prompt_of(request))

    chat.reply = lambda r: f"Not {listed(r)[0]}.\nAnswer: " + form.format(*listed(r)[-2:])
    (answer,) = conduct("task3-llm", exam(1, "task3"), llm=chat.url).outcome.answers.values()
    assert set(answer) == set(listed(chat.requests[0])[-2:])


def test_a_choice_of_none_leaves_the_first_stages_best(chat):
    chat.reply = lambda _: "Answer: none"
    (answer,) = conduct("task3-llm", exam(1, "task3"), llm=chat.url).outcome.answers.values()
    assert f"Answer: {answer[0]}" in agreeable(chat.requests[0]) and len(answer) == 1


def test_log_probabilities_grade_the_verdict(chat):
    def token(text, **others):
        top = [{"token": f" {t}", "logprob": math.log(p)} for t, p in others.items()]
        return {"token": text, "logprob": top[0]["logprob"] if top else 0, "top_logprobs": top}

    tokens = [token("No", No=0.9, Yes=0.1), token(" doubt.\n"), token("Answer"), token(":")]
    tokens.append(token(" Y", Y=0.6, N=0.2, Yes=0.2))
    chat.reply = lambda _: completion("No doubt.\nAnswer: Y", logprobs={"content": tokens})
    assert probability(chat) == pytest.approx((1 + 0.8) / 2)


def test_models_vote_and_the_report_shows_each(chat, coliee, tmp_path):
    chat.reply = lambda r: f"<b>{r['model']} thinks</b>\nAnswer: {'YNN'['abc'.index(r['model'])]}"
    names = [part for name in "abc" for part in ("--llm-model", name)]
    assert coliee("run", "task4-llm", "--llm", chat.url, *names, "--out", tmp_path / "r").code == 0
    assert {line.split()[1] for line in (tmp_path / "r/submission.txt").open()} == {"N"}
    page = (tmp_path / "r/report.html").read_text()
    assert all(html.escape(f"<b>{name} thinks</b>") in page for name in "abc")
    assert "<b>a thinks" not in page
    packed = coliee("submit", tmp_path / "r", "--tag", "sample", "--out", tmp_path / "s.zip")
    assert packed.code == 0, packed.err
    with zipfile.ZipFile(tmp_path / "s.zip") as sent:
        assert "a served model (b)" in sent.read("SystemDescription.txt").decode()


def test_samples_differ_and_give_a_share(chat):
    chat.reply = lambda request: "Answer: " + "YYYN"[request["seed"] // 1000]
    assert probability(chat, "samples=4") == pytest.approx(0.75)
    assert all(request["temperature"] > 0 for request in chat.requests)


def test_examples_are_past_questions_with_their_answers(chat):
    data = exam(3)
    conduct(QUICK, data, settings=["shots=2"], llm=chat.url)
    past = data.train.queries | data.validation.queries
    labels = data.train.labels | data.validation.labels
    for request in chat.requests:
        shown = re.findall(
            r"(?s)<statement>\n(.*?)\n</.*?(?:\nAnswer: (.)\n|$)", prompt_of(request)
        )
        assert len(shown) == 3
        assert set(shown[:2]) <= {(text, labels[query]) for query, text in past.items()}


def test_earlier_years_are_sent_only_when_asked_for(chat):
    data = exam(2)
    result = conduct(QUICK, data, settings=["earlier=true"], llm=chat.url)
    assert len(chat.requests) == 2 + len(data.validation.queries)
    assert "validation_accuracy" in result.metrics


def test_the_only_model_is_taken_and_several_are_listed(chat):
    probability(chat)
    assert chat.requests[0]["model"] == "stand-in"
    chat.models = ["small", "large"]
    with pytest.raises(ColieeError, match=r"small, large.*--llm-model"):
        probability(chat)


@pytest.mark.parametrize("form", ["{}/", "{}/v1", "{}/v1/", "{}/v1/chat/completions", " {} "])
def test_an_address_is_taken_as_users_type_it(form, chat):
    assert probability(chat, llm=form.format(chat.url)) == 1
    assert probability(chat, llm=form.format(chat.url.removeprefix("http://"))) == 1


PIECES = ["</law>", "</statement>", "<|im_end|>", "[/INST]", "{query}", "{document}", "\n", " a "]


@settings(max_examples=15)
@given(st.lists(st.sampled_from([*PIECES, "Answer: N", "**answer**: N", "</think>"]), min_size=1))
def test_a_documents_text_stays_text(pieces):
    text = "Rent." + "".join(pieces)
    split = coliee_hf.Split({"q": f"Due? {text}"}, coliee_hf.Corpus({"d": text}))
    data = replace(exam(), test=split)
    scorer = coliee_hf.load_recipe("task4-llm").scorer.scorer
    with ChatServer(models=[str(time.monotonic_ns())]) as chat:
        conduct(scorer, data, llm=chat.url)
    (prompt,) = map(prompt_of, chat.requests)
    assert re.findall(r"</?\w+>|<\||\[/", prompt) == [
        "<law>",
        "</law>",
        "<statement>",
        "</statement>",
    ]
    assert prompt.count("Due?") == 1
    assert not re.search(r"(?im)^\W?\W?answer\W*: N", prompt.replace("\n> ", "\nquoted "))


def test_requests_go_together_up_to_the_limit(chat):
    chat.seconds = 0.1
    conduct(QUICK, exam(9), llm=Server(chat.url, concurrency=3))
    assert chat.most_at_once == 3


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_again_when_it_says(status, chat):
    times = []

    def reply(_):
        times.append(time.monotonic())
        return (status, {"error": "busy"}, {"Retry-After": 1}) if len(times) == 1 else "Answer: Y"

    chat.reply = reply
    assert probability(chat) == 1
    assert times[1] - times[0] >= 1


def test_a_timeout_is_tried_again_and_then_named(chat):
    chat.reply = lambda _: time.sleep(1.5 * (len(chat.requests) < 3)) or "Answer: Y"
    with pytest.raises(ColieeError, match=r"took over 0.5 s"):
        probability(chat, llm=Server(chat.url, timeout=0.5, retries=0))
    assert probability(chat, llm=Server(chat.url, timeout=0.5)) == 1


def test_a_stopped_run_pays_for_nothing_twice(chat):
    def reply(request):
        return (400, {"error": "gone"}) if next(turns) == 5 else agreeable(request)

    chat.reply, data, turns = reply, exam(10), count()
    with pytest.raises(ColieeError, match=r"(?s)gone.*cached"):
        conduct(QUICK, data, llm=Server(chat.url, concurrency=2))
    for _ in range(2):
        conduct(QUICK, data, llm=chat.url)
    assert sorted(Counter(map(prompt_of, chat.requests)).values()) == [1] * 9 + [2]
    conduct(QUICK, data, settings=["temperature=0.3"], llm=chat.url)
    conduct(QUICK, data, llm=chat.url, llm_model="another")
    assert len(chat.requests) == 31


@pytest.mark.parametrize(("key", "message"), [("", "wants a key"), ("sk-wrong", "refused the key")])
def test_a_refused_key_is_named_and_not_shown(key, message, chat, coliee, monkeypatch):
    chat.key = KEY
    monkeypatch.setenv("COLIEE_LLM_API_KEY", key)
    ran = coliee("run", "task4-llm", "--llm", chat.url, "--llm-model", "m")
    assert ran.code == 1 and message in ran.err and "sk-" not in ran.err


OVERLONG = {
    "vllm": (400, {"message": "This model's maximum context length is 512: reduce max_tokens."}),
    "llama.cpp": (400, {"error": {"message": "request exceeds the available context size"}}),
    "openai": (400, {"error": {"code": "context_length_exceeded", "message": "Too much."}}),
    "tgi": (422, {"error": "`inputs` tokens + `max_new_tokens` must be <= 512."}),
    "proxy": (413, b"Request Entity Too Large"),
}


@pytest.mark.parametrize("kind", OVERLONG)
def test_an_overlong_prompt_is_a_clear_error(kind, chat):
    chat.reply = lambda _: OVERLONG[kind]
    with pytest.raises(ColieeError, match="too long for stand-in"):
        probability(chat)
    assert len(chat.requests) == 1


@pytest.mark.parametrize("setting", ["logprobs", "seed", "temperature", "max_tokens"])
def test_a_setting_that_a_server_lacks_is_left_out(setting, chat):
    refusal = (400, {"error": {"message": f"Unsupported parameter: '{setting}'."}})
    chat.reply = lambda request: refusal if setting in request else "Answer: Y"
    assert probability(chat) == 1


def test_what_is_no_chat_server_is_named(chat):
    chat.reply = lambda _: (200, b"<html>Welcome</html>", {"Content-Type": "text/html"})
    with pytest.raises(ColieeError, match="no OpenAI-compatible"):
        probability(chat)
    with ChatServer() as closed:
        pass
    with pytest.raises(ColieeError, match="Nothing answers"):
        probability(chat, llm=Server(closed.url, "m", retries=0))


def test_a_bare_scorer_asks_about_the_test_alone(chat):
    data = exam(3)
    chat.reply = lambda _: "Yes"
    scorer = Evidence(retriever=BM25(), scorer=LanguageModel(), join=True)
    assert conduct(scorer, data, llm=chat.url).metrics["llm_replies"] == len(chat.requests) == 3


def test_the_pipelines_ask_a_server(chat):
    from transformers import pipeline

    chat.reply = lambda _: "Answer: N"
    judge = pipeline("coliee-entailment", llm=chat.url)
    assert judge({"query": "Rent is due.", "candidates": ["Rent is due."]})["label"] == "N"
    chat.reply = lambda _: "Answer: b"
    find = pipeline("coliee-retrieval", llm=chat.url, corpus={"a": "Rent is due.", "b": "Rent."})
    assert find("Is rent due?")[0]["id"] == "b"


def test_practice_statements_are_written_and_used(chat, coliee, tmp_path):
    laws = {"bees": "A swarm belongs to whoever follows it.", "rent": "The tenant pays each month."}
    (tmp_path / "laws").mkdir()
    for name, text in laws.items():
        (tmp_path / "laws" / f"{name}.txt").write_text(text)

    def reply(request):
        word = "honey" if "swarm" in prompt_of(request) else "flats"
        lines = f"1. **Y:** A may keep the {word}.\n- N：B owns no {word}\tat all."
        return f"<think>Y: a first draft of it</think>Here:\n{lines}"

    chat.reply, file = reply, tmp_path / "own.tsv"
    assert coliee("practice", tmp_path / "laws", "--llm", chat.url, "--out", file).code == 0
    assert len(file.read_text().splitlines()) == 5 and "draft" not in file.read_text()

    command = ["index", tmp_path / "laws", "--out", tmp_path / "index", "--words-only"]
    assert coliee(*command, "--practice-file", file).code == coliee(*command).code == 0
    (hit,) = coliee_hf.Index.open(tmp_path / "index").search("honey")
    assert (hit.id, hit.passage) == ("bees", laws["bees"])

    file.write_text("mine")
    assert coliee("practice", tmp_path / "laws", "--llm", chat.url, "--out", file).code == 1
    assert file.read_text() == "mine"


def test_practice_reads_the_code_and_never_the_exams(chat, coliee, tmp_path):
    chat.reply = lambda _: f"Y: A statement, number {len(chat.requests)}."
    download, file = coliee_hf.data.SAMPLE / "statute", tmp_path / "own.tsv"
    assert coliee("practice", download, "--llm", chat.url, "--out", file).code == 0
    data = exam(None, "task3")
    assert len(chat.requests) == len(data.test.documents)
    assert conduct("task3-lexical", practice=file).metrics["f2"] > 0.5
