from collections.abc import Iterable, Sequence
from typing import TypeVar, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyblasdnn._ops.blocked.memory import Memory
from pyblasdnn._ops.options import _Backend, _Number

_Target = TypeVar("_Target")

@overload
def sum(
    arrays: Sequence[NDArray],
    *,
    scales: Iterable[_Number] | None = None,
    dtype: DTypeLike | None = None,
    out: NDArray | None = None,
    backend: _Backend = "auto",
) -> NDArray: ...
@overload
def sum(
    arrays: Iterable[ArrayLike | Memory],
    *,
    scales: Iterable[_Number] | None = None,
    dtype: DTypeLike | None = None,
    out: NDArray | Memory | None = None,
    backend: _Backend = "auto",
) -> NDArray | Memory: ...
def rowwise_add(x: ArrayLike, vector: ArrayLike, *, out: NDArray | None = None) -> NDArray: ...
def axpy(alpha: _Number, x: ArrayLike, y: _Target, *, backend: _Backend = "auto") -> _Target: ...
