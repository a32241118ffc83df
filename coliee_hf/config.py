"""The base of everything that a recipe describes: immutable, checked, and named by `kind`."""

import inspect
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from importlib.metadata import entry_points
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError

Size = Literal["full", "small", "tiny"]

PLUGINS = "coliee_hf.scorers"
"""The group of entry points in which another package names its kinds."""

_KINDS: dict[str, type[Config]] = {}


def unknown(what: str, name: object, known: Iterable[str]) -> ColieeError:
    """The error for a name that is not among the known ones, with the nearest of those."""
    names = sorted(known)
    near = get_close_matches(str(name), names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"Known: {', '.join(names)}."
    return ColieeError(f"unknown {what} {name!r}. {hint}")


class Config(BaseModel):
    """A table of a recipe. A class that declares a `kind` is registered under it."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    def __init_subclass__(cls, **options: Any) -> None:
        """A user's subclass is never taken for its parent: with no kind, its name is its kind."""
        super().__init_subclass__(**options)
        own = inspect.get_annotations(cls)
        if not cls.is_shipped() and "kind" not in own:
            cls.__annotations__ = own | {"kind": str}
            cls.kind = f"{cls.__module__}.{cls.__qualname__}"  # type: ignore[attr-defined]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "kind" not in inspect.get_annotations(cls):
            return
        kind = cls.model_fields["kind"].default
        if kind in _KINDS and _KINDS[kind].is_shipped():
            raise ColieeError(f"{cls.__name__}: the kind {kind!r} is taken. Give it another.")
        _KINDS[kind] = cls

    @classmethod
    def is_shipped(cls) -> bool:
        """Whether the class is this package's, so that we know all that its results depend on."""
        return cls.__module__.startswith("coliee_hf.")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return table

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed, which are checked as a recipe's are."""
        copy = validated(type(self), dict(self) | changes, type(self).__name__)
        object.__setattr__(copy, "__pydantic_private__", self.__pydantic_private__)
        return copy

    def __eq__(self, other: object) -> bool:
        """By the fields alone: a model that one of two equals has loaded makes no difference."""
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    def __repr_args__(self) -> Iterable[tuple[str | None, Any]]:
        fields = type(self).model_fields
        usual = {
            name: field.get_default(call_default_factory=True) for name, field in fields.items()
        }
        return [
            (name, value) for name, value in super().__repr_args__() if value != usual[str(name)]
        ]

    def scaled(self, size: Size) -> Self:
        """A copy that does less work, for `size=small` or `size=tiny`."""
        return self


def validated[C: Config](kind: type[C], table: Any, origin: str) -> C:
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


def by_kind(base: type[Config]) -> Callable[[Any], Any]:
    """A validator that builds the subclass of `base` which a table's `kind` names."""

    def build(table: Any) -> Any:
        if isinstance(table, str) and table == "none":
            raise ValueError(
                "there is nothing of this name to remove. If only one language has it, "
                "put the line under when.en or when.jp"
            )
        if not isinstance(table, dict):
            return table
        if (kind := str(table.get("kind"))) not in _KINDS:
            for plugin in entry_points(group=PLUGINS, name=kind):
                _load(plugin)
        if kind not in _KINDS or not issubclass(_KINDS[kind], base):
            known = [name for name, member in _KINDS.items() if issubclass(member, base)]
            raise unknown("kind", table.get("kind"), [*known, *entry_points(group=PLUGINS).names])
        return _KINDS[kind].model_validate(table)

    return build


def _load(plugin: Any) -> None:
    try:
        plugin.load()
    except Exception as error:
        raise ColieeError(f"the plugin {plugin.value} does not load: {error!r}") from error
