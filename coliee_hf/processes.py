"""Several processes under `accelerate launch`. With one process, none of this loads torch."""

import os
from datetime import timedelta
from typing import Any

PATIENCE_SECONDS = 7 * 24 * 3600
"""How long the others wait while the first process trains a vocabulary, packs or uploads."""


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def process_index() -> int:
    return int(os.environ.get("RANK", "0"))


def is_main() -> bool:
    """Whether this is the one process that writes outputs."""
    return process_index() == 0


def accelerator() -> Any:
    """The machine's GPU or the like; None if it has none, or the launcher asked for the CPU."""
    import torch

    if os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("true", "1"):
        return None
    return torch.accelerator.current_accelerator(check_available=True)


def state() -> Any:
    """Accelerate's state. Processes without a GPU join over gloo, whatever the launcher said."""
    from accelerate import PartialState

    return PartialState(cpu=accelerator() is None, timeout=timedelta(seconds=PATIENCE_SECONDS))


def gather[T](value: T) -> list[T]:
    """Every process's value, in rank order. It also waits for them all."""
    if world_size() == 1:
        return [value]
    from accelerate.utils import gather_object

    state()
    return gather_object([value])
