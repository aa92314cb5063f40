"""Direction-aware spatial context (Hu et al., CVPR 2018): the module and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from training.layers import normed


class Sweeps(nn.Module):
    """Sweeps right, left, down and up: state = ReLU(weight x previous state + input).

    On non-negative input, with weights in (0, 1], the ReLU never acts. A sweep is then a product
    with a triangular matrix of the weight's powers, which needs no loop.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.decay = nn.Parameter(torch.zeros(4 * width))

    def log_weights(self) -> Tensor:
        # Unlike abs, this has a gradient at 0, where every weight starts.
        return torch.where(self.decay >= 0, -self.decay, self.decay).reshape(4, -1, 1, 1)

    def forward(self, x: Tensor) -> list[Tensor]:
        def powers(log_weight: Tensor, length: int, sign: int) -> Tensor:
            places = torch.arange(length, device=x.device, dtype=torch.float32)
            travelled = (places[None] - places[:, None]) * sign
            return torch.exp(log_weight * travelled.clamp(min=0)) * (travelled >= 0)  # (C, N, N)

        right, left, down, up = self.log_weights().unbind()
        height, width = x.shape[2:]
        x = x.contiguous()
        return [
            x @ powers(right, width, 1),
            x @ powers(left, width, -1),
            powers(down, height, -1) @ x,
            powers(up, height, 1) @ x,
        ]


class DirectionalContext(nn.Module):
    """Two rounds of gated sweeps, after which each pixel has seen the whole image."""

    def __init__(self, before: int, width: int) -> None:
        super().__init__()
        self.narrow = normed(before, width, 1)
        self.attention = nn.Sequential(
            normed(before, 24, 3), normed(24, 24, 3), nn.Conv2d(24, 4, 1), nn.Sigmoid()
        )
        self.sweeps = nn.ModuleList(Sweeps(width) for _ in range(2))
        self.joins = nn.ModuleList(normed(4 * width, width, 1) for _ in range(2))

    def forward(self, features: Tensor) -> Tensor:
        x, gates = self.narrow(features), self.attention(features).split(1, dim=1)
        for sweeps, join in zip(self.sweeps, self.joins, strict=True):
            x = join(
                torch.cat([swept * gate for swept, gate in zip(sweeps(x), gates, strict=True)], 1)
            )
        return x


def weighted_cross_entropy(logits: Tensor, shadow: Tensor, trust: Tensor | float = 1) -> Tensor:
    """Weigh each class by its rarity, plus the share of it that is now got wrong."""
    lit, called = 1 - shadow, logits.detach() > 0
    missed = (shadow * ~called).sum() / shadow.sum().clamp(min=1)
    invented = (lit * called).sum() / lit.sum().clamp(min=1)
    shadow_loss = (lit.mean() + missed) * shadow * F.softplus(-logits)
    lit_loss = (shadow.mean() + invented) * lit * F.softplus(logits)
    return ((shadow_loss + lit_loss) * trust).mean()
