from numpy.typing import NDArray

MOST_FEATURES: int

def measure(a: NDArray, b: NDArray, target: NDArray, metric: int) -> None: ...
