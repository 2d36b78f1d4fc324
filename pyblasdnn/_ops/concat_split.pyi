from collections.abc import Iterable, Sequence
from typing import SupportsIndex, TypeAlias, overload

from numpy.typing import ArrayLike, NDArray

from pyblasdnn._ops.blocked.memory import Memory
from pyblasdnn._ops.options import _Backend

_Sizes: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

@overload
def concat(
    arrays: Sequence[NDArray],
    axis: SupportsIndex = 0,
    *,
    out: NDArray | None = None,
    backend: _Backend = "auto",
) -> NDArray: ...
@overload
def concat(
    arrays: Iterable[ArrayLike | Memory],
    axis: SupportsIndex = 0,
    *,
    out: NDArray | Memory | None = None,
    backend: _Backend = "auto",
) -> NDArray | Memory: ...
@overload
def split(
    x: Memory,
    num_or_sections: _Sizes,
    axis: SupportsIndex = 0,
    *,
    out: Sequence[Memory] | None = None,
    backend: _Backend = "auto",
) -> list[Memory]: ...
@overload
def split(
    x: ArrayLike,
    num_or_sections: _Sizes,
    axis: SupportsIndex = 0,
    *,
    out: Sequence[NDArray] | None = None,
    backend: _Backend = "auto",
) -> list[NDArray]: ...
