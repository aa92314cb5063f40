"""The page network: a small U-Net with attention at the bottom, so that any two places compare."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from unshade.light.features import CLOSED_PLANES, PLANES


class Residual(nn.Module):
    """One 3x3 convolution beside a skip. Plain convolutions are what a CPU trains fastest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return x + F.relu(self.conv(x))


class Attention(nn.Module):
    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.norm(x.flatten(2).transpose(1, 2))  # (B, HW, C)
        split = self.query_key_value(tokens).unflatten(2, (3 * self.heads, -1)).transpose(1, 2)
        mixed = F.scaled_dot_product_attention(*split.chunk(3, dim=1))  # (B, heads, HW, C / heads)
        return x + self.out(mixed.transpose(1, 2).flatten(2)).transpose(1, 2).reshape(x.shape)


def _down(before: int, after: int, *rest: nn.Module) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride=2, padding=1), nn.ReLU(), *rest)


class Up(nn.Module):
    def __init__(self, before: int, after: int, depth: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(before, after, 1)
        self.mix = nn.Sequential(*(Residual(after) for _ in range(depth)))

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        return self.mix(skip + F.interpolate(self.narrow(x), scale_factor=2.0, mode="bilinear"))


class PageNetwork(nn.Module):
    """Maps `page_features` (B, H, W, 8), with H and W multiples of 32, to four outputs.

    - `light` (B, 3, H/2, W/2): log light.
    - `shadow` (B, 1, H/2, W/2): the logit that a pixel is in a cast shadow.
    - `trust` (B, 1, H/2, W/2): 0 to 1, how much of the closed photo's finer detail is light.
    - `uneven` (B,): the logit that the page has any shadow or shading at all.
    """

    def __init__(self) -> None:
        super().__init__()
        self.downs = nn.ModuleList(
            [
                nn.Sequential(nn.Conv2d(PLANES, 16, 2, stride=2), nn.ReLU()),
                _down(16, 32, Residual(32)),
                _down(32, 48, Residual(48)),
                _down(48, 64, Residual(64), Residual(64)),
                _down(
                    64, 96, Residual(96), Attention(96), Residual(96), Attention(96), Residual(96)
                ),
            ]
        )
        self.ups = nn.ModuleList([Up(96, 64, 2), Up(64, 48, 1), Up(48, 32, 1), Up(32, 16, 1)])
        self.head = nn.Conv2d(16, 6, 1)
        self.verdict = nn.Sequential(
            nn.LayerNorm(192), nn.Linear(192, 48), nn.ReLU(), nn.Linear(48, 1)
        )
        nn.init.zeros_(self.head.weight)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        x = planes = features.permute(0, 3, 1, 2)
        skips = []
        for down in self.downs:
            x = down(x)
            skips.append(x)
        summary = torch.cat([x.mean(dim=(2, 3)), x.amax(dim=(2, 3))], dim=1)
        for up, skip in zip(self.ups, reversed(skips[:-1]), strict=True):
            x = up(x, skip)
        rest, gate, shadow, trust = self.head(x).float().contiguous().split([3, 1, 1, 1], dim=1)
        # On bare paper the closing is the light, exactly, so the network need only let it through.
        closed = F.avg_pool2d(planes, 2)[:, CLOSED_PLANES].contiguous()
        light = rest / 4 + torch.sigmoid(gate) * closed
        return light, shadow * 4, torch.sigmoid(trust), self.verdict(summary).float()[:, 0]
