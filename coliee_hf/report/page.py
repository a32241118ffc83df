"""report.html: one self-contained page on a run's measures and mistakes."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import jinja2

from coliee_hf.evaluation.evaluating import Measure, labelled, title
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.evaluation.significance import interval
from coliee_hf.report.charts import charts
from coliee_hf.report.diagnosis import DOCUMENT_ERRORS, ERROR_TYPES, diagnose
from coliee_hf.report.excerpts import Excerpts, marked
from coliee_hf.report.records import published


@dataclass(frozen=True)
class Figure:
    """A measured value with its interval, or a published one with none."""

    value: float
    interval: tuple[float, float] | None = None


def render(outcome: Outcome, measure: Measure) -> str:
    """The page. It shows the validation queries if only they have labels."""
    shown = next((each for each in outcome.parts if labelled(measure, each.split)), outcome)
    measured = shown.measured(measure)
    baseline = {} if isinstance(shown.baseline, str) else shown.baseline.measured(measure)
    ours, theirs = _figures(measured), _figures(baseline)
    data, name = outcome.data, "Wording baseline" if measure == "accuracy" else "BM25 baseline"
    standings = {"This run": ours.get(measure), name: theirs.get(measure)}
    absent = [shown.baseline] if isinstance(shown.baseline, str) else []
    if data.source == "coliee" and data.year:
        known = published(data.task, data.year)
        standings |= {name: Figure(value) for name, value in known.items()}
        if not any(name.startswith("Best") for name in known):
            absent.append(f"We have no confirmed figure for the best run of {data.year}.")
    else:
        absent.append("Published results are shown for the competition's data only.")
    gain = None
    if baseline:
        pair = measured[measure], baseline[measure]
        gain = Figure(pair[0].value - pair[1].value, interval(*pair))
    cases = diagnose(shown, measure, measured.get(measure))
    counts = Counter(kind for case in cases for kind in case.error_types)
    queries = Counter(kind for case in cases for kind in set(case.error_types))
    tuning = {key: getattr(outcome, key) for key in ("sweep", "cutoff", "tuned_on", "fixed")}
    return _template().render(
        outcome=outcome,
        shown=shown,
        measure=measure,
        ours=ours,
        baseline=theirs,
        gain=gain,
        standings={name: figure for name, figure in standings.items() if figure},
        charts=charts(replace(shown, **tuning), measure),
        absent=absent,
        error_types={
            kind: (counts[kind], _counted(kind, counts[kind], queries[kind]), meaning)
            for kind, meaning in ERROR_TYPES.items()
            if counts[kind]
        },
        cases=cases,
        excerpts=Excerpts(cases),
        marked=marked,
    )


def _figures(measured: dict[str, QueryScores]) -> dict[str, Figure]:
    return {name: Figure(scores.value, interval(scores)) for name, scores in measured.items()}


def _counted(kind: str, documents: int, queries: int) -> str:
    """The panel counts documents, and the filter lists queries, so both are said."""
    within = f"{queries} {'query' if queries == 1 else 'queries'}"
    return (
        f"{documents} document{'s' * (documents > 1)} in {within}"
        if kind in DOCUMENT_ERRORS
        else within
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"measure": title}
    return environment.get_template("report.html.j2")
