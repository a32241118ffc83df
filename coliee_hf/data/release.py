"""Release: one task in one year, found but not yet read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from coliee_hf.data.ids import natural, some
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import Language
from coliee_hf.split import Split


@dataclass(frozen=True)
class Splits:
    """What a reader returns. `notes` are warnings; `facts` are only for `coliee check`."""

    train: Split
    validation: Split
    test: Split
    notes: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Release:
    """A year that some download can serve.

    Attributes:
        year: The competition year, or None for a user's own collection.
        where: The file or folder that stands for the download in messages.
        read: Reads the splits.
        preference: Among downloads that serve the same year, the highest is used.
        pooled: The queries share one pool of documents.
        language: Known for the statute tasks; any other's is that of its queries.
    """

    year: int | None
    where: Path
    read: Callable[[], Splits]
    preference: tuple[int, ...] = ()
    pooled: bool = True
    language: Language | None = None

    @classmethod
    def faulty(
        cls, year: int | None, where: Path, fault: str, language: Language | None = None
    ) -> Release:
        """A release that cannot be read, which only matters to a run that chooses it."""

        def read() -> Splits:
            raise ColieeError(fault)

        return cls(year, where, read, (-1,), language=language)


def choose(releases: list[Release], year: int | None, what: str) -> Release:
    """The release of this year, or of the newest."""
    years = sorted({release.year for release in releases if release.year})
    if not years and releases[0].language:  # exams that lack their Code: reading them says so
        return releases[0]
    if year is not None and year not in years:
        known = f"It has {some(years, 30)}" if years else "Your own collection has no years"
        raise ColieeError(f"{what} has no year {year}. {known}.")
    matches = [
        release for release in releases if release.year == (year or max(years, default=None))
    ]
    best = max(release.preference for release in matches)
    first, *others = (release for release in matches if release.preference == best)
    if others:
        raise ColieeError(
            f"{what} is there twice for {first.year}: {first.where} and {others[0].where}. "
            "Name a folder that holds one of them."
        )
    return first


def hold_out(split: Split, every: int = 5) -> tuple[Split, Split]:
    """The rest, and every fifth query in id order; of fewer than five, the last."""
    queries = sorted(split.queries, key=natural)
    every = max(2, min(every, len(queries)))
    rest = [query for place, query in enumerate(queries, 1) if place % every]
    return split.select(rest), split.select(queries[every - 1 :: every])
