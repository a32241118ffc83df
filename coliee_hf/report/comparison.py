"""A comparison as tables."""

from coliee_hf.evaluation.comparison import Comparison
from coliee_hf.evaluation.evaluating import title
from coliee_hf.evaluation.significance import LEVEL
from coliee_hf.report import tables
from coliee_hf.report.tables import Cell, Rows, Style, Table


class ShownComparison(Comparison):
    """It shows as tables in a notebook and in the terminal."""

    def tables(self) -> list[Table]:
        rows = [_measures(self)] + [_pairs(self)] * bool(self.pairs)
        return [Table(*both) for both in zip(_notes(self), rows, strict=False)]

    def text(self, style: Style = "terminal", listed: int = 0) -> str:
        """The measures, the pairs, and up to `listed` queries that each run wins in a pair."""
        return tables.text(self.tables(), style, _wins(self, listed))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return "".join(map(tables.html, self.tables()))


def letter(position: int) -> str:
    """A run's label.

    >>> letter(0), letter(25), letter(26)
    ('a', 'z', 'aa')
    """
    return (letter(position // 26 - 1) if position >= 26 else "") + chr(ord("a") + position % 26)


def _notes(c: Comparison) -> list[str]:
    where = " ".join(str(word) for word in (c.task, c.year) if word)
    where += " on the sample (invented law, not COLIEE's data)" * (c.source == "sample")
    marks = (
        " Letters mark the runs that a figure beats "
        f"(paired randomisation test, Holm-corrected p < {LEVEL})."
    )
    return [
        f"{where}: {c.queries} {c.part} queries.{marks * bool(c.pairs)}",
        f"Differences in {title(c.measure)}, with 95% bootstrap intervals, and the number of "
        "queries on which the first-named run does better and worse.",
    ]


def _measures(c: Comparison) -> Rows:
    keys = sorted(c.systems[0].measures, key=lambda key: key != c.measure)
    best = {key: max(round(system.measures[key], 4) for system in c.systems) for key in keys}
    rows = [[Cell("Run"), *(Cell(title(key)) for key in keys)]]
    for position, system in enumerate(c.systems):
        figures = [
            Cell(
                f"{system.measures[key]:.4f}",
                best=round(system.measures[key], 4) == best[key],
                marks=",".join(map(letter, sorted(system.beats[key]))),
            )
            for key in keys
        ]
        rows.append([Cell(f"({letter(position)}) {system.name}"), *figures])
    return rows


def _pairs(c: Comparison) -> Rows:
    rows = [["Pair", "Difference", "95% interval", "p", "Better", "Worse"]]
    rows += [
        [
            f"{letter(pair.second)} - {letter(pair.first)}",
            f"{pair.difference:+.4f}",
            "{:+.4f} to {:+.4f}".format(*pair.interval),
            f"{pair.p:.4f}",
            str(len(pair.second_better)),
            str(len(pair.first_better)),
        ]
        for pair in c.pairs
    ]
    return [[Cell(text) for text in row] for row in rows]


def _wins(c: Comparison, listed: int) -> list[str]:
    return [
        f"{letter(one)} does better than {letter(other)} on {', '.join(queries[:listed])}"
        + f" and {len(queries) - listed} more" * (len(queries) > listed)
        for pair in c.pairs
        for one, other, queries in (
            (pair.second, pair.first, pair.second_better),
            (pair.first, pair.second, pair.first_better),
        )
        if queries and listed
    ]
