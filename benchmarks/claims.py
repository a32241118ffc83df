"""A claim that one system beats another, as a row of a table."""

import numpy as np

from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.evaluation.significance import interval

HEAD = "| System (each seed) | Beats | Difference (95% interval) | |\n|---|---|---|---|"


def row(name: str, rival: str, seeds: dict[str, list[QueryScores]]) -> str:
    """The interval is a paired bootstrap over queries, of each query's mean over the seeds."""
    means = {
        own: QueryScores(*np.mean([[each.parts, each.wholes] for each in seeds[own]], axis=0))
        for own in (name, rival)
    }
    systems = (
        f"{own} {mean.value:.3f} ({' '.join(f'{each.value:.3f}' for each in seeds[own])})"
        for own, mean in means.items()
    )
    low, high = interval(*means.values())
    difference = f"{means[name].value - means[rival].value:+.3f} ({low:+.3f} to {high:+.3f})"
    verdict = "holds" if low > 0 else "fails" if high < 0 else "undecided"
    return f"| {' | '.join([*systems, difference, verdict])} |"
