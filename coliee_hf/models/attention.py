"""An attention function for `transformers`' encoders in bfloat16 on a CPU.

There the stock functions' passes over the tokens × tokens matrix take longer than a small model's
linear layers. This one makes a single pass, for the exponential.
"""

import math
from typing import Any

import torch
from torch.nn import functional
from transformers import AttentionInterface, AttentionMaskInterface

_NAME = "coliee"
_SAFE = 2.0**100


def use_attention(model: Any, last: torch.nn.Module) -> None:
    """Switch a model to this function. Its `last` attention module then serves one token alone."""
    AttentionInterface.register(_NAME, _attend)
    AttentionMaskInterface.register(_NAME, lambda attention_mask, **_: attention_mask)
    model.set_attn_implementation(_NAME)
    last.first_token_only = True


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Tensors come as batch × heads × tokens × width, and the mask as batch × tokens."""
    shape = query.shape
    if getattr(module, "first_token_only", False):
        query = query[:, :, :1]
    # A column of ones sums the weights within the second product, and padding adds nothing to it.
    values = functional.pad(value, (0, 1), value=1)
    if mask is not None:
        values *= mask[:, None, :, None]
    sums = (query * (scaling * math.log2(math.e)) @ key.mT).exp2_() @ values
    low, high = sums[..., -1].aminmax()
    # Softmax subtracts each row's maximum only to stay in range, and bfloat16's range is wide.
    if low > 1 / _SAFE and high < _SAFE and not dropout:
        mixed = sums[..., :-1] / sums[..., -1:]
    else:
        visible = None if mask is None else mask[:, None, None].bool()
        mixed = functional.scaled_dot_product_attention(
            query, key, value, visible, dropout, scale=scaling
        )
    return mixed.expand(shape).transpose(1, 2), None
