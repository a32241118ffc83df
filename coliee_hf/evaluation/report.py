"""report.html: one self-contained page on a run's measures and mistakes."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import jinja2

from coliee_hf.evaluation.charts import charts
from coliee_hf.evaluation.diagnosis import FATES, diagnose
from coliee_hf.evaluation.judging import Measure, judge, labelled, title
from coliee_hf.evaluation.measures import Tally
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.evaluation.records import published
from coliee_hf.evaluation.significance import interval

TEXT_BUDGET = 600_000
"""About how many characters of documents a report quotes, in equal excerpts."""

SHORTEST_EXCERPT, LONGEST_EXCERPT = 160, 2_000


@dataclass(frozen=True)
class Figure:
    """A measured value with its interval, or a published one with none."""

    value: float
    interval: tuple[float, float] | None = None


def render(outcome: Outcome, measure: Measure) -> str:
    """The page. It shows the validation queries if only they have labels."""
    shown = next((each for each in outcome.parts if labelled(measure, each.split)), outcome)
    tallies = judge(measure, shown.answers, shown.split, shown.run)
    baseline = {} if shown.baseline is None else judge(measure, shown.baseline, shown.split)
    ours, theirs = _figures(tallies), _figures(baseline)
    standings = {"This run": ours.get(measure), "BM25 baseline": theirs.get(measure)}
    data = outcome.data
    if tallies and data.source == "coliee" and data.year:
        standings |= {name: Figure(v) for name, v in published(data.task, data.year).items()}
    gain = None
    if baseline:
        pair = tallies[measure], baseline[measure]
        gain = Figure(pair[0].value - pair[1].value, interval(*pair))
    cases = diagnose(shown, measure, tallies.get(measure))
    counts = Counter(fate for case in cases for fate in case.fates)
    share = TEXT_BUDGET // max(1, sum(len(case.rows) for case in cases))
    return _template().render(
        outcome=outcome,
        shown=shown,
        measure=measure,
        ours=ours,
        baseline=theirs,
        gain=gain,
        standings={name: figure for name, figure in standings.items() if figure},
        charts=charts(replace(shown, sweep=outcome.sweep, cutoff=outcome.cutoff), measure),
        fates={fate: (counts[fate], meaning) for fate, meaning in FATES.items() if counts[fate]},
        cases=cases,
        limit=min(max(share, SHORTEST_EXCERPT), LONGEST_EXCERPT),
    )


def _figures(tallies: dict[str, Tally]) -> dict[str, Figure]:
    return {name: Figure(tally.value, interval(tally)) for name, tally in tallies.items()}


def _excerpt(text: str, limit: int) -> str:
    """The start of a text, on one line.

    >>> _excerpt("One\\n two three", 9)
    'One two t…'
    """
    start = " ".join(text[: 4 * limit].split())
    return start[:limit] + "…" * (len(start) > limit or len(text) > 4 * limit)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"measure": title, "excerpt": _excerpt}
    return environment.get_template("report.html.j2")
