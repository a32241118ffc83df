"""Messages and progress, on standard error."""

import logging
from collections.abc import Iterable
from functools import lru_cache

from tqdm.auto import tqdm
from tqdm.std import TqdmDefaultWriteLock

log = logging.getLogger("coliee_hf")

shows_progress = False
"""The command sets this. In Python, a log level of INFO or lower shows it too."""


class _Bar(tqdm):
    """tqdm's usual lock is between processes too, and starts a helper process to clean it up."""


_Bar.set_lock(TqdmDefaultWriteLock.th_lock)


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show one line with the time left, if the loop lasts."""
    return bar(description, total, items)


def bar[T](description: str, total: int | None, items: Iterable[T] | None = None) -> tqdm:
    """The line is written over and then cleared. A file or a pipe gets it only with INFO."""
    hidden = False if log.isEnabledFor(logging.INFO) else None if shows_progress else True
    return _Bar(
        items, description, total, leave=False, delay=1, mininterval=1, disable=hidden, position=0
    )


@lru_cache(maxsize=256)
def warn_once(message: str) -> None:
    log.warning(message)
