from collections.abc import Callable, Sequence
from typing import Self, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyblasdnn._ops.windows.pieces import Plan

def has_bfloat16() -> bool: ...

@final
class Slider:
    def __new__(
        cls,
        name: str,
        windows: Sequence[Sequence[int]],
        groups: int,
        dtype: np.dtype,
        narrows: bool,
        pads_by_copying: bool,
        bias: NDArray | None,
        activation: str | None,
    ) -> Self: ...
    def layout_for(self, shape: Sequence[int], piece: NDArray) -> tuple[int, int]: ...
    def repack(
        self, shape: Sequence[int], piece: NDArray, source: NDArray, layout: int
    ) -> None: ...
    def __call__(
        self,
        x: ArrayLike,
        plan_for: Callable[[NDArray], Plan],
        shortcut: ArrayLike | None,
        residual: ArrayLike | None,
        out: NDArray | None,
    ) -> NDArray[np.float32]: ...
