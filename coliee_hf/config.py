"""The base of everything that a recipe describes: immutable, checked, and named by `kind`."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from coliee_hf.portable.errors import ColieeError

Size = Literal["full", "small", "tiny"]


def unknown(what: str, name: object, known: Iterable[str]) -> ColieeError:
    """The error for a name that is not among the known ones, with the nearest of those."""
    names = sorted(known)
    near = get_close_matches(str(name), names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"Known: {', '.join(names)}."
    return ColieeError(f"unknown {what} {name!r}. {hint}")


class Config(BaseModel):
    """A table of a recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return table

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return self.model_copy(update=changes)

    def scaled(self, size: Size) -> Self:
        """A copy that does less work, for `size=small` or `size=tiny`."""
        return self


def by_kind(base: type[Config]) -> Callable[[Any], Any]:
    """A validator that builds the subclass of `base` which a table's `kind` names."""

    def build(table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        kinds: dict[str, type[Config]] = {}
        family = [base]
        for member in family:
            family += member.__subclasses__()
            if "kind" in member.model_fields:
                kinds[member.model_fields["kind"].default] = member
        if str(table.get("kind")) not in kinds:
            raise unknown("kind", table.get("kind"), kinds)
        return kinds[table["kind"]].model_validate(table)

    return build
