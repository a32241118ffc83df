"""Two batches at a time on a CPU. Threads that share one batch wait for each other at each step."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

T = TypeVar("T")
U = TypeVar("U")

_WORKERS, _FEWEST = 2, 6


def in_workers(forward: Callable[[T], U], batches: Sequence[T]) -> Iterator[U]:
    """`map`, with torch's threads divided between the workers."""
    threads = torch.get_num_threads()
    if threads % _WORKERS or len(batches) < _FEWEST:
        yield from map(forward, batches)
        return
    try:
        yield from _workers(os.getpid(), threads // _WORKERS).map(forward, batches)
    finally:
        torch.set_num_threads(threads)  # a worker's count would be every new thread's too


@cache
def _workers(process: int, threads: int) -> ThreadPoolExecutor:
    """Kept, as each thread has its own compiled kernels. A forked child inherits no threads."""

    def start() -> None:
        torch.get_num_threads()  # or torch would set the count at the worker's first operation
        torch.set_num_threads(threads)

    return ThreadPoolExecutor(_WORKERS, initializer=start)
