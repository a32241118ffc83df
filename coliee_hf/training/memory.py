"""Keeping a training on the CPU quick, and within a laptop's memory."""

import ctypes
import platform
from typing import Any

from transformers import TrainerCallback

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _DEFAULT_MMAP_MAX = -1, -4, 65536
_TRIM_EVERY = 10
_MOST_ACTIVATIONS = 35_000_000
"""Tokens × width × layers: 16 pairs of 237 tokens in BERT base."""


class ReuseMemory(TrainerCallback):
    """Has glibc reuse freed tensors. Mapping them afresh takes a fifth of each step."""

    def __init__(self) -> None:
        self.libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        if self.libc:
            self.libc.mallopt(_M_MMAP_MAX, 0)
            self.libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)

    def on_step_end(self, args: Any, state: Any, *_: Any, **__: Any) -> None:
        if self.libc and state.global_step % _TRIM_EVERY == 0:
            self.libc.malloc_trim(0)  # batches of many shapes leave holes in the heap

    def on_train_end(self, *_: Any, **__: Any) -> None:
        if self.libc:
            self.libc.mallopt(_M_MMAP_MAX, _DEFAULT_MMAP_MAX)
            self.libc.malloc_trim(0)


def fit_batch(model: Any, tokens: int) -> None:
    """Recompute the activations of a large batch, and store those of any other. Gradients agree."""
    config = model.config
    size = tokens * getattr(config, "hidden_size", 0) * getattr(config, "num_hidden_layers", 0)
    if getattr(config, "relative_attention", False):  # DeBERTa stores three attention matrices
        size *= 2
    large = size > _MOST_ACTIVATIONS and model.supports_gradient_checkpointing
    if large and not model.is_activation_checkpointing:
        model.activation_checkpointing_enable({"use_reentrant": False})
        model.disable_input_require_grads()  # or every frozen layer would get gradients from now on
    elif not large and model.is_activation_checkpointing:
        model.activation_checkpointing_disable()
