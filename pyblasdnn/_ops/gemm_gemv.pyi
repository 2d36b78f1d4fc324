from collections.abc import Sequence
from typing import overload

from numpy.typing import ArrayLike, NDArray

from pyblasdnn._ops.options import _Backend, _Flag, _Number

def gemm(
    a: ArrayLike,
    b: ArrayLike,
    *,
    alpha: _Number = 1,
    beta: _Number = 0,
    trans_a: _Flag = False,
    trans_b: _Flag = False,
    out: NDArray | None = None,
    backend: _Backend = "auto",
) -> NDArray: ...
@overload
def batched_gemm(
    a: list[NDArray] | tuple[NDArray, ...],
    b: list[NDArray] | tuple[NDArray, ...],
    *,
    alpha: _Number = 1,
    beta: _Number = 0,
    trans_a: _Flag = False,
    trans_b: _Flag = False,
    out: Sequence[NDArray] | None = None,
    backend: _Backend = "auto",
) -> list[NDArray]: ...
@overload
def batched_gemm(
    a: ArrayLike,
    b: ArrayLike,
    *,
    alpha: _Number = 1,
    beta: _Number = 0,
    trans_a: _Flag = False,
    trans_b: _Flag = False,
    out: NDArray | None = None,
    backend: _Backend = "auto",
) -> NDArray: ...
def gemv(
    a: ArrayLike,
    x: ArrayLike,
    *,
    alpha: _Number = 1,
    beta: _Number = 0,
    trans: _Flag = False,
    out: NDArray | None = None,
    backend: _Backend = "auto",
) -> NDArray: ...
