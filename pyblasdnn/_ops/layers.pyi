from typing import Literal, SupportsIndex

from numpy.typing import ArrayLike, NDArray

def gelu(
    x: ArrayLike, *, approximate: bool | Literal["none", "tanh"] = False, out: NDArray | None = None
) -> NDArray: ...
def softmax(x: ArrayLike, axis: SupportsIndex = -1, *, out: NDArray | None = None) -> NDArray: ...
def layer_norm(
    x: ArrayLike,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    *,
    eps: float = 1e-5,
    out: NDArray | None = None,
) -> NDArray: ...
