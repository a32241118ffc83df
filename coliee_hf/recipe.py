"""Recipe: a TOML description of scorers, training stages and a cutoff."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import tomli_w
from pydantic import Field, NonNegativeInt, ValidationError

from coliee_hf.config import Config, Size, unknown
from coliee_hf.files import read_text
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.scorers import AnyScorer, Scorer
from coliee_hf.scorers.neural.base import PairScorer

C = TypeVar("C", bound=Config)
Table = dict[str, Any]
TaskName = Literal["task1", "task2", "task3", "task4"]

_SHIPPED = Path(__file__).parent / "recipes"
_MAX_BYTES, _MAX_TABLES, _MAX_DEPTH = 1 << 20, 2000, 40


class Recipe(Config):
    """A system before it is fitted.

    Attributes:
        task: Only a recipe that pretrains on a corpus can do without.
        cutoff: Without one, the recipe trains its model and answers nothing.
        folds: If set, tune on out-of-fold scores of all earlier queries, and not on validation.
        refit: After tuning, fit again with the validation queries included.
        trials: Lists of `KEY=VALUE` settings. Each is fitted, and the best on validation is kept.
        size: `small` and `tiny` scale the work down. `scaled_to` records that it was done.
    """

    name: str = "custom"
    description: str = ""
    task: TaskName | None = None
    scorer: AnyScorer
    cutoff: Cutoff | None = None
    folds: NonNegativeInt = 0
    refit: bool = False
    trials: tuple[tuple[str, ...], ...] = ()
    seed: int = Field(0, ge=0, lt=2**31)
    size: Size = "full"
    scaled_to: Size = "full"
    corpus: str | None = None
    report_to: tuple[str, ...] | str = ()

    def model_post_init(self, context: Any) -> None:
        if self.cutoff and not self.task:
            raise ValueError('a recipe with a cutoff needs a task, such as task = "task3"')
        if self.cutoff and (self.cutoff.kind == "any") != (self.task == "task4"):
            raise ValueError('the cutoff of kind "any" goes with task4, and task4 with no other')
        if self.folds == 1:
            raise ValueError("folds is 0, to tune on validation, or at least 2")

    def with_settings(self, settings: Sequence[str]) -> Self:
        """Apply `KEY=VALUE` settings. They hold over anything that `size` changes."""
        recipe = overridden(self, settings)
        if recipe.size == recipe.scaled_to:
            return recipe
        if recipe.scaled_to == "tiny" or recipe.size == "full":
            raise ColieeError(
                f"This recipe is already scaled to {recipe.scaled_to}. Start from the original."
            )
        scaled = recipe.replace(scorer=recipe.scorer.scaled(recipe.size), scaled_to=recipe.size)
        if recipe.trials:
            scaled = scaled.replace(scorer=_divided(scaled.scorer, len(recipe.trials)))
        if recipe.cutoff and recipe.cutoff.kind == "threshold":
            # Fewer negatives in training raise every score, so a fixed threshold no longer holds.
            scaled = scaled.replace(cutoff=replace(recipe.cutoff, value=None))
        # A part that a setting removed is no longer there to be named.
        return overridden(scaled, settings, strict=False)

    def toml(self) -> str:
        """The recipe with every value spelt out."""
        return tomli_w.dumps(_pruned(self.model_dump(mode="json", exclude_none=True)))


def _divided(scorer: Scorer, trials: int) -> Scorer:
    """A trial's settings hold over `size`, so the trials share one scaled epoch's examples."""
    if not isinstance(scorer, PairScorer):
        return scorer.map(lambda part: _divided(part, trials))
    stages = {
        name: stage.replace(limit=-(-limit // trials))
        for name, stage in scorer.stages.items()
        if (limit := getattr(stage, "limit", None))
    }
    return scorer.replace(stages=scorer.stages | stages)


def shipped() -> dict[str, Path]:
    """The recipes that come with the package. Those under `parts/` are only for `extends`."""
    paths = {
        p.relative_to(_SHIPPED).with_suffix("").as_posix(): p for p in _SHIPPED.rglob("*.toml")
    }
    return dict(sorted(paths.items(), key=lambda item: ("/" in item[0], item[0])))


def load_recipe(source: str | Path, settings: Sequence[str] = ()) -> Recipe:
    """A shipped recipe by name, or a TOML file, with `KEY=VALUE` settings applied.

    >>> load_recipe("task3-bm25", ["k1=0.9"]).scorer.k1
    0.9
    """
    path = _find(str(source), Path())
    own = _parse(path)
    name = own.get("name", str(source) if str(source) in shipped() else path.stem)
    table = _Extender().resolve(own, path, 0) | {"name": name}
    return validated(Recipe, table, str(source)).with_settings(settings)


def validated(kind: type[C], table: Any, origin: str) -> C:
    """Build a config, or fail with the place and cause of each fault."""
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            message = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "unexpected_keyword_argument":
                message = str(unknown("key", fault["loc"][-1], Cutoff.__dataclass_fields__))
            faults.append(": ".join(filter(None, [".".join(map(str, fault["loc"])), message])))
        raise ColieeError(f"{origin}: {'; '.join(faults)}") from None


def overridden(config: C, settings: Sequence[str], strict: bool = True) -> C:
    """Apply `KEY=VALUE` settings. A key is a dotted path, or the end of any number of paths."""
    if not settings:
        return config
    table = config.model_dump(mode="json")
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ColieeError(f"--set takes KEY=VALUE, not {setting!r}.")
        places = dict(_places(table, ""))
        paths = [key] if key in places else [path for path in places if path.endswith(f".{key}")]
        if strict and not paths:
            dots = key.count(".")
            raise unknown("setting", key, {".".join(p.split(".")[-dots - 1 :]) for p in places})
        last = key.rsplit(".", 1)[-1]
        for path in paths:
            places[path][last] = text if last in _ALWAYS_TEXT else _value(text)
            if text == "none" and path.split(".")[-2:-1] in (["parts"], ["stages"]):
                del places[path][last]
    return validated(type(config), table, "--set")


_ALWAYS_TEXT = {"model", "corpus", "name", "description", "device", "prompt", "normalise"}


def _places(table: Table, prefix: str) -> Iterator[tuple[str, Table]]:
    """Each key's dotted path, with the table that holds it."""
    for key, value in table.items():
        yield prefix + key, table
        if isinstance(value, dict):
            yield from _places(value, f"{prefix}{key}.")


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return None if text.lower() == "none" else text


def _pruned(table: Table) -> Table:
    return {k: _pruned(v) if isinstance(v, dict) else v for k, v in table.items() if v != {}}


def _find(name: str, beside: Path) -> Path:
    if name in shipped():
        return shipped()[name]
    if (path := beside / Path(name).expanduser()).is_file():
        return path
    if name.endswith(".toml"):
        raise ColieeError(f"{path}: no such recipe file.")
    raise unknown("recipe", name, (known for known in shipped() if not known.startswith("parts/")))


def _parse(path: Path) -> Table:
    try:
        return tomllib.loads(read_text(path, _MAX_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ColieeError(f"{path}: not valid TOML: {error}.") from None


class _Extender:
    """Resolves `extends = "recipe"` and `extends = "recipe#dotted.path"` in any table."""

    def __init__(self) -> None:
        self.tables = 0

    def resolve(self, table: Table, path: Path, depth: int) -> Table:
        self.tables += 1
        if depth > _MAX_DEPTH or self.tables > _MAX_TABLES:
            raise ColieeError(
                f"{path}: extends itself, or has over {_MAX_DEPTH} levels or {_MAX_TABLES} tables."
            )
        own = {
            key: self.resolve(value, path, depth + 1) if isinstance(value, dict) else value
            for key, value in table.items()
            if key != "extends"
        }
        if "extends" not in table:
            return own
        name, _, inner = str(table["extends"]).partition("#")
        source = _find(name, path.parent)
        base = self.resolve(_parse(source), source, depth + 1)
        for key in filter(None, inner.split(".")):
            if not isinstance(base.get(key), dict):
                raise ColieeError(f"{path}: {name} has no table {inner!r}.")
            base = base[key]
        return _merged(base, own)


def _merged(base: Table, own: Table) -> Table:
    """Tables merge key by key, unless their kinds differ; any other value is replaced."""
    if "kind" in own and base.get("kind", own["kind"]) != own["kind"]:
        return own
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in own.items()
    }
