"""Attention as two plain matrix products. In bfloat16 on a CPU that beats torch's fused kernel."""

from typing import Any

import torch
from transformers import AttentionInterface
from transformers.masking_utils import AttentionMaskInterface, eager_mask

NAME = "facetscore_grouped"


def grouped(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Query heads that share keys are stacked, which spares copying the keys for each."""
    _, heads, length, width = query.shape
    stacked = (query[0] * options["scaling"]).reshape(key.shape[1], -1, width)
    scores = stacked @ key[0].mT
    weights = scores.view(heads, length, -1).add_(mask[0]).softmax(-1).view(scores.shape)
    return (weights @ value[0]).view(1, heads, length, -1).transpose(1, 2), None


AttentionInterface.register(NAME, grouped)
AttentionMaskInterface.register(NAME, eager_mask)
