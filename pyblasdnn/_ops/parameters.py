"""The checks of a layer's parameters."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyblasdnn._ops.arrays import parse_dtype
from pyblasdnn._ops.linear_layer import ACTIVATIONS, as_float32


def storage_name(dtype: DTypeLike | None, allowed: tuple[str, ...]) -> str:
    """Return the name of a layer's `dtype`, which must be one of those allowed."""
    try:
        name = "float32" if dtype is None else parse_dtype(dtype).name
    except TypeError:
        name = None
    if name not in allowed:
        raise ValueError(f"dtype must be None or one of {allowed}, not {dtype!r}")
    return name


def check_activation(activation: Any) -> str | None:
    """Return the name of an activation, or None. Raise ValueError for an unknown one."""
    if not isinstance(activation, str | None) or activation not in ACTIVATIONS:
        raise ValueError(f"activation must be one of {ACTIVATIONS}, not {activation!r}")
    return activation


def per_channel(
    values: ArrayLike | None, name: str, weight_shape: tuple[int, ...]
) -> NDArray[np.float32] | None:
    """Return a float32 copy of a vector that has a value for each output channel."""
    if values is None:
        return None
    vector = as_float32(values, name).copy()
    if vector.shape != weight_shape[:1]:
        raise ValueError(f"{name} has shape {vector.shape}, but weight has {weight_shape}")
    return vector
