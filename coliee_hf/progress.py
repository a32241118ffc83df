"""Messages and progress bars, on standard error."""

import logging
from collections.abc import Iterable
from typing import TypeVar

from tqdm.auto import tqdm

T = TypeVar("T")

log = logging.getLogger("coliee_hf")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show a bar with the time left, if the loop lasts and the log level is INFO or lower."""
    quiet = not log.isEnabledFor(logging.INFO)
    return tqdm(items, description, total, leave=False, delay=1, mininterval=1, disable=quiet)
