"""Saying at the start that a run will be long."""

import time

from coliee_hf.models.loading import placement
from coliee_hf.processes import world_size
from coliee_hf.progress import log

_QUICK = 1e14
"""Operations that any laptop gets through in well under an hour."""

_EFFICIENCY = 0.5
"""A transformer's share of the rate of a bare matrix product."""


def announce(operations: float) -> None:
    """Time a matrix product here, and log the estimate if it is half an hour or more."""
    if operations < _QUICK:
        return
    import torch

    device, dtype = placement(None, "auto")
    size = 1024 if device.type == "cpu" else 8192
    matrix = torch.ones(size, size, device=device, dtype=dtype)
    seconds = []
    for _ in range(4):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    hours = operations / (2 * size**3 / min(seconds) * _EFFICIENCY * world_size()) / 3600
    if hours >= 0.5:
        log.warning(
            "This recipe will take roughly %.1f hours on this %s, less what is cached. "
            "--set size=small takes minutes.",
            hours,
            device.type.upper(),
        )
