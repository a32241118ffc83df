"""Refusing at once a collection whose index would not fit in memory."""

from contextlib import suppress
from pathlib import Path

import psutil

from coliee_hf.portable.errors import ColieeError

BYTES_A_CHARACTER = 12
"""What building an index takes at its peak."""


def check_room(characters: int) -> None:
    needed, most = characters * BYTES_A_CHARACTER, _memory()
    if needed > most:
        raise ColieeError(
            f"An index of {characters / 1e6:,.0f} MB of text takes about {needed / 1e9:.1f} GB of "
            f"memory to build, and there are {most / 1e9:.1f} GB. Index it in parts."
        )


def _memory() -> int:
    """The machine's, unless this process or its container is allowed less."""
    limits = [psutil.virtual_memory().total]
    for name in ("RLIMIT_AS", "RLIMIT_DATA"):
        limits += (
            psutil.Process().rlimit(getattr(psutil, name))[:1] if hasattr(psutil, name) else []
        )
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limit for limit in limits if limit > 0)
