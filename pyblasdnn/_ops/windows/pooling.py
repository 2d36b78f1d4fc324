"""`nn.max_pool` and `nn.avg_pool`."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyblasdnn._ops.linear_layer import as_real
from pyblasdnn._ops.windows import pieces
from pyblasdnn._ops.windows.pieces import Plan, Window, per_axis
from pyblasdnn._ops.windows.sliding import Slider
from pyblasdnn._runtime.team import get_num_threads

Sizes = int | Sequence[int]
ITEM_WORK = 8  # reading an item takes as long as this many multiply-adds


@lru_cache(64)
def _plan(shape: tuple[int, ...], windows: tuple[Window, ...], is_staged: bool, team: int) -> Plan:
    result = (*shape[:2], *pieces.result_space(shape, windows))
    reads = prod(shape) + prod(result) * prod(each.size for each in windows)
    threads = pieces.threads_for(ITEM_WORK * reads, team)
    cut = pieces.cut(
        pieces.in_five_axes(shape),
        pieces.in_five_axes(result),
        windows,
        shape[1],
        is_staged,
        threads,
    )
    return Plan(result, cut, threads)


def _pool(
    name: str, x: ArrayLike, size: Sizes, stride: Sizes | None, padding: Sizes, out: NDArray | None
) -> NDArray:
    source = as_real(x, "x")
    rank = source.ndim - 2
    if not 1 <= rank <= 3:
        raise ValueError(
            f"x has shape {source.shape}, but must be (batch, channels, *space) "
            "with 1 to 3 axes of space"
        )
    sizes = per_axis(size, rank, "size", 1)
    pads = per_axis(padding, rank, "padding", 0)
    strides = sizes if stride is None else per_axis(stride, rank, "stride", 1)
    windows = tuple(
        Window(length, step, 1, pad, pad)
        for length, step, pad in zip(sizes, strides, pads, strict=True)
    )
    if any(2 * each.before > each.size for each in windows):
        raise ValueError(f"padding {pads} must be at most half of size {sizes}")

    def plan_for(x: NDArray) -> Plan:
        # A maximum reads its input twice, and so counts as staged.
        is_staged = name == "max_pool" or x.dtype != np.float32 or not pieces.is_channels_last(x)
        return _plan(x.shape, windows, is_staged, get_num_threads())

    slider = Slider(
        name, [each[:4] for each in windows], 1, np.dtype(np.float32), False, False, None, None
    )
    return slider(source, plan_for, None, None, out)


def max_pool(
    x: ArrayLike,
    size: Sizes,
    *,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    out: NDArray | None = None,
) -> NDArray[np.float32]:
    """Take the largest item of each window. A NaN passes through.

    Parameters
    ----------
    x : array_like
        Of shape (batch, channels, ...), with 1 to 3 axes of space.
    size : int or sequence of int
        The window's length along all the axes of space, or along each.
    stride : int or sequence of int, optional
        The step between windows, which is `size` by default.
    padding : int or sequence of int, default 0
        At most half of `size`. Padding is never the largest item.
    out : ndarray, optional
        A float32 array for the result.

    Returns
    -------
    ndarray
        float32. A new one lies channels-last in memory.

    Raises
    ------
    ValueError
        If the windows do not fit `x`.

    Examples
    --------
    >>> nn.max_pool([[[1, 3, 2, 0]]], 2)
    array([[[3., 2.]]], dtype=float32)
    """
    return _pool("max_pool", x, size, stride, padding, out)


def avg_pool(
    x: ArrayLike,
    size: Sizes,
    *,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    out: NDArray | None = None,
) -> NDArray[np.float32]:
    """Take the mean of each window.

    Parameters
    ----------
    x, size, stride, out
        As in `max_pool`.
    padding : int or sequence of int, default 0
        At most half of `size`. Padding counts as zeros.

    Returns
    -------
    ndarray
        float32. A new one lies channels-last in memory.

    Raises
    ------
    ValueError
        If the windows do not fit `x`.

    Examples
    --------
    >>> nn.avg_pool([[[1, 3, 2, 0]]], 2)
    array([[[2., 1.]]], dtype=float32)
    """
    return _pool("avg_pool", x, size, stride, padding, out)
