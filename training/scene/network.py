"""The scene network: DSC on a MobileNetV3, then a second look at the relit photo."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from training.layers import LARGE, Backbone, Residual, Up, doubled, down, normed, standardised
from training.scene.dsc import DirectionalContext

WIDTH, CONTEXT_WIDTH, FINE_WIDTH = 64, 32, 32


class Prediction(NamedTuple):
    light: Tensor  # (B, 3, H, W): log light, 0 outside shadow
    shadow: Tensor  # (B, 1, H, W): logit
    cast: Tensor  # (B, 1, H/8, W/8): the logit that a shadow is one to lift, not an unlit side
    first_light: Tensor  # (B, 3, H/4, W/4)
    scale_shadows: list[Tensor]  # logits at strides 32, 16, 8 and, fused, 4


class Scale(nn.Module):
    def __init__(self, before: int, directional: bool) -> None:
        super().__init__()
        self.lateral = normed(before, WIDTH, 1)
        self.context = DirectionalContext(WIDTH, CONTEXT_WIDTH) if directional else None
        self.fuse = normed(WIDTH + CONTEXT_WIDTH * directional, WIDTH, 3)
        self.shadow = nn.Conv2d(WIDTH, 1, 1)

    def forward(self, features: Tensor, coarser: Tensor | None) -> Tensor:
        x = self.lateral(features)
        if coarser is not None:
            x = x + doubled(coarser)
        return self.fuse(torch.cat([x, self.context(x)], 1) if self.context else x)


class SecondLook(nn.Module):
    """A U-Net on the photo as first relit, where what is left of a shadow is a plain step."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(8, 16, 2, stride=2), nn.ReLU(), Residual(16))
        self.downs = nn.ModuleList(
            [
                down(16, FINE_WIDTH),
                down(FINE_WIDTH, 48, Residual(48)),
                down(48, 64, Residual(64)),
                down(64, 64, Residual(64), Residual(64)),
            ]
        )
        self.ups = nn.ModuleList([Up(64, 64, 1), Up(64, 48, 1), Up(48, 32, 2), Up(32, 16, 2)])
        self.head = nn.Conv2d(16, 3 + 2 * 4, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, planes: Tensor, fused: Tensor) -> tuple[Tensor, Tensor]:
        skips = [self.stem(planes)]
        x = self.downs[0](skips[0]) + fused
        for layer in self.downs[1:]:
            skips.append(x)
            x = layer(x)
        for layer in self.ups:
            x = layer(x, skips.pop())
        depth, fine = self.head(x).float().split([3, 8], dim=1)
        return depth, F.pixel_shuffle(fine, 2)


class SceneNetwork(nn.Module):
    """Maps (B, H, W, 3) uint8 RGB, with H and W multiples of 32, to a `Prediction`.

    The light is a smooth coloured depth times a sharp grey matte, so lit ground gets exactly none
    and an edge gets no coloured fringe. A mask, as people draw it, also holds the unlit sides of
    things, so a third output says which shade is cast. Without `directional` there are no DSC
    modules.
    """

    def __init__(self, directional: bool = True, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(LARGE, pretrained)
        # The first stages find only edges and colours, and cost a quarter of a step to train.
        self.backbone.stages[:3].requires_grad_(False)
        _, fine, *coarse = self.backbone.widths
        self.scales = nn.ModuleList(Scale(width, directional) for width in reversed(coarse))
        self.narrow, self.lateral = normed(WIDTH, FINE_WIDTH, 1), normed(fine, FINE_WIDTH, 1)
        self.fuse = normed(FINE_WIDTH, FINE_WIDTH, 3)
        self.mask_head, self.light_head = nn.Conv2d(FINE_WIDTH, 1, 1), nn.Conv2d(FINE_WIDTH, 4, 1)
        self.second_look = SecondLook()
        self.cast_head = nn.Sequential(
            normed(2 * WIDTH, 48, 1), normed(48, 32, 3), nn.Conv2d(32, 1, 1)
        )

    def predict(self, photo: Tensor) -> Prediction:
        _, fine, *coarse = self.backbone(standardised(photo))
        x, levels = None, []
        for scale, features in zip(self.scales, reversed(coarse), strict=True):
            levels.append(x := scale(features, x))
        shadows = [
            s.shadow(level).float() * 2 for s, level in zip(self.scales, levels, strict=True)
        ]
        cast = (
            shadows[-1].detach()
            + 2 * self.cast_head(torch.cat([x, doubled(levels[0], 4.0)], 1)).float()
        )
        fused = self.fuse(doubled(self.narrow(x)) + self.lateral(fine))
        shadow = self.mask_head(fused).float() * 2
        depth, matte = self.light_head(fused).float().split([3, 1], dim=1)
        depth = depth / 4 - 0.7
        first_light = depth * (2 * matte).sigmoid()

        log_photo = torch.log(photo.float().permute(0, 3, 1, 2) + 4) - 4.6
        light, logits = (
            doubled(first_light.detach(), 4.0),
            doubled(torch.cat([matte, shadow], 1), 4.0),
        )
        planes = [
            2 * log_photo,
            3 * (log_photo - light),
            2 * light[:, 1:2],
            logits[:, 1:].sigmoid(),
        ]
        planes = torch.cat(planes, 1).contiguous(memory_format=torch.channels_last)
        deeper, sharper = self.second_look(planes, fused)
        final_matte, final_shadow = (logits + sharper).split(1, dim=1)
        light = doubled(doubled(depth) + deeper / 4) * (2 * final_matte).sigmoid()
        return Prediction(light, final_shadow, cast, first_light, [*shadows, shadow])

    def forward(self, photo: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.predict(photo)[:3]
