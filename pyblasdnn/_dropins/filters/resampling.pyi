from numpy.typing import NDArray

def resample(
    source: NDArray,
    target: NDArray,
    axis: int,
    weights: NDArray,
    up: int,
    down: int,
    advance: int,
    offsets: NDArray,
) -> None: ...
