"""Tensors in oneDNN's named layouts."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pyblasdnn._ops.arrays import to_ndarray
from pyblasdnn._ops.blocked.layouts import Layout, parse_layout
from pyblasdnn._ops.pickling import check_format
from pyblasdnn._ops.transpose_fill import transpose

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

_FORMAT = 1


class Memory:
    """A copy of an array in a named oneDNN layout.

    `sum`, `concat` and `split` take a Memory, mixed with ndarrays, and return one in the layout of
    their first blocked input. `numpy.asarray` gives the items back in logical order.

    Parameters
    ----------
    array : array_like
        Numbers, with the axes in logical order, such as (n, c, h, w), whatever the layout.
    layout : str
        A name such as "nchw", "nhwc" or "nChw16c".

    Raises
    ------
    ValueError
        If oneDNN has no such layout, or it has another number of axes.

    Examples
    --------
    >>> x = pyblasdnn.Memory(np.ones((1, 3, 2, 2), np.float32), "nChw8c")
    >>> pyblasdnn.concat([x, x], axis=1)
    Memory(shape=(1, 6, 2, 2), dtype=float32, layout='nChw8c')
    """

    _shape: tuple[int, ...]
    _layout: Layout
    _stored: np.ndarray

    def __init__(self, array: "ArrayLike", layout: str) -> None:
        if not isinstance(layout, str):
            raise TypeError(f"layout must be a str, not {type(layout).__name__}")
        plain, self._layout = to_ndarray(array, "array"), parse_layout(layout)
        if plain.ndim != len(self._layout.order):
            rank = len(self._layout.order)
            raise ValueError(
                f"layout {layout!r} has {rank} axes, but array has shape {plain.shape}"
            )
        if plain.dtype.kind not in "biufc" and plain.dtype.name != "bfloat16":
            raise TypeError(f"array must hold numbers, not {plain.dtype}")
        self._shape = plain.shape
        self._stored = np.zeros(
            self._layout.stored_shape(plain.shape), plain.dtype.newbyteorder("=")
        )
        self._store(plain)

    @property
    def shape(self) -> tuple[int, ...]:
        """The logical shape, without a block's padding."""
        return self._shape

    @property
    def dtype(self) -> np.dtype:
        """The dtype of the items."""
        return self._stored.dtype

    @property
    def layout(self) -> str:
        """The layout's name."""
        return self._layout.name

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("a Memory cannot be viewed as an array without a copy")
        plain = np.empty(self._shape, self.dtype)
        for target, source in self._layout.matching_views(plain, self._stored):
            transpose(source, range(source.ndim), out=target)
        return plain if dtype is None else plain.astype(dtype, copy=False)

    def __repr__(self) -> str:
        return f"Memory(shape={self.shape}, dtype={self.dtype}, layout={self.layout!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _FORMAT, "array": np.asarray(self), "layout": self.layout}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state, _FORMAT, "Memory")
        Memory.__init__(self, state["array"], state["layout"])

    def _store(self, plain: np.ndarray) -> None:
        for source, target in self._layout.matching_views(plain, self._stored):
            transpose(source, range(source.ndim), out=target)
