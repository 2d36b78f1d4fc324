"""all-MiniLM-L6-v2, a six-layer BERT, written once over a set of operations."""

from collections.abc import Callable
from typing import Any, Protocol

from numpy.typing import NDArray

LAYERS, HEADS, EPS = 6, 12, 1e-12
Tensor = Any


class Operations(Protocol):
    def tensor(self, array: NDArray) -> Tensor: ...
    def dense(self, weight: NDArray, bias: NDArray, gelu: bool) -> Callable[..., Tensor]: ...
    def layer_norm(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor: ...
    def attention(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor: ...


class MiniLM:
    def __init__(self, weights: dict[str, NDArray], operations: Operations) -> None:
        self.ops = operations
        self.tables = {
            name: operations.tensor(array)
            for name, array in weights.items()
            if name.startswith("embeddings") or "LayerNorm" in name
        }
        self.dense = {
            stem: operations.dense(array, weights[f"{stem}.bias"], "intermediate" in name)
            for name, array in weights.items()
            if name.startswith("encoder") and array.ndim == 2
            for stem in [name.removesuffix(".weight")]
        }

    def normalised(self, x: Tensor, stem: str) -> Tensor:
        weight, bias = (self.tables[f"{stem}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.ops.layer_norm(x, weight, bias)

    def __call__(self, tokens: NDArray, mask: NDArray) -> Tensor:
        """The last hidden states. `mask` is added to the attention scores."""
        words, positions, kinds = (
            self.tables[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        x = words[self.ops.tensor(tokens)] + (positions[: tokens.shape[1]] + kinds[0])
        x, mask = self.normalised(x, "embeddings"), self.ops.tensor(mask)
        for stem in (f"encoder.layer.{index}" for index in range(LAYERS)):
            query, key, value = (
                self.dense[f"{stem}.attention.self.{name}"](x)
                .reshape(*tokens.shape, HEADS, -1)
                .swapaxes(1, 2)
                for name in ("query", "key", "value")
            )
            mixed = self.ops.attention(query, key, value, mask).swapaxes(1, 2).reshape(x.shape)
            x = self.dense[f"{stem}.attention.output.dense"](mixed, residual=x)
            x = self.normalised(x, f"{stem}.attention.output")
            wide = self.dense[f"{stem}.intermediate.dense"](x)
            x = self.dense[f"{stem}.output.dense"](wide, residual=x)
            x = self.normalised(x, f"{stem}.output")
        return x
