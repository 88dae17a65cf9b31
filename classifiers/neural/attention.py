"""Torch's fused attention, with a mask that is never inspected.

The usual mask is first searched for padding, which makes the processor wait for the GPU.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel

_NAME = "always_masked"
_PLAIN_ATTENTION = {"bert", "distilbert", "roberta", "xlm-roberta"}  # No windows or position biases.


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float = 0) -> Tensor:
    """Compute scaled dot-product attention, on tensors of documents by heads by tokens by width.

    `mask` is false for the padding at a document's end.
    """
    return functional.scaled_dot_product_attention(query, key, value, mask[:, None, None], dropout)


def use_in(network: torch.nn.Module) -> None:
    """Switch every encoder inside the network to `attend`, where its architecture allows."""
    for module in network.modules():
        if isinstance(module, PreTrainedModel):
            config = module.config
            if config.model_type in _PLAIN_ATTENTION and not getattr(config, "is_decoder", False):
                module.set_attn_implementation(_NAME)


def _forward(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float = 0, **_: Any
) -> tuple[Tensor, None]:
    return attend(query, key, value, mask, dropout).transpose(1, 2), None


def _mask(*, attention_mask: Tensor, **_: Any) -> Tensor:
    return attention_mask.bool()


AttentionInterface.register(_NAME, _forward)
AttentionMaskInterface.register(_NAME, _mask)
