from collections.abc import Sequence
from typing import SupportsIndex, TypeVar

from numpy.typing import ArrayLike, NDArray

from pyblasdnn._ops.options import _Backend

_Target = TypeVar("_Target")

def transpose(
    x: ArrayLike,
    axes: Sequence[SupportsIndex] | None = None,
    *,
    out: NDArray | None = None,
    backend: _Backend = "auto",
) -> NDArray: ...
def fill(x: _Target, value: object) -> _Target: ...
