"""python -m benchmarks DATA [NAME ...]: print the speed table, or some of its rows."""

import sys
from pathlib import Path

from benchmarks import interfaces, lexical, neural, scale

BENCHMARKS = {
    "bm25-scoring": lexical.scoring,
    "bm25-from-text": lexical.from_text,
    "cross-encoder": neural.scoring,
    "training": neural.training,
    "start-up": interfaces.start_up,
    "again": interfaces.again,
    "calls": interfaces.calls,
    "tenfold": scale.tenfold,
}

if len(sys.argv) < 2 or not BENCHMARKS.keys() >= set(sys.argv[2:]):
    sys.exit(f"{__doc__}\nNames: {', '.join(BENCHMARKS)}")
print("| Work | Peer | Ours (s) | Peer (s) | Ratio (range) | Note |\n|---|---|---|---|---|---|")
for name in sys.argv[2:] or BENCHMARKS:
    BENCHMARKS[name](Path(sys.argv[1]).absolute())
