"""The model's operations three ways: on pyblasdnn, in plain NumPy, and in PyTorch."""

from collections.abc import Callable
from importlib import import_module

import numpy as np
from model import EPS, Tensor
from numpy.typing import NDArray
from scipy.special import erf

import pyblasdnn
from pyblasdnn import nn


class Fused:
    tensor = staticmethod(np.asarray)

    def __init__(self, dtype: str) -> None:
        self.dtype = dtype

    def dense(self, weight: NDArray, bias: NDArray, gelu: bool) -> Callable[..., NDArray]:
        return nn.Linear(weight, bias, activation="gelu" if gelu else None, dtype=self.dtype)

    def layer_norm(self, x: NDArray, weight: NDArray, bias: NDArray) -> NDArray:
        return nn.layer_norm(x, weight, bias, eps=EPS, out=x)

    def attention(self, query: NDArray, key: NDArray, value: NDArray, mask: NDArray) -> NDArray:
        scores = pyblasdnn.batched_gemm(query, key, trans_b=True, alpha=query.shape[-1] ** -0.5)
        scores += mask
        # Written in the layout of `query`, so that joining the heads copies nothing.
        return pyblasdnn.batched_gemm(nn.softmax(scores, out=scores), value, out=query)


class Plain:
    tensor = staticmethod(np.asarray)

    def dense(self, weight: NDArray, bias: NDArray, gelu: bool) -> Callable[..., NDArray]:
        def apply(x: NDArray, residual: NDArray | None = None) -> NDArray:
            y = x @ weight.T + bias
            if gelu:
                return 0.5 * y * (1 + erf(y * 0.5**0.5))
            return y if residual is None else y + residual

        return apply

    def layer_norm(self, x: NDArray, weight: NDArray, bias: NDArray) -> NDArray:
        spread = np.sqrt(x.var(-1, keepdims=True) + EPS)
        return (x - x.mean(-1, keepdims=True)) / spread * weight + bias

    def attention(self, query: NDArray, key: NDArray, value: NDArray, mask: NDArray) -> NDArray:
        scores = query @ key.mT * query.shape[-1] ** -0.5 + mask
        powers = np.exp(scores - scores.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True) @ value


class Torch:
    """For the benchmark alone."""

    def __init__(self) -> None:
        self.tensor = import_module("torch").from_numpy
        self.functional = import_module("torch.nn.functional")

    def dense(self, weight: NDArray, bias: NDArray, gelu: bool) -> Callable[..., Tensor]:
        parameters = self.tensor(weight), self.tensor(bias)

        def apply(x: Tensor, residual: Tensor = None) -> Tensor:
            y = self.functional.linear(x, *parameters)
            return self.functional.gelu(y) if gelu else y if residual is None else y.add_(residual)

        return apply

    def layer_norm(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return self.functional.layer_norm(x, weight.shape, weight, bias, EPS)

    def attention(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        return self.functional.scaled_dot_product_attention(query, key, value, mask)
