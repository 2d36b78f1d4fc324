from typing import Self, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

ACTIVATIONS: tuple[str | None, ...]

def as_real(value: ArrayLike, name: str) -> NDArray: ...
def as_float32(value: ArrayLike, name: str) -> NDArray[np.float32]: ...

@final
class PackedLayer:
    scales: NDArray[np.float32] | None
    bias: NDArray[np.float32] | None
    activation: str | None
    dtype: np.dtype
    in_features: int
    out_features: int
    nbytes: int
    def __new__(
        cls, weight: NDArray, scales: NDArray | None, bias: NDArray | None, activation: str | None
    ) -> Self: ...
    def weight(self) -> NDArray: ...
    def __call__(
        self, x: ArrayLike, residual: ArrayLike | None, out: NDArray | None
    ) -> NDArray[np.float32]: ...
