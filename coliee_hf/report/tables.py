"""Tables for the terminal, a notebook, Markdown and LaTeX. Names and ids stay text in each."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

Style = Literal["terminal", "markdown", "latex"]


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    marks: str = ""


Rows = list[list[Cell]]
"""The first row is the head."""


class Table(NamedTuple):
    note: str
    rows: Rows


_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
)


def text(tables: Sequence[Table], style: Style = "terminal", after: Sequence[str] = ()) -> str:
    """The tables, and then some lines of remarks."""
    if style == "terminal":
        return _terminal(tables, after)
    draw = _markdown if style == "markdown" else _latex
    lines = [f"- {_markdown_text(w)}" if style == "markdown" else f"% {_plain(w)}" for w in after]
    return "\n\n".join([*(draw(*table) for table in tables), "\n".join(lines)]).rstrip()


def html(table: Table) -> str:
    rows = _cells(table.rows, escape, "<b>%s</b>", "<sup>%s</sup>")
    tags = ["th", *["td"] * len(rows)]
    lines = (
        f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in row)}</tr>"
        for tag, row in zip(tags, rows, strict=False)
    )
    return f"<p>{escape(table.note)}</p><table>{''.join(lines)}</table>"


def _plain(text: str) -> str:
    """One line, with no control characters."""
    return "".join(char if char.isprintable() else " " for char in text)


def _terminal(tables: Sequence[Table], after: Sequence[str]) -> str:
    console = Console(
        markup=False, emoji=False, highlight=False, soft_wrap=True, force_jupyter=False
    )
    with console.capture() as captured:
        for note, rows in tables:
            console.print(_plain(note))
            if rows:
                console.print(_fitted(rows, console), crop=False)
        for line in after:
            console.print(_plain(line))
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _fitted(rows: Rows, console: Console) -> rich.table.Table:
    table = _terminal_table(rows)
    if _width(table, console) > console.width:
        turned = _terminal_table([list(column) for column in zip(*rows, strict=True)])
        table = min(table, turned, key=lambda each: _width(each, console))
    table.width = _width(table, console)  # A figure is never cut short to fit the window.
    return table


def _terminal_table(rows: Rows) -> rich.table.Table:
    head, *body = ([_terminal_cell(cell) for cell in row] for row in rows)
    columns = map(rich.table.Column, head)
    table = rich.table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in body:
        table.add_row(*row)
    return table


def _width(table: rich.table.Table, console: Console) -> int:
    return console.measure(table, options=console.options.update_width(9999)).maximum


def _terminal_cell(cell: Cell) -> Text:
    return Text(f"{_plain(cell.text)} {cell.marks}".rstrip(), "bold" if cell.best else "")


def _cells(rows: Rows, quote: Callable[[str], str], bold: str, raised: str) -> list[list[str]]:
    return [
        [
            (bold % quote(cell.text) if cell.best else quote(cell.text))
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
