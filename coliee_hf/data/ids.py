"""Ids as people write them: with or without `.txt` and leading zeros."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from urllib.parse import unquote


def bare(name: str) -> str:
    """An id without `.txt`.

    >>> bare(" 027.txt")
    '027'
    """
    name = name.strip()
    return name[:-4] if name.lower().endswith(".txt") else name


def natural(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key under which Q2 comes before Q10."""
    parts = re.split(r"0*([0-9]+)", name)
    return [(len(part), part) if i % 2 else part for i, part in enumerate(parts)], name


def loose(name: str) -> str:
    """What the spellings of one id have in common.

    >>> loose("027.txt"), loose("R01-02-A")
    ('27', 'R1-2-A')
    """
    return re.sub(r"(?<!\d)0+(?=\d)", "", bare(name))


class Spelling:
    """Finds the id that a name stands for. An unknown or ambiguous name stays as it is.

    >>> spell = Spelling(["027", "028"])
    >>> spell("27.txt"), spell("29.txt")
    ('027', '29')
    """

    def __init__(self, ids: Collection[str]) -> None:
        self._ids = ids

    def find(self, name: str, escaped: bool = False) -> list[str]:
        """The ids that a name can mean. In a submission, white space is `escaped`."""
        exact = (
            spelt
            for spelt in (unquote(name) if escaped else name, name, bare(name))
            if spelt in self._ids
        )
        return [*exact][:1] or self._by_loose.get(loose(name), [])

    @cached_property
    def _by_loose(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._ids:
            found.setdefault(loose(name), []).append(name)
        return found

    def __call__(self, name: str) -> str:
        matches = self.find(name)
        return matches[0] if len(matches) == 1 else bare(name)

    def each(self, names: Iterable[str]) -> list[str]:
        """The distinct ids that these names stand for, in order."""
        return list(dict.fromkeys(map(self, names)))


def some(names: Iterable[object], shown: int = 5) -> str:
    """The first few names, for a message.

    >>> some(range(8))
    '0, 1, 2, 3, 4 and 3 more'
    """
    every = [str(name) for name in names]
    rest = f" and {len(every) - shown} more" if len(every) > shown else ""
    return ", ".join(every[:shown]) + rest
