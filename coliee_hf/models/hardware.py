"""Precision and shortcuts, chosen from what the hardware has."""

from typing import Any

import torch

from coliee_hf.models.attention import use_attention

_FIRST_TOKEN_MODELS = {"bert", "camembert", "electra", "roberta", "xlm-roberta"}


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it natively. Emulated, it is far slower than float32."""
    if device.type == "cpu":
        flags = torch.cpu.get_capabilities()
        native = flags.get("avx512_bf16") or flags.get("amx_bf16")
    else:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


def streamline(model: Any) -> None:
    """Spare a classifier work that cannot change its logits, and keep those in full precision.

    A BERT-like head reads the first token alone, so the last layer drops the others once they
    have been attended to. Half-precision logits have so few distinct values that they would tie.
    """
    if model.config.model_type in _FIRST_TOKEN_MODELS:
        last = model.base_model.encoder.layer[-1].attention
        last.output.register_forward_pre_hook(_first_token)
        on_cpu = not torch.accelerator.is_available()
        if on_cpu and model.dtype == torch.bfloat16 and not model.config.is_decoder:
            use_attention(model, last.self)
    if isinstance(head := getattr(model, "classifier", None), torch.nn.Module):
        head.float().register_forward_pre_hook(_own_precision)


def _first_token(_: Any, states: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return tuple(state[:, :1] for state in states)


def _own_precision(head: Any, states: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return tuple(state.to(next(head.parameters()).dtype) for state in states)
