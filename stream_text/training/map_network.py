"""The network behind the confidence map: a cut MobileNetV3-Small under a thin pyramid."""

import warnings
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from stream_text.errors import InputError

BACKBONE = "timm/mobilenetv3_small_100.lamb_in1k"
# The spread of grey levels that the pretrained stem expects.
GREY_MEAN, GREY_SPREAD = 114.0, 58.0


def convolution(inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


class Excitation(nn.Module):
    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.reduce = nn.Conv2d(channels, squeezed, 1)
        self.expand = nn.Conv2d(squeezed, channels, 1)

    def forward(self, planes: Tensor) -> Tensor:
        summary = self.reduce(planes.mean((2, 3), keepdim=True)).relu()
        return planes * functional.hardsigmoid(self.expand(summary))


class Bottleneck(nn.Module):
    """An inverted residual block (Howard et al., "Searching for MobileNetV3", figure 4)."""

    def __init__(self, inputs: int, wide: int, outputs: int, size: int, stride: int, squeezed: int = 0) -> None:
        super().__init__()
        activation = nn.Hardswish if size == 5 else nn.ReLU
        widen = [convolution(inputs, wide), activation(inplace=True)] if wide != inputs else []
        self.layers = nn.Sequential(
            *widen,
            convolution(wide, wide, size, stride, groups=wide),
            activation(inplace=True),
            Excitation(wide, squeezed) if squeezed else nn.Identity(),
            convolution(wide, outputs),
        )
        self.residual = stride == 1 and inputs == outputs

    def forward(self, planes: Tensor) -> Tensor:
        result: Tensor = self.layers(planes)
        return result + planes if self.residual else result


def separable(inputs: int, outputs: int, size: int) -> nn.Sequential:
    return nn.Sequential(
        convolution(inputs, inputs, size, groups=inputs), convolution(inputs, outputs), nn.ReLU(inplace=True)
    )


class MapNetwork(nn.Module):
    """Grey levels in; the logit of a line's core (stride 2) and its log height (stride 4) out."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = nn.ModuleList(
            [
                nn.Sequential(convolution(1, 16, 3, 2), nn.Hardswish(inplace=True), Bottleneck(16, 16, 16, 3, 2, 8)),
                nn.Sequential(Bottleneck(16, 72, 24, 3, 2), Bottleneck(24, 88, 24, 3, 1)),
                nn.Sequential(
                    Bottleneck(24, 96, 40, 5, 2, 24),
                    Bottleneck(40, 240, 40, 5, 1, 64),
                    Bottleneck(40, 240, 40, 5, 1, 64),
                    Bottleneck(40, 120, 48, 5, 1, 32),
                    Bottleneck(48, 144, 48, 5, 1, 40),
                ),
                Bottleneck(48, 288, 96, 5, 2, 72),
            ]
        )
        self.top = separable(96, 64, 5)
        self.lateral = nn.ModuleList([convolution(48, 64), convolution(24, 32), convolution(16, 16)])
        self.blend = nn.ModuleList(
            [
                separable(64, 32, 5),
                nn.Sequential(convolution(32, 32, 3), nn.ReLU(inplace=True), convolution(32, 16)),
                nn.Sequential(nn.ReLU(inplace=True), convolution(16, 16, 3), nn.ReLU(inplace=True)),
            ]
        )
        self.head = nn.Conv2d(16, 5, 1)
        # Start at the priors: few pixels are text, and a line is about 20 pixels high.
        self.head.bias = nn.Parameter(torch.tensor([-3.0, -3.0, -3.0, -3.0, 3.0]))

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        planes, levels = (grey - GREY_MEAN) / GREY_SPREAD, []
        for stage in self.backbone:
            planes = stage(planes)
            levels.append(planes)
        planes = self.top(levels.pop())
        for lateral, blend in zip(self.lateral, self.blend, strict=True):
            planes = blend(lateral(levels.pop()) + functional.interpolate(planes, scale_factor=2.0))
        planes = self.head(planes)
        return functional.pixel_shuffle(planes[:, :4], 2), planes[:, 4:]

    def load_pretrained(self) -> None:
        """Fill the backbone with ImageNet weights, the colour stem summed into one grey channel."""
        try:
            published = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
        except OSError as error:
            raise InputError(BACKBONE, f"cannot be fetched from huggingface.co: {error}") from None
        published["conv_stem.weight"] = published["conv_stem.weight"].sum(1, keepdim=True)
        layers = ["conv_stem", "bn1", "blocks.0.0.conv_dw", "blocks.0.0.bn1", "blocks.0.0.se.conv_reduce"]
        layers += ["blocks.0.0.se.conv_expand", "blocks.0.0.conv_pw", "blocks.0.0.bn2"]
        parts = ["conv_pw", "bn1", "conv_dw", "bn2", "se.conv_reduce", "se.conv_expand", "conv_pwl", "bn3"]
        for block in "1.0", "1.1", "2.0", "2.1", "2.2", "3.0", "3.1", "4.0":
            layers += [name for part in parts if f"{(name := f'blocks.{block}.{part}')}.weight" in published]
        ours = [m for m in self.backbone.modules() if isinstance(m, nn.Conv2d | nn.BatchNorm2d)]
        for module, layer in zip(ours, layers, strict=True):
            module.load_state_dict({key: published[f"{layer}.{key}"] for key in module.state_dict()})

    def export(self, path: Path) -> None:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            torch.onnx.export(
                self.eval(),
                (torch.zeros(1, 1, 64, 64),),
                path,
                input_names=["grey"],
                output_names=["core", "log_height"],
                dynamic_axes={"grey": {2: "height", 3: "width"}},
                dynamo=False,
            )
