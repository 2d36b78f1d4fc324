"""Tensors in oneDNN's named layouts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyblasdnn._layouts import Layout, parse_layout
from pyblasdnn._ops import additions, joins
from pyblasdnn._ops.arrays import checked_targets, to_ndarray
from pyblasdnn._ops.blocked import Blocked
from pyblasdnn._ops.copies import transpose
from pyblasdnn._pickling import check_format

_FORMAT = 1


class Memory(Blocked):
    """A copy of `array` in a named oneDNN layout, such as "nchw", "nhwc" or "nChw16c".

    The array's axes are in logical order, (n, c, h, w), whatever the layout, and `np.asarray`
    gives them back so. `sum`, `concat` and `split` take a Memory, mixed with ndarrays, and
    return one in the layout of their first blocked input.

    >>> x = pyblasdnn.Memory(np.ones((1, 3, 2, 2), np.float32), "nChw8c")
    >>> pyblasdnn.concat([x, x], axis=1)
    Memory(shape=(1, 6, 2, 2), dtype=float32, layout='nChw8c')
    """

    _shape: tuple[int, ...]
    _layout: Layout
    _stored: NDArray

    def __init__(self, array: ArrayLike, layout: str) -> None:
        if not isinstance(layout, str):
            raise TypeError(f"layout must be a str, not {type(layout).__name__}")
        plain, self._layout = to_ndarray(array, "array"), parse_layout(layout)
        if plain.ndim != len(self._layout.order):
            raise ValueError(f"layout {layout!r} has {len(self._layout.order)} axes, but array has shape {plain.shape}")
        if plain.dtype.kind not in "biufc" and plain.dtype.name != "bfloat16":
            raise TypeError(f"array must hold numbers, not {plain.dtype}")
        self._shape = plain.shape
        self._stored = np.zeros(self._layout.stored_shape(plain.shape), plain.dtype.newbyteorder("="))
        self._store(plain)

    @property
    def shape(self) -> tuple[int, ...]:
        """The logical shape, without a block's padding."""
        return self._shape

    @property
    def dtype(self) -> np.dtype:
        return self._stored.dtype

    @property
    def layout(self) -> str:
        return self._layout.name

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray:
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

    def _store(self, plain: NDArray) -> None:
        for source, target in self._layout.matching_views(plain, self._stored):
            transpose(source, range(source.ndim), out=target)

    def _with(self, stored: NDArray, shape: Sequence[int]) -> "Memory":
        """A Memory in this layout, around items that are already laid out."""
        memory = Memory.__new__(Memory)
        memory._layout, memory._stored, memory._shape = self._layout, stored, tuple(shape)
        return memory

    def _laid_out(self, value: Any) -> NDArray:
        same = isinstance(value, Memory) and value._layout == self._layout
        return (value if same else Memory(value, self.layout))._stored

    def _on_blocks(self, axis: int, sizes: list[int]) -> bool:
        """Whether parts of these sizes start on whole blocks."""
        return not any(size % self._layout.block_of(axis) for size in sizes[:-1])

    def _sum(self, arrays: list[Any], scales: Any, dtype: Any, out: Any, backend: str) -> Any:
        lead, arrays = _leader(arrays), _tensors(arrays)
        if all(x.shape == lead.shape for x in arrays):
            stored = [lead._laid_out(x) for x in arrays]
            total = additions.sum(stored, scales=scales, dtype=dtype, backend=backend)
            return _delivered([lead._with(total, lead.shape)], out, widens=True)
        total = additions.sum(_plain(arrays), scales=scales, dtype=dtype, backend=backend)
        return _delivered([Memory(total, lead.layout)], out, widens=True)

    def _concat(self, arrays: list[Any], axis: Any, out: Any, backend: str) -> Any:
        lead, arrays = _leader(arrays), _tensors(arrays)
        axis = normalize_axis_index(axis, len(lead.shape))
        rest = {(len(x.shape), x.shape[:axis], x.shape[axis + 1 :]) for x in arrays}
        if len(rest) == 1 and lead._on_blocks(axis, sizes := [x.shape[axis] for x in arrays]):
            stored = [lead._laid_out(x) for x in arrays]
            joined = joins.concat(stored, lead._layout.order.index(axis), backend=backend)
            return _delivered([lead._with(joined, _resized(lead.shape, axis, sum(sizes)))], out)
        joined = joins.concat(_plain(arrays), axis, backend=backend)
        return _delivered([Memory(joined, lead.layout)], out)

    def _split(self, num_or_sections: Any, axis: Any, out: Any, backend: str) -> Any:
        axis = normalize_axis_index(axis, len(self.shape))
        sizes = joins.part_sizes(num_or_sections, self.shape[axis])
        if self._on_blocks(axis, sizes):
            blocks = [-(-size // self._layout.block_of(axis)) for size in sizes]
            pieces = joins.split(self._stored, blocks, self._layout.order.index(axis), backend=backend)
            shapes = [_resized(self.shape, axis, size) for size in sizes]
            parts = [self._with(*part) for part in zip(pieces, shapes, strict=True)]
        else:
            pieces = joins.split(np.asarray(self), sizes, axis, backend=backend)
            parts = [Memory(piece, self.layout) for piece in pieces]
        return parts if out is None else _deliver_all(parts, list(out), widens=False)


def _resized(shape: tuple[int, ...], axis: int, size: int) -> tuple[int, ...]:
    return (*shape[:axis], size, *shape[axis + 1 :])


def _leader(arrays: list[Any]) -> Memory:
    """The first Memory with blocks, or else the first Memory."""
    return min((x for x in arrays if isinstance(x, Memory)), key=lambda x: not x._layout.blocks)


def _tensors(arrays: list[Any]) -> list[Any]:
    return [x if isinstance(x, Memory) else to_ndarray(x, "an item of arrays") for x in arrays]


def _plain(arrays: list[Any]) -> list[NDArray]:
    return [np.asarray(x) for x in arrays]


def _delivered(result: list[Memory], out: Any, widens: bool = False) -> Any:
    return result[0] if out is None else _deliver_all(result, [out], widens)[0]


def _deliver_all(results: list[Memory], outs: list[Any], widens: bool) -> list[Any]:
    """Write each result into a Memory of any layout or an array, once all are known to fit."""
    if len(outs) != len(results):
        raise ValueError(f"out has {len(outs)} arrays for {len(results)} parts")
    values = _plain(results)
    # A Memory is checked through an array of its shape and dtype.
    arrays = [np.empty(x.shape, x.dtype) if isinstance(x, Memory) else x for x in outs]
    for out, target, value in zip(outs, checked_targets(arrays, values, widens), values, strict=True):
        if isinstance(out, Memory):
            out._store(value.astype(out.dtype, copy=False))
        else:
            np.copyto(target, value)
    return outs
