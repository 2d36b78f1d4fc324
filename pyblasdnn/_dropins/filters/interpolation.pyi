from enum import IntFlag

from numpy.typing import NDArray

from pyblasdnn._dropins.filters.warps import Points, Sampling

class Mapping(IntFlag):
    LISTED = 0
    SHIFT_FIRST = 1
    SHIFT_LAST = 2
    ZOOMED = 3

def warp(source: NDArray, target: NDArray, points: Points, sampling: Sampling) -> None: ...
