"""report.html, as text and in a browser."""

import shutil
from dataclasses import replace

import pytest

from coliee_hf import Corpus, Document, Split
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
    assert events == [address]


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
