"""A comparison as tables for the terminal, Markdown and LaTeX. Names and ids stay text in each."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from coliee_hf.evaluation.comparison import Comparison
from coliee_hf.evaluation.evaluating import title
from coliee_hf.evaluation.significance import LEVEL

Style = Literal["terminal", "markdown", "latex"]


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    marks: str = ""


Rows = list[list[Cell]]
"""A table. The first row is its head."""

_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
)


def show(comparison: Comparison, style: Style, listed: int = 10) -> None:
    """Print the measures, the pairs, and up to `listed` queries that each run wins in a pair."""
    rows = [_measures(comparison)] + [_pairs(comparison)] * bool(comparison.pairs)
    tables = list(zip(_notes(comparison), rows, strict=False))
    wins = _wins(comparison, listed)
    if style == "terminal":
        _print(tables, wins)
        return
    draw = _markdown if style == "markdown" else _latex
    lines = [f"- {_markdown_text(w)}" if style == "markdown" else f"% {_plain(w)}" for w in wins]
    print("\n\n".join([*(draw(*table) for table in tables), "\n".join(lines)]).rstrip())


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


def _plain(text: str) -> str:
    """One line, with no control characters."""
    return "".join(char if char.isprintable() else " " for char in text)


def _print(tables: list[tuple[str, Rows]], wins: list[str]) -> None:
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    for note, rows in tables:
        table = _terminal_table(rows)
        if _width(table, console) > console.width:
            turned = _terminal_table([list(column) for column in zip(*rows, strict=True)])
            table = min(table, turned, key=lambda each: _width(each, console))
        table.width = _width(table, console)  # A figure is never cut short to fit the window.
        console.print(note, table, sep="\n", crop=False)
    for line in wins:
        console.print(_plain(line))


def _terminal_table(rows: Rows) -> Table:
    head, *body = ([_terminal_cell(cell) for cell in row] for row in rows)
    table = Table(*(Column(text) for text in head), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in body:
        table.add_row(*row)
    return table


def _width(table: Table, console: Console) -> int:
    return console.measure(table, options=console.options.update_width(9999)).maximum


def _terminal_cell(cell: Cell) -> Text:
    return Text(f"{_plain(cell.text)} {cell.marks}".rstrip(), "bold" if cell.best else "")


def _cells(rows: Rows, escape: Callable[[str], str], bold: str, raised: str) -> list[list[str]]:
    return [
        [
            (bold % escape(cell.text) if cell.best else escape(cell.text))
            + (raised % cell.marks if cell.marks else "")
            for cell in row
        ]
        for row in rows
    ]


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _plain(text))


def _markdown(note: str, rows: Rows) -> str:
    head, *body = _cells(rows, _markdown_text, "**%s**", "<sup>%s</sup>")
    lines = (f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
    return "\n".join((_markdown_text(note), "", *lines))


def _latex_text(text: str) -> str:
    return _plain(text).translate(_LATEX)


def _latex(note: str, rows: Rows) -> str:
    cells = _cells(rows, _latex_text, r"\textbf{%s}", r"\textsuperscript{%s}")
    head, *body = (" & ".join(row) + r" \\" for row in cells)
    return "\n".join(
        (
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex_text(note)}}}",
            rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}",
            *(r"\hline", head, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        )
    )
