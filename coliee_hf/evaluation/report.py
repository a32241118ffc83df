"""report.html: one self-contained page on a run's measures and mistakes."""

from coliee_hf.evaluation.judging import Measure
from coliee_hf.evaluation.outcome import Outcome


def render(outcome: Outcome, measure: Measure) -> str:
    return f"<!doctype html><title>Report</title><p>{outcome.data.source}"
