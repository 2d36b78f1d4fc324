from numpy.typing import NDArray

from pyblasdnn._dropins.filters.enums import Edge, Recursion

KERNEL: tuple[str, str]

def recur(
    source: NDArray,
    target: NDArray,
    axis: int,
    recursion: Recursion,
    order: int,
    coefficients: NDArray,
    fill: NDArray,
    edge: Edge | int = ...,
    before: int = 0,
    state: NDArray | None = None,
) -> None: ...
