"""Fused neural-network layers for inference, on plain ndarrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyblasdnn._ops import linear_layer as _packed
from pyblasdnn._ops import parameters as _parameters
from pyblasdnn._ops.arrays import parse_dtype as _parse_dtype
from pyblasdnn._ops.layers import gelu, layer_norm, softmax
from pyblasdnn._ops.pickling import check_format as _check_format
from pyblasdnn._ops.windows.convolution import Conv
from pyblasdnn._ops.windows.pooling import avg_pool, max_pool

__all__ = ["Conv", "Linear", "avg_pool", "gelu", "layer_norm", "max_pool", "softmax"]

for _each in (Conv, avg_pool, gelu, layer_norm, max_pool, softmax):
    _each.__module__ = __name__

_FORMAT = 1
_STORAGE = ("float32", "bfloat16", "int8")


def _quantized(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return a weight as levels from -127 to 127, and the scale of each output channel."""
    scales = np.abs(weight).max(axis=1, initial=0) / np.float32(127)
    if not np.isfinite(scales).all():
        raise ValueError("weight must be finite for dtype 'int8'")
    levels = weight / np.where(scales == 0, np.float32(1), scales)[:, None]
    return np.rint(levels, out=levels).clip(-127, 127, out=levels).astype(np.int8), scales


class Linear:
    """A dense layer: ``layer(x) = activation(x @ weight.T + bias) + residual``.

    A layer may be shared between threads, and pickles portably.

    Parameters
    ----------
    weight : array_like
        Of shape (out, in). It is copied and packed once.
    bias : array_like, optional
        Of shape (out,).
    activation : {"relu", "gelu", "gelu_tanh", "silu", "tanh", "sigmoid"}, optional
        The function that follows the bias.
    dtype : {"float32", "bfloat16", "int8"}, optional
        The precision of storage and arithmetic. float32 always goes in and comes out.

    Raises
    ------
    ValueError
        If a shape does not fit, or `activation` or `dtype` is unknown.

    Examples
    --------
    >>> layer = nn.Linear([[1, -1], [-1, 1]], [0.5, 0.5], activation="relu")
    >>> layer(np.float32([[3, 1]]))
    array([[2.5, 0. ]], dtype=float32)
    """

    def __init__(
        self,
        weight: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        activation: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        storage = _parameters.storage_name(dtype, _STORAGE)
        values = _packed.as_float32(weight, "weight")
        if storage == "int8" and values.ndim == 2:
            self._pack(*_quantized(values), bias, activation)
        else:
            self._pack(values.astype(_parse_dtype(storage), copy=False), None, bias, activation)

    def _pack(
        self, weight: NDArray, scales: ArrayLike | None, bias: ArrayLike | None, activation: Any
    ) -> None:
        weight = weight.view()  # converting the bias may run code that changes the caller's array
        _parameters.check_activation(activation)
        if weight.ndim != 2:
            raise ValueError(f"weight must have shape (out, in), not {weight.shape}")
        scales = _parameters.per_channel(scales, "scales", weight.shape)
        self._layer = _packed.PackedLayer(
            weight, scales, _parameters.per_channel(bias, "bias", weight.shape), activation
        )

    def __call__(
        self, x: ArrayLike, *, residual: ArrayLike | None = None, out: NDArray | None = None
    ) -> NDArray[np.float32]:
        """Apply the layer.

        Parameters
        ----------
        x : array_like
            Of shape (..., in).
        residual : array_like, optional
            It is added last, and has the result's shape.
        out : ndarray, optional
            A float32 array for the result.

        Returns
        -------
        ndarray
            float32, of shape (..., out).
        """
        return self._layer(x, residual, out)

    def __repr__(self) -> str:
        layer = self._layer
        return (
            f"Linear(in={layer.in_features}, out={layer.out_features}, "
            f"activation={layer.activation!r}, dtype={layer.dtype.name!r})"
        )

    def __sizeof__(self) -> int:
        return super().__sizeof__() + self._layer.nbytes

    def __getstate__(self) -> dict[str, Any]:
        # The packed layout depends on the CPU and on oneDNN's version, so it is never stored.
        layer, weight = self._layer, self._layer.weight()
        return {
            "format": _FORMAT,
            "dtype": layer.dtype.name,
            "weight": weight.view(np.uint16) if layer.dtype.name == "bfloat16" else weight,
            "scales": layer.scales,
            "bias": layer.bias,
            "activation": layer.activation,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _check_format(state, _FORMAT, "Linear")
        storage = _parameters.storage_name(state["dtype"], _STORAGE)
        stored = np.require(
            state["weight"], np.uint16 if storage == "bfloat16" else storage, ["C", "A"]
        )
        scales = np.asarray(state["scales"]) if storage == "int8" else None
        self._pack(stored.view(_parse_dtype(storage)), scales, state["bias"], state["activation"])
