"""8-bit matrix products for x86 CPUs with VNNI, where they run at twice the rate of bfloat16.

Rounding a language model's activations directly fails, because a few channels are far larger than the
rest. Inputs and weights are therefore turned by the same Hadamard rotation, which leaves their product
unchanged and spreads those channels evenly.
"""

from typing import Any

import torch

BLOCK = 64


class _Rounder:
    """Rotates and rounds an input, once for all the layers that read the same one."""

    def __init__(self, dtype: torch.dtype) -> None:
        rotation = torch.ones(1, 1)
        while len(rotation) < BLOCK:
            rotation = torch.kron(rotation, torch.tensor([[1.0, 1.0], [1.0, -1.0]]))
        self.rotation = (rotation / BLOCK**0.5).to(dtype)
        self._input: torch.Tensor | None = None

    def round(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Rotated rows as floats from -127 to 127, and each row's scale."""
        turned = (rows.reshape(-1, BLOCK) @ self.rotation).view(-1, rows.shape[-1]).float()
        scale = torch.maximum(turned.amax(-1, keepdim=True), -turned.amin(-1, keepdim=True))
        scale = scale.clamp_min_(1e-8) / 127
        return turned.div_(scale), scale

    def __call__(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        if rows is not self._input:
            levels, scale = self.round(rows)
            self._input, self._rounded = rows, (levels.add_(128.5).to(torch.uint8), scale.to(rows.dtype))
        return self._rounded


class _Int8Linear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear, rounder: _Rounder) -> None:
        super().__init__()
        weights = torch.empty_like(linear.weight, dtype=torch.int8)
        self.scale = torch.empty(len(weights))
        self.zero = torch.zeros(len(weights), dtype=torch.long)
        # A few rows at a time stay in the CPU's cache, which makes loading several times quicker.
        for at in range(0, len(weights), 64):
            levels, scale = rounder.round(linear.weight.detach()[at : at + 64].to(rounder.rotation.dtype))
            weights[at : at + 64], self.scale[at : at + 64] = levels.round_(), scale[:, 0]
        self.packed = torch.ops.onednn.qlinear_prepack(weights, None)
        self.rounder, self.bias = rounder, linear.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        levels, scale = self.rounder(rows)
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, self.packed, self.scale, self.zero, None, 1.0, 0, rows.dtype, "none", [], ""
        )
        product = product.mul_(scale).view(*rows.shape[:-1], -1)
        return product if self.bias is None else product + self.bias


def quantize(model: Any, dtype: torch.dtype) -> None:
    """Swap the linear layers of the model's body for 8-bit ones, and turn the rest into `dtype`."""
    rounder = _Rounder(dtype)
    for parent in list(model.base_model.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, torch.nn.Linear) and child.in_features % BLOCK == 0:
                setattr(parent, name, _Int8Linear(child, rounder))
    if model.dtype != dtype:
        model.to(dtype)
