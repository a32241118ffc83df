"""Recipe: a TOML description of scorers, training stages and a cutoff."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import Field, NonNegativeInt, PositiveInt

from coliee_hf.config import Config, Size, unknown, validated
from coliee_hf.files import read_text
from coliee_hf.models.loading import MULTILINGUAL
from coliee_hf.names import JOINT, TaskName
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import Language
from coliee_hf.portable.pairs import probability
from coliee_hf.scorers import AnyScorer, Joint, Scorer
from coliee_hf.scorers.base import MAJORITY
from coliee_hf.scorers.neural.base import PairScorer, with_models

Table = dict[str, Any]

_SHIPPED = Path(__file__).parent / "recipes"
_CONDITIONS = ("en", "jp", "practice")
_MAX_BYTES, _MAX_TABLES, _MAX_DEPTH = 1 << 20, 2000, 40


class Recipe(Config):
    """A system before it is fitted.

    Attributes:
        task: Only a recipe that pretrains on a corpus can do without.
        cutoff: Without one, the recipe trains its model and answers nothing.
        name, description: For the run's folder, its report and its card.
        scorer: A table with a `kind`.
        corpus: Legal text to pretrain on: a folder, a file, a table or a `datasets` name.
        report_to: Where the `Trainer` logs, such as "wandb".
        folds: If set, tune on out-of-fold scores of all earlier queries, and not on validation.
        half_life: In tuning, a query counts half as much as the one that is so many later.
        answers: Set the cutoff so that an earlier query gets this many documents on average, in the
            place of tuning it. It is for a year that will have more right answers than they had.
        refit: After tuning, fit again with the validation queries included.
        trials: Lists of `KEY=VALUE` settings. Each is fitted, and the best on validation is kept.
        size: `small` and `tiny` scale the work down. `scaled_to` records that it was done.
        small: `KEY=VALUE` settings that `size=small` applies after its usual scaling.
        language: That of the data which the recipe is for, and reads where there are both.
        practice: True adds the shipped practice statements, and a path a file of one's own.
    """

    name: str = "custom"
    description: str = ""
    task: TaskName | None = None
    scorer: AnyScorer
    cutoff: Cutoff | None = None
    folds: NonNegativeInt = 0
    half_life: PositiveInt | None = None
    answers: float | None = Field(None, ge=1)
    refit: bool = False
    trials: tuple[tuple[str, ...], ...] = ()
    seed: int = Field(0, ge=0, lt=2**31)
    size: Size = "full"
    scaled_to: Size = "full"
    small: tuple[str, ...] = ()
    language: Language | None = None
    practice: bool | str = False
    corpus: str | None = None
    report_to: tuple[str, ...] | str = ()

    def model_post_init(self, context: Any) -> None:
        if self.cutoff and not self.task:
            raise ValueError('a recipe with a cutoff needs a task, such as task = "task3"')
        if self.cutoff and (self.cutoff.kind == "any") != (self.task == "task4"):
            raise ValueError('the cutoff of kind "any" goes with task4, and task4 with no other')
        if isinstance(self.scorer, Joint) != (self.task == JOINT):
            raise ValueError(f'the scorer of kind "joint" goes with {JOINT}, which takes no other')
        if self.answers and (
            not self.cutoff or self.cutoff.value is not None or self.task == "task4"
        ):
            raise ValueError("answers sets a cutoff that selects documents and has no value")
        if self.folds == 1:
            raise ValueError("folds is 0, to tune on validation, or at least 2")

    def with_settings(self, settings: Sequence[str]) -> Self:
        """Apply `KEY=VALUE` settings. They override what `size` chose."""
        recipe = overridden(self, settings)
        if recipe.size != recipe.scaled_to:
            # A part that a setting removed is no longer there to be named.
            recipe = overridden(recipe._scaled(), settings, strict=False)
        return recipe._on_scale()

    def _scaled(self) -> Self:
        if self.scaled_to == "tiny" or self.size == "full":
            raise ColieeError(
                f"This recipe is already scaled to {self.scaled_to}. Start from the original."
            )
        own = self.small if self.size == "small" else ()
        scaled = overridden(self.replace(scorer=self.scorer.scaled(self.size)), own, strict=False)
        scorer, cutoff = scaled.scorer, scaled.cutoff
        if self.language == "jp":
            scorer = with_models(
                scorer, lambda s: s.replace(model=MULTILINGUAL.get(s.model, s.model))
            )
        if self.trials:
            scorer = _divided(scorer, len(self.trials))
        if cutoff and cutoff.kind == "threshold" and scorer.scale != "votes":
            # Fewer negatives in training raise every score, so a fixed threshold no longer holds.
            cutoff = replace(cutoff, value=None)
        return scaled.replace(scorer=scorer, cutoff=cutoff, scaled_to=self.size)

    def _on_scale(self) -> Self:
        """A fixed threshold that every score would pass was meant for log-odds."""
        cutoff, scale = self.cutoff, self.scorer.scale
        if cutoff is None or cutoff.kind not in ("any", "threshold") or cutoff.value is None:
            return self
        if cutoff.value > 0 or scale in ("log-odds", "any"):
            return self
        value = {"probability": probability(cutoff.value), "votes": MAJORITY}.get(scale)
        return self.replace(cutoff=replace(cutoff, value=value))

    def toml(self) -> str:
        """The recipe with every value spelt out."""
        return tomli_w.dumps(_pruned(self.model_dump(mode="json", exclude_none=True)))


def _divided(scorer: Scorer, trials: int) -> Scorer:
    """A trial's settings override `size`, so the trials share one scaled epoch's examples."""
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


def load_recipe(
    source: str | Path,
    settings: Sequence[str] = (),
    language: Language | None = None,
    practice: bool | str | None = None,
) -> Recipe:
    """A shipped recipe by name, or a TOML file, with `KEY=VALUE` settings applied.

    `language` and `practice` override the recipe's own, and choose among its `when` tables.

    >>> load_recipe("task3-bm25", ["k1=0.9"]).scorer.k1
    0.9
    """
    path = _find(str(source), Path())
    name = str(source) if str(source) in shipped() else path.stem
    return from_table({"name": name} | _parse(path), settings, language, practice, path)


def from_table(
    own: Table,
    settings: Sequence[str] = (),
    language: Language | None = None,
    practice: bool | str | None = None,
    path: Path = Path("recipe"),
) -> Recipe:
    """A recipe from what its TOML would hold."""
    asked = {"language": language, "practice": practice}
    chosen = {key: value for key, value in asked.items() if value is not None}
    plain = validated(Recipe, _Extender({"en"}).resolve(own, path, 0), own.get("name", "recipe"))
    plain = overridden(plain, [s for s in settings if _key(s) in asked]).replace(**chosen)
    conditions = {plain.language or "en", *(["practice"] if plain.practice else [])}
    table = _Extender(conditions).resolve(own, path, 0) | plain.model_dump(include={*asked})
    recipe = validated(Recipe, table, plain.name)
    return recipe.with_settings([setting for setting in settings if _key(setting) not in asked])


def prompt(name: str, language: Language) -> str:
    """One of the prompts in `parts/prompts`."""
    path = shipped()["parts/prompts"]
    return _Extender({language}).resolve(_parse(path)[name], path, 0)["prompt"]


def _key(setting: str) -> str:
    return setting.partition("=")[0].strip()


def overridden[C: Config](config: C, settings: Sequence[str], strict: bool = True) -> C:
    """Apply `KEY=VALUE` settings. A key is a dotted path, or the end of any number of paths."""
    if not settings:
        return config
    table = config.model_dump()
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
                _drop_weight(places[path.rpartition(".")[0]], last)
    return validated(type(config), table, "--set")


_ALWAYS_TEXT = {"model", "corpus", "name", "description", "device", "prompt", "normalise", "path"}


def _places(table: Table, prefix: str) -> Iterator[tuple[str, Table]]:
    """Each key's dotted path, with the table that holds it."""
    for key, value in table.items():
        yield prefix + key, table
        if isinstance(value, dict):
            yield from _places(value, f"{prefix}{key}.")


def _drop_weight(scorer: Table, part: str) -> None:
    """A part that is removed takes its weight with it."""
    if isinstance(weights := scorer.get("weights"), dict):
        weights.pop(part, None)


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
    """Resolves `extends = "recipe#dotted.path"`, and the `when` tables that hold, in any table."""

    def __init__(self, conditions: set[str]) -> None:
        self.conditions, self.tables = conditions, 0

    def resolve(self, table: Table, path: Path, depth: int) -> Table:
        self.tables += 1
        if depth > _MAX_DEPTH or self.tables > _MAX_TABLES:
            raise ColieeError(
                f"{path}: extends itself, or has over {_MAX_DEPTH} levels or {_MAX_TABLES} tables."
            )
        own = {
            key: self.resolve(value, path, depth + 1) if isinstance(value, dict) else value
            for key, value in table.items()
            if key not in ("extends", "when")
        }
        if "extends" in table:
            own = _merged(self._base(str(table["extends"]), path, depth), own)
        when = table.get("when", {})
        if not isinstance(when, dict) or not all(isinstance(t, dict) for t in when.values()):
            raise ColieeError(f"{path}: `when` holds tables, as in when.jp.model = ...")
        for condition, changes in when.items():
            if condition not in _CONDITIONS:
                raise unknown("condition", condition, _CONDITIONS)
            if condition in self.conditions:
                own = _merged(own, self.resolve(changes, path, depth + 1))
        return own

    def _base(self, extended: str, path: Path, depth: int) -> Table:
        name, _, inner = extended.partition("#")
        source = _find(name, path.parent)
        base = self.resolve(_parse(source), source, depth + 1)
        for key in filter(None, inner.split(".")):
            if not isinstance(base.get(key), dict):
                raise ColieeError(f"{path}: {name} has no table {inner!r}.")
            base = base[key]
        return base


def _merged(base: Table, own: Table) -> Table:
    """Tables merge key by key, unless their kinds differ. "none" removes one."""
    if "kind" in own and base.get("kind", own["kind"]) != own["kind"]:
        return own
    merged = dict(base)
    for key, value in own.items():
        if isinstance(base.get(key), dict) and isinstance(value, dict):
            merged[key] = _merged(base[key], value)
        elif isinstance(base.get(key), dict) and value == "none":
            del merged[key]
        else:
            merged[key] = value
    if isinstance(parts := own.get("parts"), dict):
        for name in (name for name, part in parts.items() if part == "none"):
            _drop_weight(merged, name)
    return merged
