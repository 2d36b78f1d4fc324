"""`nn.Conv`: its arguments, its plans for each shape of input, and its pickles."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import prod
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyblasdnn._ops.arrays import parse_dtype
from pyblasdnn._ops.linear_layer import as_float32
from pyblasdnn._ops.parameters import check_activation, per_channel, storage_name
from pyblasdnn._ops.pickling import check_format
from pyblasdnn._ops.windows import pieces
from pyblasdnn._ops.windows.filters import Filters
from pyblasdnn._ops.windows.pieces import Plan, Window, per_axis
from pyblasdnn._ops.windows.sliding import Slider, has_bfloat16
from pyblasdnn._runtime.team import get_num_threads

FORMAT = 1
STORAGE = ("float32", "bfloat16")
KEPT_PLANS = 8
ITEM_WORK = 16  # reading or writing an item takes as long as this many multiply-adds


def _windows(sizes: tuple[int, ...], stride: Any, padding: Any, dilation: Any) -> list[Window]:
    """Return the window along each axis of space, from a kernel's sizes and the arguments."""
    strides = per_axis(stride, len(sizes), "stride", 1)
    dilations = per_axis(dilation, len(sizes), "dilation", 1)
    if not isinstance(padding, str):
        totals = [2 * each for each in per_axis(padding, len(sizes), "padding", 0)]
    elif padding == "valid":
        totals = [0] * len(sizes)
    elif padding == "same" and max(strides) == 1:
        totals = [(size - 1) * step for size, step in zip(sizes, dilations, strict=True)]
    else:
        raise ValueError(
            f'padding must be integers, "valid", or "same" with stride 1, not {padding!r}'
        )
    return [
        Window(size, step, spacing, total // 2, total - total // 2)
        for size, step, spacing, total in zip(sizes, strides, dilations, totals, strict=True)
    ]


def _plan(filters: Filters, shape: tuple[int, ...], is_staged: bool, team: int) -> Plan:
    """Check the shape of an input, and cut its result into pieces for a team of this size."""
    channels = filters.shape[1] * filters.groups
    if len(shape) != len(filters.shape) or shape[1] != channels:
        raise ValueError(
            f"x has shape {shape}, but a weight of shape {filters.shape} takes "
            f"(batch, {channels}, *space) with {len(filters.windows)} axes of space"
        )
    result = (shape[0], filters.shape[0], *pieces.result_space(shape, filters.windows))
    work = prod(result) * (prod(filters.shape[1:]) + ITEM_WORK) + ITEM_WORK * prod(shape)
    threads = pieces.threads_for(work, team)
    source = pieces.in_five_axes(shape)
    target = pieces.in_five_axes(result)
    cut = pieces.cut(source, target, filters.windows, filters.slab, is_staged, threads)
    return Plan(result, cut, threads, filters.attach(source, cut))


class Conv:
    """A convolution: ``conv(x) = activation(convolution + bias + shortcut) + residual``.

    It runs on oneDNN. A layer may be shared between threads, and pickles portably.

    Parameters
    ----------
    weight : array_like
        Of shape (out, in // groups, ...), with 1 to 3 axes of space. It is copied and packed once.
    bias : array_like, optional
        Of shape (out,).
    stride, dilation : int or sequence of int, default 1
        One value for all the axes of space, or one for each.
    padding : int, sequence of int, "valid" or "same", default 0
        The zeros on each side. "same" needs a stride of 1.
    groups : int, default 1
        The channels are cut into this many groups, which are convolved apart.
    activation : str, optional
        As for `Linear`.
    dtype : {"float32", "bfloat16"}, optional
        The precision of storage and arithmetic. float32 always goes in and comes out.

    Raises
    ------
    ValueError
        If a shape or an option does not fit.
    NotImplementedError
        If this build has no oneDNN.

    Examples
    --------
    >>> conv = nn.Conv([[[1, -1]]], activation="relu")
    >>> conv([[[3, 1, 4]]])
    array([[[2., 0.]]], dtype=float32)
    """

    def __init__(
        self,
        weight: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        stride: int | Sequence[int] = 1,
        padding: int | Sequence[int] | str = 0,
        dilation: int | Sequence[int] = 1,
        groups: int = 1,
        activation: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self._dtype = parse_dtype(storage_name(dtype, STORAGE))
        values = as_float32(weight, "weight").astype(self._dtype)
        if not 3 <= values.ndim <= 5 or values.size == 0:
            raise ValueError(
                f"weight has shape {values.shape}, but must be (out, in // groups, *kernel), "
                "and not empty"
            )
        if index(groups) < 1 or len(values) % index(groups):
            raise ValueError(
                f"groups is {groups}, which must divide the first axis of weight's shape "
                f"{values.shape}"
            )
        windows = _windows(values.shape[2:], stride, padding, dilation)
        self._bias = per_channel(bias, "bias", values.shape)
        self._options: dict[str, Any] = {
            "stride": tuple(each.stride for each in windows),
            "padding": padding
            if isinstance(padding, str)
            else tuple(each.before for each in windows),
            "dilation": tuple(each.dilation for each in windows),
            "groups": index(groups),
            "activation": check_activation(activation),
        }
        narrows = self._dtype != np.float32 and has_bfloat16()
        # oneDNN's kernels expect every window to hold some of the input.
        pads_by_copying = any(
            each.after >= each.span or (each.after and each.dilation > 1) for each in windows
        )
        self._is_always_staged = pads_by_copying or self._dtype != np.float32
        bare = [each[:4] for each in windows]
        self._slider = Slider(
            "Conv", bare, groups, self._dtype, narrows, pads_by_copying, self._bias, activation
        )
        stored = values if narrows else values.astype(np.float32, copy=False)
        self._filters = Filters(stored, index(groups), windows, self._slider)
        self._plan = lru_cache(KEPT_PLANS)(partial(_plan, self._filters))

    def _plan_for(self, x: NDArray) -> Plan:
        is_staged = (
            self._is_always_staged
            or x.dtype != np.float32
            or x.ndim < 3
            or not pieces.is_channels_last(x)
        )
        return self._plan(x.shape, is_staged, get_num_threads())

    def __call__(
        self,
        x: ArrayLike,
        *,
        shortcut: ArrayLike | None = None,
        residual: ArrayLike | None = None,
        out: NDArray | None = None,
    ) -> NDArray[np.float32]:
        """Apply the convolution.

        Parameters
        ----------
        x : array_like
            Of shape (batch, channels, ...), in any memory order.
        shortcut, residual : array_like, optional
            They are added before and after the activation, and have the result's shape.
        out : ndarray, optional
            A float32 array for the result.

        Returns
        -------
        ndarray
            float32, of shape (batch, out, ...). A new one lies channels-last in memory.
        """
        return self._slider(x, self._plan_for, shortcut, residual, out)

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._options.items())
        return f"Conv(weight={self._filters.shape}, {options}, dtype={self._dtype.name!r})"

    def __sizeof__(self) -> int:
        return super().__sizeof__() + self._filters.nbytes

    def __getstate__(self) -> dict[str, Any]:
        weight = self._filters.plain().astype(self._dtype, copy=False)
        stored = weight.view(np.uint16) if self._dtype.name == "bfloat16" else weight
        return {
            "format": FORMAT,
            "dtype": self._dtype.name,
            "weight": stored,
            "bias": self._bias,
        } | self._options

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state, FORMAT, "Conv")
        storage = storage_name(state["dtype"], STORAGE)
        stored = np.require(
            state["weight"], np.uint16 if storage == "bfloat16" else storage, ["C", "A"]
        )
        options = {
            name: state[name]
            for name in ("stride", "padding", "dilation", "groups", "activation", "dtype")
        }
        Conv.__init__(self, stored.view(parse_dtype(storage)), state["bias"], **options)
