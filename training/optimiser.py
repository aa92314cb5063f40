"""Muon for the inner weight matrices, which it trains in fewer steps, and AdamW for the rest."""

from typing import Any

import torch
from torch import Tensor, nn

NARROWEST = 16  # rows or columns; heads, stems and depthwise kernels have fewer
DECAY = 0.03


def _as_matrix(tensor: Tensor) -> Tensor:
    # Channels-last kernels flatten without a copy, so updating the matrix updates the kernel.
    return tensor.permute(0, 2, 3, 1).flatten(1) if tensor.ndim == 4 else tensor


def _is_inner(weight: Tensor) -> bool:
    return weight.ndim in (2, 4) and min(weight.shape[:2]) >= NARROWEST


class Optimiser:
    """Steps a channels-last network. A pretrained backbone gets `backbone_share` of the rate."""

    def __init__(self, network: nn.Module, backbone_share: float) -> None:
        self.views: list[tuple[Tensor, Tensor]] = []
        inner: dict[float, list[Tensor]] = {}
        rest: dict[float, list[Tensor]] = {}
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                view = _as_matrix(weight.detach())
                self.views.append((view, weight))
                share = backbone_share if "backbone." in name else 1
                (inner if _is_inner(weight) else rest).setdefault(share, []).append(view)
        matrices, others = (
            [{"params": views, "share": share} for share, views in groups.items()]
            for groups in (inner, rest)
        )
        self.parts = [
            torch.optim.Muon(matrices, weight_decay=DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, foreach=True),
        ]

    def step(self, rate: float) -> None:
        """Apply the gradients, clipped, and clear them."""
        for view, weight in self.views:
            view.grad = None if weight.grad is None else _as_matrix(weight.grad)
            weight.grad = None
        nn.utils.clip_grad_norm_([view for view, _ in self.views], 1.0)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = rate * group["share"]
            part.step()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self.parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(state)
