"""What every stage of one run shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coliee_hf.provenance import Provenance


@dataclass(frozen=True)
class Settings:
    """Settings of a run, and the notes that its stages leave.

    Attributes:
        corpus: Text for pretraining: a folder, a file or a `datasets` source.
        data: The user's data, for stages that read Task 1's cases.
        on_checkpoint: Called in the main process with each whole checkpoint of a training.
        provenance: The run's year, size and resources, which each checkpoint inherits.
        notes: One entry a stage: examples, truncated pairs, losses, seconds.
    """

    seed: int = 0
    corpus: str | None = None
    data: Path | None = None
    report_to: tuple[str, ...] = ()
    on_checkpoint: Callable[[Path], None] | None = None
    provenance: Provenance = field(default_factory=Provenance)
    notes: list[dict[str, Any]] = field(default_factory=list)
