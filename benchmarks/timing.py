"""Timing two ways to do the same work, in turns."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Work = Callable[[], Any]

COLIEE = [sys.executable, "-c", "from coliee_hf.cli import main; main()"]


def timed(work: Work) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def race(
    ways: Mapping[str, Work], rounds: int, warm_up: bool = True
) -> tuple[dict[str, list[float]], dict[str, Any]]:
    """Each way's seconds in each round, and its result. The round that warms up is not counted."""
    results = {name: work() for name, work in ways.items() if warm_up}
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(rounds):
        for name, work in ways.items():
            took, results[name] = timed(work)
            seconds[name].append(took)
    return seconds, results


def report(work: str, peer: str, ours: list[float], theirs: list[float], note: str = "") -> None:
    """Print a table row: median seconds, and the median ratio with its range over the rounds."""
    ratios = [b / a for a, b in zip(ours, theirs, strict=True)]
    spread = f" ({min(ratios):,.2f}–{max(ratios):,.2f})" if len(ratios) > 1 else ""
    cells = [work, peer, f"{median(ours):.3g}", f"{median(theirs):.3g}"]
    print("|", " | ".join([*cells, f"{median(ratios):,.2f}×{spread}", note]), "|", flush=True)


def show(work: str, seconds: float, note: str = "") -> None:
    """Print a row for work that has no peer."""
    print(f"| {work} | | {seconds:.3g} | | | {note} |", flush=True)


def require(agrees: bool, what: str) -> None:
    if not agrees:
        raise SystemExit(f"The answers differ, so the times mean nothing: {what}")


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float


def command(*arguments: Any, cache: Path | None = None) -> Cost:
    """Run a command, with an empty cache unless one is given."""
    with tempfile.TemporaryDirectory() as scratch, (Path(scratch) / "log").open("w+") as log:
        environment = os.environ | {"COLIEE_CACHE": str(cache or scratch)}
        started = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, arguments)], env=environment, cwd=scratch, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(log.read()[-2000:])
    seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
