"""report.html: one self-contained page on a run's measures and mistakes."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import jinja2

from coliee_hf.evaluation.evaluating import Measure, evaluate, labelled, title
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.evaluation.significance import interval
from coliee_hf.report.charts import charts
from coliee_hf.report.diagnosis import ERROR_TYPES, diagnose
from coliee_hf.report.records import published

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
    measured = evaluate(measure, shown.answers, shown.split, shown.run)
    baseline = {} if shown.baseline is None else evaluate(measure, shown.baseline, shown.split)
    ours, theirs = _figures(measured), _figures(baseline)
    standings = {"This run": ours.get(measure), "BM25 baseline": theirs.get(measure)}
    data = outcome.data
    if measured and data.source == "coliee" and data.year:
        standings |= {name: Figure(v) for name, v in published(data.task, data.year).items()}
    gain = None
    if baseline:
        pair = measured[measure], baseline[measure]
        gain = Figure(pair[0].value - pair[1].value, interval(*pair))
    cases = diagnose(shown, measure, measured.get(measure))
    counts = Counter(error_type for case in cases for error_type in case.error_types)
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
        error_types={
            error_type: (counts[error_type], meaning)
            for error_type, meaning in ERROR_TYPES.items()
            if counts[error_type]
        },
        cases=cases,
        limit=min(max(share, SHORTEST_EXCERPT), LONGEST_EXCERPT),
    )


def _figures(measured: dict[str, QueryScores]) -> dict[str, Figure]:
    return {name: Figure(scores.value, interval(scores)) for name, scores in measured.items()}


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
