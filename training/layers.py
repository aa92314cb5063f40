"""The parts that several networks are built from."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

LARGE, SMALL = "mobilenetv3_large_100.ra_in1k", "mobilenetv3_small_100.lamb_in1k"


def standardised(pixels: Tensor) -> Tensor:
    """Turn (B, H, W, C) uint8 into (B, C, H, W) with about the mean and spread of ImageNet's."""
    return (pixels.float().permute(0, 3, 1, 2) - 114) / 58


def doubled(x: Tensor, factor: float = 2.0) -> Tensor:
    return F.interpolate(x, scale_factor=factor, mode="bilinear")


class Depthwise(nn.Conv2d):
    """Stays in 32 bits on a CPU, where its gradient in bfloat16 takes ten times as long."""

    def forward(self, x: Tensor) -> Tensor:
        if not torch.is_autocast_enabled("cpu"):
            return super().forward(x)
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float()).to(x.dtype)


class Backbone(nn.Module):
    """A MobileNetV3 without its wide last layer. It gives features at strides 2, 4, 8, 16, 32."""

    def __init__(self, name: str, pretrained: bool, planes: int = 3) -> None:
        super().__init__()
        whole = timm.create_model(name, pretrained=pretrained, in_chans=planes)
        self.stages = nn.ModuleList([nn.Sequential(whole.conv_stem, whole.bn1), *whole.blocks[:-1]])
        for layer in self.stages.modules():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1:
                layer.__class__ = Depthwise
        with torch.no_grad():
            shapes, x = [], torch.zeros(1, planes, 64, 64)
            for stage in self.stages.eval():
                shapes.append((x := stage(x)).shape)
        self.stages.train()
        self.taps = list({shape[2]: index for index, shape in enumerate(shapes)}.values())
        self.widths = [shapes[index][1] for index in self.taps]

    def forward(self, x: Tensor) -> list[Tensor]:
        outputs = [x := stage(x) for stage in self.stages]
        return [outputs[index] for index in self.taps]


def normed(before: int, after: int, size: int) -> nn.Module:
    conv = nn.Conv2d(before, after, size, padding=size // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(after), nn.ReLU())


class Residual(nn.Module):
    """One 3x3 convolution beside a skip. Plain convolutions are what a CPU runs fastest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return x + F.relu(self.conv(x))


def down(before: int, after: int, *rest: nn.Module) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride=2, padding=1), nn.ReLU(), *rest)


class Up(nn.Module):
    def __init__(self, before: int, after: int, depth: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(before, after, 1)
        self.mix = nn.Sequential(*(Residual(after) for _ in range(depth)))

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        return self.mix(skip + doubled(self.narrow(x)))


def slope_error(error: Tensor, weight: Tensor) -> Tensor:
    """Return the weighted size of the steps in an error, at three scales: they show as outlines."""
    total = error.new_zeros(())
    for _ in range(3):
        total = (
            total + (error.diff(dim=2).abs() * weight[:, :, 1:].minimum(weight[:, :, :-1])).mean()
        )
        total = total + (error.diff(dim=3).abs() * weight[..., 1:].minimum(weight[..., :-1])).mean()
        error, weight = F.avg_pool2d(error, 3), -F.max_pool2d(-weight, 3)
    return total
