"""python -m benchmarks DATA [NAME ...]: print the speed table, or some of its rows."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import cross_encoder, defaults, interfaces, lexical, llm, scale, training
from coliee_hf.tasks import TASKS

BENCHMARKS: dict[str, Callable[[Path], None]] = {
    "bm25-scoring": lexical.scoring,
    "bm25-from-text": lexical.from_text,
    "cross-encoder": cross_encoder.retrieval,
    "entailment": cross_encoder.entailment,
    "training": training.training,
    "llm": llm.concurrency,
    "start-up": interfaces.start_up,
    "again": interfaces.again,
    "calls": interfaces.calls,
    "tenfold": scale.tenfold,
    "late-task1": scale.late_task1,
    "late-task2": scale.late_task2,
    **{f"late-{t}": partial(scale.late_statute, t) for t in ("task3", "task4", "task3-joint")},
    **{task: partial(defaults.recipe, task) for task in TASKS},
}

if len(sys.argv) < 2 or not BENCHMARKS.keys() >= set(sys.argv[2:]):
    sys.exit(f"{__doc__}\nNames: {', '.join(BENCHMARKS)}")
print("| Work | Peer | Ours (s) | Peer (s) | Ratio (range) | Note |\n|---|---|---|---|---|---|")
for name in sys.argv[2:] or BENCHMARKS:
    BENCHMARKS[name](Path(sys.argv[1]).absolute())
