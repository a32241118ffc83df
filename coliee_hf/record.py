"""Record: everything that a run folder is written from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.recipe import Recipe
from coliee_hf.system import System

Metrics = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Record:
    """A fitted system and what it did.

    Attributes:
        outcome: A recipe that only trains has none.
        notes: One entry for each stage of training.
        inputs: The files and folders that the run read, which its outputs must not replace.
    """

    system: System
    recipe: Recipe
    metrics: Metrics
    outcome: Outcome | None = None
    notes: list[dict[str, Any]] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
