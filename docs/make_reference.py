"""Write reference.md from the code: python docs/make_reference.py."""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel

import coliee_hf
from coliee_hf import scorers, search
from coliee_hf.cli import app
from coliee_hf.result import Result
from coliee_hf.training import stages

_INTRODUCTION = """# Reference

This page is made from the code, by `python docs/make_reference.py`. It has the
[commands](#commands), the [keys of a recipe](#recipe-keys) and the [Python API](#python-api).
"""
_SECTION = re.compile(r"(?m)^(?:Attributes|Args):\n((?:    .*\n?)+)")
_ITEM = re.compile(r"(?m)^    ([\w, ]+): (.*(?:\n     .*)*)")


def described(thing: Any) -> tuple[str, dict[str, str]]:
    """A docstring's prose, and what it says of each field or argument."""
    text = inspect.cleandoc(thing.__doc__ or "")
    items = (item for section in _SECTION.findall(text) for item in _ITEM.findall(section))
    meanings = {name: " ".join(what.split()) for name, what in items}
    return re.sub(r"(?s)>>> .*?(\n\n|$)", "", _SECTION.sub("", text)).strip(), meanings


def table(head: str, rows: list[list[str]]) -> Iterator[str]:
    lines = [head.split(), ["---"] * len(head.split()), *rows]
    cells = (" | ".join(cell.replace("|", "\\|") for cell in line) for line in lines)
    yield from ["\n".join(f"| {line} |" for line in cells)] * bool(rows)


def code(names: str) -> str:
    return ", ".join(f"`{name}`" for name in names.split(", "))


def commands() -> Iterator[str]:
    yield "## Commands\n\nEach also takes `-v`, for every step and other libraries' messages."
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        yield f"### coliee {name}\n\n{inspect.cleandoc(command.help)}"
        rows = []
        for each in command.params:
            is_option = each.param_type_name == "option"
            names = ", ".join(each.opts + each.secondary_opts) if is_option else each.name.upper()
            default = f"Default: {each.default}." if each.default and not each.required else ""
            rows.append([code(names), f"{each.help or ''} {default}".strip()])
        yield from table("Argument Meaning", rows)


def keys(model: type[BaseModel], title: str) -> Iterator[str]:
    meanings: dict[str, str] = {}
    for base in reversed(model.__mro__):
        own = described(base)[1] if base.__module__.startswith("coliee_hf") else {}
        meanings |= {name: what for names, what in own.items() for name in names.split(", ")}
    yield f"### {title}\n\n{described(model)[0]}"
    rows = []
    for name, field in model.model_fields.items():
        default = None if field.is_required() else field.get_default(call_default_factory=True)
        shown = json.dumps(default, default=lambda value: getattr(value, "kind", str(value)))
        shown = "required" if field.is_required() else code(shown) if len(shown) < 30 else "…"
        if name not in ("kind", "analysis"):
            rows.append([code(name), shown.replace("`null`", ""), meanings.get(name, "")])
    yield from table("Key Default Meaning", rows)


def recipe_keys() -> Iterator[str]:
    yield "## Recipe keys\n\n[Recipes](recipes.md) explains how they combine."
    yield from keys(coliee_hf.Recipe, "The top level")
    for noun, module in (("Scorer", scorers), ("Stage", stages)):
        for model in vars(module).values():
            kind = (
                getattr(model, "model_fields", {}).get("kind") if inspect.isclass(model) else None
            )
            if kind and kind.default != "function":
                yield from keys(model, f"{noun} `{kind.default}` ({model.__name__})")


def callable_(name: str, thing: Any) -> Iterator[str]:
    prose, meanings = described(thing)
    own = [] if isinstance(thing, property) else inspect.signature(thing).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in own if p.name != "self"]
    arguments = "" if isinstance(thing, property) else str(inspect.Signature(plain))
    yield f"**`{name}{arguments}`**\n\n{prose}".strip()
    yield from table("Name Meaning", [[code(names), what] for names, what in meanings.items()])


def python_api() -> Iterator[str]:
    yield "## Python API\n\nThe scorers above are classes of `coliee_hf.scorers`."
    for name in ("load", "load_dataset", "load_recipe", "conduct", "compare", "Server"):
        yield from callable_(f"coliee_hf.{name}", getattr(coliee_hf, name))
    for owner in (Result, search.Index, search.Hit, search.Answer):
        prose, meanings = described(owner)
        yield f"### {owner.__name__}\n\n{prose}"
        yield from table("Attribute Meaning", [[code(n), what] for n, what in meanings.items()])
        for name in vars(owner):
            member = getattr(owner, name)
            if name[0] != "_" and (inspect.isroutine(member) or isinstance(member, property)):
                yield from callable_(f"{owner.__name__}.{name}", member)


def reference() -> str:
    return "\n\n".join([_INTRODUCTION.strip(), *commands(), *recipe_keys(), *python_api()]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
