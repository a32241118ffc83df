"""Running an exported encoder on ONNX Runtime. It needs neither torch nor transformers."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from coliee_hf.files import read_json

MAX_TOKENS = 512
SETTINGS, WORDS, TOKENIZER = "export.json", "words.npy", "tokenizer.json"

Tokens = tuple[Sequence[int], Sequence[int]]
"""A text's token ids and token types."""


def cores() -> int:
    """As many as torch would use."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(1, int(asked))
    return os.process_cpu_count() or 1


def _onnxruntime() -> Any:
    """Its official builds send telemetry, unless this is set before they load."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Session:
    """One graph of an export. Each text runs alone, so its result never depends on the others."""

    def __init__(self, folder: Path, precision: str) -> None:
        self.folder, self.precision = folder, precision
        self._words = np.load(folder / WORDS, mmap_mode="r")

    @cached_property
    def settings(self) -> dict[str, Any]:
        return read_json(self.folder / SETTINGS)

    @cached_property
    def _sessions(self) -> dict[tuple[int, int], Any]:
        return {}

    def _session(self, threads: int) -> Any:
        """Each process has its own, as a forked child inherits no threads."""
        if (key := (os.getpid(), threads)) not in self._sessions:
            onnxruntime = _onnxruntime()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = threads
            options.enable_mem_pattern, options.log_severity_level = False, 3
            # Texts that share an arena pass buffers between their cores' caches, which costs 5%.
            options.enable_cpu_mem_arena = threads == cores()
            options.add_session_config_entry("session.force_spinning_stop", "1")
            self._sessions[key] = onnxruntime.InferenceSession(
                self.folder / f"{self.precision}.onnx",
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # fused, it takes six times as long
            )
        return self._sessions[key]

    def run(self, texts: Sequence[Tokens]) -> Iterator[np.ndarray]:
        """For each text, its tokens' states, or one row of logits.

        A text on each core is a fifth quicker than a text on all, if there are enough to go round.
        """
        lengths = [len(ids) for ids, _ in texts]
        is_large = self.precision == "int8" or sum(lengths) >= 2 * cores() * max(lengths, default=0)
        session = self._session(1 if is_large else cores())

        def forward(text: Tokens) -> np.ndarray:
            ids, types = np.array(text, np.int64)
            words = self._words[ids][None].astype(np.float32, copy=False)
            return session.run(None, {"ids": ids, "words": words, "types": types})[0][0]

        threads = ThreadPoolExecutor(cores() if is_large else 1)
        try:
            yield from threads.map(forward, texts)
        finally:
            threads.shutdown(cancel_futures=True)
