"""`sum`, `concat` and `split` where an operand is a Memory.
Each is handed the function that does the same for ndarrays.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from pyblasdnn._ops.arrays import checked_targets, to_ndarray
from pyblasdnn._ops.blocked.memory import Memory


def sum_blocked(add: Callable[..., np.ndarray], arrays: list[Any], out: Any, **options: Any) -> Any:
    """Add tensors. With one shape, their stored items are added as they lie, padding and all."""
    lead, arrays = _leader(arrays), _tensors(arrays)
    if all(x.shape == lead.shape for x in arrays):
        total = _around(add([_laid_out(x, lead) for x in arrays], **options), lead, lead.shape)
    else:
        total = Memory(add(_plain(arrays), **options), lead.layout)
    return total if out is None else _deliver([total], [out], widens=True)[0]


def concat_blocked(
    concat: Callable[..., np.ndarray], arrays: list[Any], axis: Any, out: Any, backend: str
) -> Any:
    """Join tensors. If each starts on a whole block, their stored items are joined as they lie."""
    lead, arrays = _leader(arrays), _tensors(arrays)
    axis = normalize_axis_index(axis, len(lead.shape))
    other_axes = {(len(x.shape), x.shape[:axis], x.shape[axis + 1 :]) for x in arrays}
    sizes = [x.shape[axis] for x in arrays] if len(other_axes) == 1 else None
    if sizes and _start_on_blocks(lead, axis, sizes):
        stored = concat(
            [_laid_out(x, lead) for x in arrays], lead._layout.order.index(axis), backend=backend
        )
        joined = _around(stored, lead, _resized(lead.shape, axis, sum(sizes)))
    else:
        joined = Memory(concat(_plain(arrays), axis, backend=backend), lead.layout)
    return joined if out is None else _deliver([joined], [out], widens=False)[0]


def split_blocked(
    split: Callable[..., list[np.ndarray]],
    x: Memory,
    sizes: list[int],
    axis: int,
    out: Any,
    backend: str,
) -> list[Any]:
    """Cut a tensor. If each part starts on a whole block, its stored items are cut as they lie."""
    if _start_on_blocks(x, axis, sizes):
        blocks = [-(-size // x._layout.block_of(axis)) for size in sizes]
        pieces = split(x._stored, blocks, x._layout.order.index(axis), backend=backend)
        parts = [
            _around(piece, x, _resized(x.shape, axis, size))
            for piece, size in zip(pieces, sizes, strict=True)
        ]
    else:
        parts = [
            Memory(piece, x.layout) for piece in split(np.asarray(x), sizes, axis, backend=backend)
        ]
    return parts if out is None else _deliver(parts, list(out), widens=False)


def _around(stored: np.ndarray, like: Memory, shape: Sequence[int]) -> Memory:
    """A Memory in another's layout, around items that are already laid out."""
    memory = Memory.__new__(Memory)
    memory._layout, memory._stored, memory._shape = like._layout, stored, tuple(shape)
    return memory


def _laid_out(value: Any, like: Memory) -> np.ndarray:
    """Return a tensor's items as another's layout stores them."""
    same = isinstance(value, Memory) and value._layout == like._layout
    return (value if same else Memory(value, like.layout))._stored


def _start_on_blocks(x: Memory, axis: int, sizes: list[int]) -> bool:
    return not any(size % x._layout.block_of(axis) for size in sizes[:-1])


def _resized(shape: tuple[int, ...], axis: int, size: int) -> tuple[int, ...]:
    return (*shape[:axis], size, *shape[axis + 1 :])


def _leader(arrays: list[Any]) -> Memory:
    """The first Memory with blocks, or else the first Memory."""
    return min((x for x in arrays if isinstance(x, Memory)), key=lambda x: not x._layout.blocks)


def _tensors(arrays: list[Any]) -> list[Any]:
    return [x if isinstance(x, Memory) else to_ndarray(x, "an item of arrays") for x in arrays]


def _plain(arrays: list[Any]) -> list[np.ndarray]:
    return [np.asarray(x) for x in arrays]


def _deliver(results: list[Memory], outs: list[Any], widens: bool) -> list[Any]:
    """Write each result into a Memory of any layout or an array, once all are known to fit."""
    if len(outs) != len(results):
        raise ValueError(f"out has {len(outs)} arrays for {len(results)} parts")
    values = _plain(results)
    # A Memory is checked through an array of its shape and dtype.
    arrays = [np.empty(x.shape, x.dtype) if isinstance(x, Memory) else x for x in outs]
    for out, target, value in zip(
        outs, checked_targets(arrays, values, widens), values, strict=True
    ):
        if isinstance(out, Memory):
            out._store(value.astype(out.dtype, copy=False))
        else:
            np.copyto(target, value)
    return outs
