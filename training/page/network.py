"""The page network: a small U-Net with attention at the bottom, so that any two places compare."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from training.layers import Residual, Up, down
from unshade.light.features import CLOSED_PLANES, GRAIN_PLANE, GREEN_PLANE, PLANES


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


class Verdict(nn.Module):
    """Says whether a page is unevenly lit at all, which is what keeps clean pages untouched.

    Besides the U-Net's deepest features it is told the plain facts that set a photo apart from a
    scan or a slide: how much has no grain, how near it comes to black and white, and how sure the
    U-Net is of a shadow. Left to find those for itself, it took printed gradients for shading.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.deep = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, 24))
        self.decide = nn.Sequential(
            nn.Linear(24 + 16, 64), nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1)
        )

    def forward(self, deep: Tensor, planes: Tensor, light: Tensor, shadow: Tensor) -> Tensor:
        def mean_and_peak(maps: Tensor) -> Tensor:
            flat = maps.flatten(2)
            return torch.cat([flat.mean(2), flat.amax(2)], dim=1)

        grain, photo = planes[:, GRAIN_PLANE], planes[:, GREEN_PLANE]
        depth, sure = F.avg_pool2d(-light[:, 1:2], 4), F.avg_pool2d(shadow, 4)
        facts = [
            *(
                (cells < 0.02).float().mean((2, 3)) * 6 - 3
                for cells in (grain, F.max_pool2d(grain, 4))
            ),
            mean_and_peak(F.max_pool2d(photo, 4)) * 2,
            mean_and_peak(F.max_pool2d(-photo, 4)) * 2,
            mean_and_peak(torch.cat([depth * 2, sure / 4, torch.sigmoid(sure) * 2], dim=1)),
            mean_and_peak(torch.sigmoid(sure - 3) * depth * 4),
            mean_and_peak(F.max_pool2d(depth, 2, stride=1) + F.max_pool2d(-depth, 2, stride=1)) * 6,
        ]
        return self.decide(torch.cat([self.deep(mean_and_peak(deep)), *facts], dim=1))[:, 0] * 2


class PageNetwork(nn.Module):
    """Maps `PageView.features` (B, 8, H, W), with H and W multiples of 32, to four outputs.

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
                down(16, 32, Residual(32)),
                down(32, 48, Residual(48)),
                down(48, 64, Residual(64), Residual(64)),
                down(
                    64, 96, Residual(96), Attention(96), Residual(96), Attention(96), Residual(96)
                ),
            ]
        )
        self.ups = nn.ModuleList([Up(96, 64, 2), Up(64, 48, 1), Up(48, 32, 1), Up(32, 16, 1)])
        self.head = nn.Conv2d(16, 7, 1)
        self.verdict = Verdict(96)
        nn.init.zeros_(self.head.weight)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        x = features
        skips = []
        for layer in self.downs:
            x = layer(x)
            skips.append(x)
        for up, skip in zip(self.ups, reversed(skips[:-1]), strict=True):
            x = up(x, skip)
        outputs = self.head(x).float().contiguous()
        rest, grey_gate, shadow, trust, tint_gate = outputs.split([3, 1, 1, 1, 1], dim=1)
        # On bare paper the closing is the light, exactly, so the network need only let it through.
        # On a coloured panel its brightness still shows the shadow's edge, but its tint is print.
        half = F.avg_pool2d(features, 2).contiguous()
        closed = half[:, CLOSED_PLANES]
        grey = closed.mean(dim=1, keepdim=True)
        light = rest / 4 + grey_gate.sigmoid() * grey + tint_gate.sigmoid() * (closed - grey)
        shadow = shadow * 4
        with torch.autocast(features.device.type, enabled=False):
            uneven = self.verdict(skips[-1].float(), half, light.detach(), shadow.detach())
        return light, shadow, torch.sigmoid(trust), uneven
