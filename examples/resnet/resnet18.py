"""ResNet-18, written once over a set of operations.

Batch normalisation is folded into the convolutions.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyblasdnn import nn

Tensor = Any
EPS = 1e-5


class Fused:
    def conv(
        self, weight: NDArray, bias: NDArray, stride: int, relu: bool
    ) -> Callable[..., Tensor]:
        return nn.Conv(
            weight,
            bias,
            stride=stride,
            padding=weight.shape[-1] // 2,
            activation="relu" if relu else None,
        )

    def tensor(self, images: NDArray) -> Tensor:
        return images

    def max_pool(self, x: Tensor) -> Tensor:
        return nn.max_pool(x, 3, stride=2, padding=1)

    def head(self, weight: NDArray, bias: NDArray) -> Callable[[Tensor], NDArray]:
        layer = nn.Linear(weight, bias)
        return lambda x: layer(x.mean((2, 3)))


class Torch:
    """For the tests and the benchmark: eager, channels-last and in place."""

    def __init__(self) -> None:
        self.torch, self.functional = import_module("torch"), import_module("torch.nn.functional")

    def conv(
        self, weight: NDArray, bias: NDArray, stride: int, relu: bool
    ) -> Callable[..., Tensor]:
        parameters = self.tensor(weight), self.torch.from_numpy(bias), stride, weight.shape[-1] // 2

        def apply(x: Tensor, shortcut: Tensor = None) -> Tensor:
            y = self.functional.conv2d(x, *parameters)
            if shortcut is not None:
                y += shortcut
            return y.relu_() if relu else y

        return apply

    def tensor(self, images: NDArray) -> Tensor:
        return self.torch.from_numpy(images).contiguous(memory_format=self.torch.channels_last)

    def max_pool(self, x: Tensor) -> Tensor:
        return self.functional.max_pool2d(x, 3, 2, 1)

    def head(self, weight: NDArray, bias: NDArray) -> Callable[[Tensor], NDArray]:
        parameters = self.torch.from_numpy(weight), self.torch.from_numpy(bias)
        return lambda x: self.functional.linear(x.mean((2, 3)), *parameters).numpy()


class ResNet18:
    def __init__(self, weights: dict[str, NDArray], operations: Fused | Torch) -> None:
        def conv(name: str, norm: str, stride: int, relu: bool = True) -> Callable[..., Tensor]:
            scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + EPS)
            bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
            return operations.conv(
                weights[f"{name}.weight"] * scale[:, None, None, None], bias, stride, relu
            )

        self.ops, self.stem = operations, conv("conv1", "bn1", 2)
        self.blocks = []
        for block in (f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)):
            shrinks = f"{block}.downsample.0.weight" in weights
            first = conv(f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1)
            bypass = (
                conv(f"{block}.downsample.0", f"{block}.downsample.1", 2, relu=False)
                if shrinks
                else None
            )
            self.blocks.append((first, conv(f"{block}.conv2", f"{block}.bn2", 1), bypass))
        self.head = operations.head(weights["fc.weight"], weights["fc.bias"])

    def __call__(self, images: NDArray) -> NDArray:
        """The logits of (batch, 3, height, width) normalised images."""
        x = self.ops.max_pool(self.stem(self.ops.tensor(images)))
        for first, second, bypass in self.blocks:
            x = second(first(x), shortcut=bypass(x) if bypass else x)
        return self.head(x)
