from numpy.typing import NDArray

from pyblasdnn._dropins.interceptor import SizeTest

SIZE: SizeTest
MOST_FEATURES: int

def measure(op: str, a: NDArray, b: NDArray, target: NDArray, metric: int) -> None: ...
