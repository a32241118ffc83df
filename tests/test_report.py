"""report.html, as text and in a browser."""

import re
import shutil
from dataclasses import replace

import pytest

from coliee_hf import Corpus, Document, Split, conduct
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.split import Data
from coliee_hf.tasks import TASKS

MARKUP = '</script><img src=x onerror="document.title=1"> {{ 7 * 7 }} &amp;'
POOL = Corpus(
    {name: f"the text of {name}" for name in ("a", "b", "c", "d")}
    | {"<b>": Document(MARKUP + " " + "w" * 300, caption=MARKUP)}
)
GOLD = {
    "perfect": ["a"],
    "cut": ["a", "b"],
    "outranked": ["c"],
    "dropped": ["d"],
    "mislabelled": ["absent"],
    '"goldless"': [],
}
SPLIT = Split({query: f"about {query} {MARKUP}" for query in GOLD}, POOL, gold=GOLD)
RUN = {query: {"a": 3.0, "b": 2.0, "c": 1.0, "<b>": 0.5, "d": 0.0} for query in GOLD}


def outcome(task="task3", year=2020, source="coliee", split=SPLIT, **changes):
    found = Outcome(
        f"recipe {MARKUP}",
        Data(task, year, source, split, split, split),
        "test",
        split,
        RUN,
        {query: ["a"] for query in GOLD} | {'"goldless"': ["<b>"]},
        stages=[({query: {"c": 3.0, "b": 2.0, "a": 1.0, "d": 0.25} for query in GOLD}, 3)],
        contributions={"bm25": {"cut": {"a": 3.5}}, MARKUP: {"cut": {"a": -0.5}}},
        sweep={"top 1": 0.5, "top 2": 0.4, MARKUP: 0.1},
        cutoff="top 1",
    )
    found = replace(found, baseline=replace(found, answers={query: ["c"] for query in GOLD}))
    return replace(found, **changes)


@pytest.fixture
def report(tmp_path):
    def write(outcome):
        TASKS[outcome.data.task].write(outcome, tmp_path, "TAG")
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return write


@pytest.mark.parametrize(
    ("setting", "present", "absent"),
    [
        (("task2", 2021, "coliee"), ["0.6912", "licensed"], ["JNLP paper", "Sample."]),
        (("task3", 2020, "coliee"), ["0.5532"], ["Best run", "6587"]),
        (("task2", 2020, "sample"), ["Sample."], ["0.6753", "licensed"]),
        (("task1", None, "own"), ["Your own collection"], ["None", "licensed"]),
    ],
)
def test_published_figures_are_confirmed_and_for_real_data(report, setting, present, absent):
    page = report(outcome(*setting))
    assert [text for text in present + absent if text in page] == present


def test_an_unlabelled_test_shows_validation(report):
    unlabelled = outcome("task1", 2021, split=SPLIT.unlabelled())
    assert "there are no measures" in report(unlabelled)
    page = report(replace(unlabelled, validation=outcome(part="validation")))
    assert "shows the validation queries" in page
    assert "on the test, not on these queries" in page
    assert "lost by the ranker" in page


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "split", [Split({}), Split({"q": ""}, gold={"q": []}, labels={"q": "Y"}), SPLIT]
)
def test_next_to_nothing_still_makes_a_page(report, task, split):
    page = report(Outcome("r", Data(task, 2020, "sample", *[split] * 3), "test", split, {}, {}))
    assert page.count('class="query"') == len(split.queries)


def test_long_cases_are_excerpts(report):
    case = "word " * 130_000
    pool = Corpus(dict.fromkeys(map(str, range(400)), case))
    split = Split(dict.fromkeys(pool, case), pool, gold=dict.fromkeys(pool, pool.ids[:5]))
    run = dict.fromkeys(pool, dict.fromkeys(pool, 1.0))
    answers = dict.fromkeys(pool, pool.ids[5:10])
    assert len(report(outcome("task1", split=split, run=run, answers=answers))) < 2_000_000


def test_minor_shares_are_summed(report):
    page = report(outcome(contributions={f"s{n}": {"cut": {"a": float(n)}} for n in range(1, 11)}))
    assert "s4<b>+4.000" in page
    assert "3 others<b>+6.000" in page


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser, report, tmp_path):
    """Open a report with every query unfolded. It must load nothing else, and log no error."""
    page, events, address = browser.new_page(), [], (tmp_path / "report.html").as_uri()
    for kind in ("console", "pageerror"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))

    def call(outcome):
        report(outcome)
        page.goto(address)
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        return page

    yield call
    page.close()
    assert set(events) == {address}


def listed(page):
    return page.locator(".query:visible summary .id").all_inner_texts()


@pytest.mark.slow
def test_queries_are_worst_first_and_filter_by_fate_and_words(visit):
    page = visit(outcome())
    assert listed(page) == ["outranked", "dropped", "mislabelled", '"goldless"', "cut", "perfect"]
    for fate, queries in {
        "lost by the first stage": ["dropped"],
        "lost by the ranker": ["outranked"],
        "lost by the cutoff": ["cut"],
        "not in the pool": ["mislabelled"],
        "found": ["cut", "perfect"],
    }.items():
        page.select_option("#error-type", fate)
        assert listed(page) == queries
    page.fill("#words", "PERFECT about")
    assert (listed(page), page.inner_text("#count")) == (["perfect"], "1 of 6 queries")


@pytest.mark.slow
def test_figures_and_charts(visit):
    page = visit(outcome())
    official = page.inner_text(".official").split()
    assert (official[1], official[-1]) == (f"{(1 + 5 / 9) / 6:.4f}", f"{1 / 6:.4f}")
    assert float(official[2]) < float(official[1]) < float(official[4])
    assert page.locator(".chart h2").all_inner_texts() == [
        "Recall against k",
        "F2 against the cutoff",
        "Query lengths",
        "Document lengths",
    ]
    assert page.text_content(".chosen") == "top 1: 0.5000"
    assert "final ranking: 0.5000 at 3" in page.locator("circle").all_text_contents()


@pytest.mark.slow
def test_text_stays_text_and_fits_a_phone(visit):
    page = visit(outcome())
    assert page.locator("img").count() == 0
    for selector in ("h1", "summary .text", ".document i", ".contributions .minus"):
        assert MARKUP in page.inner_text(selector)
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.slow
def test_task4_shows_verdicts(visit):
    split = replace(SPLIT, labels={"perfect": "Y", "cut": "N", "dropped": "Y"})
    page = visit(
        outcome("task4", split=split, answers={"perfect": ["a"], "cut": ["a"], "dropped": []})
    )
    for fate, query in {"right": "perfect", "wrong yes": "cut", "wrong no": "dropped"}.items():
        page.select_option("#error-type", fate)
        assert listed(page) == [query]


@pytest.mark.slow
def test_each_number_says_what_it_means(visit):
    page = visit(
        outcome(year=2021, tuned_on="70 validation queries", fixed=True, baseline="None ran.")
    )
    text = page.inner_text("body")
    for phrase in (
        "rank 4 and score 0.25 in the first stage, which passed on 3",
        "4 documents in 4 queries. Answered, but not gold",
        "on 70 validation queries. Fixed by the recipe",
        "None ran. We have no confirmed figure for the best run of 2021.",
        "What each part adds to the score",
    ):
        assert phrase in text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["task3-lexical", "task4-bm25"])
def test_the_contributions_on_the_page_add_up_to_the_score(visit, name):
    documents = visit(conduct(name).outcome).locator(".document:has(.terms)").all()
    assert len(documents) > 20
    for document in documents[:8]:
        score = float(re.search(r"score (-?[\d.e-]+)", document.inner_text())[1])
        terms = document.locator(".contributions b").all_inner_texts()
        assert sum(map(float, terms)) == pytest.approx(score, abs=0.02)


@pytest.mark.slow
def test_task4_shows_what_was_read_as_one_text(visit):
    pool = Corpus({"1": "(1) Rent is due.\n(2) A gift of land is void.", "2": "Bees are free."})
    split = Split({"q": "A gift of land is valid."}, pool, labels={"q": "N"})
    run = {"q": {"2": -0.5, "1": -0.5}}
    page = visit(outcome("task4", split=split, run=run, answers={"q": []}, stages=[], joined=True))
    assert page.locator(".document").count() == 1
    assert page.inner_text("mark.clause") == "(2) A gift of land is void."
    assert "rank" not in page.inner_text(".document")


@pytest.mark.slow
def test_an_id_comes_first_and_a_phrase_is_found_and_marked(visit):
    queries = SPLIT.queries | {"outranked": "Unlike perfect, the text is of this query."}
    page = visit(outcome(split=replace(SPLIT, queries=queries)))
    page.fill("#words", "perfect")
    assert listed(page) == ["perfect", "outranked"]
    page.fill("#words", '"Text of D"')
    assert listed(page) == ["dropped"]
    assert page.locator("mark.hit").all_inner_texts() == ["text of d"]


@pytest.mark.slow
def test_the_filter_applies_after_going_back(browser, report, tmp_path):
    report(outcome())
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        page.select_option("#error-type", "lost by the cutoff")
        page.goto("about:blank")
        page.go_back()
        page.wait_for_function("count.value.startsWith('1 of')")
        assert listed(page) == ["cut"]


@pytest.mark.slow
def test_a_long_text_unfolds_or_shows_the_passage_that_matched(visit):
    def pool(filler):
        return Corpus(
            dict(POOL) | {"c": "Nothing happened here. " * filler + "All is about outranked bees."}
        )

    page = visit(outcome(split=replace(SPLIT, documents=pool(200))))
    assert "outranked bees" in page.inner_text(".rest")
    assert page.inner_text(".document:has(.rest) .text").split() == pool(200)["c"].text.split()
    many = {f"q{n}": "outranked bees" for n in range(30)}
    split = Split(many, pool(2000), gold={query: ["c"] for query in many})
    assert "outranked bees. …" in visit(outcome(split=split)).inner_text(".document")


@pytest.mark.slow
def test_axis_labels_are_readable_on_a_phone(visit):
    page = visit(outcome())
    page.set_viewport_size({"width": 360, "height": 600})
    size = "e => parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a"
    assert page.locator("svg text").first.evaluate(size) >= 12
