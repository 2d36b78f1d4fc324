from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyblasdnn._dropins.filters.stencils import Taps, Tiling

ROOM: int
STRIP: int

def vector_bytes() -> int: ...
def keep_unmasked(new: NDArray, old: NDArray, mask: NDArray | None) -> bool: ...
def converts(source: np.dtype, target: np.dtype) -> bool: ...
def combine(
    op: str, source: NDArray, target: NDArray, tiling: Tiling, before: Sequence[int], taps: Taps, offsets: NDArray
) -> None: ...
def recur(
    op: str,
    source: NDArray,
    target: NDArray,
    axis: int,
    recursion: int,
    order: int,
    coefficients: NDArray,
    fill: NDArray,
    edge: int = ...,
    before: int = 0,
    state: NDArray | None = None,
) -> None: ...
def resample(
    op: str,
    source: NDArray,
    target: NDArray,
    axis: int,
    weights: NDArray,
    up: int,
    down: int,
    advance: int,
    offsets: NDArray,
) -> None: ...
def warp(
    op: str,
    source: NDArray,
    target: NDArray,
    order: int,
    edge: int,
    fill: float,
    limits: tuple[int, int] | None,
    mapping: int,
    coordinates: NDArray | None,
    matrix: Sequence[Sequence[float]],
    shift: Sequence[float],
    half: float,
    padding: float,
) -> None: ...
