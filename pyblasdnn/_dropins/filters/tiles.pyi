from collections.abc import Sequence

from numpy.typing import NDArray

from pyblasdnn._dropins.filters.stencils import Taps, Tiling

def combine(
    source: NDArray,
    target: NDArray,
    tiling: Tiling,
    before: Sequence[int],
    taps: Taps,
    offsets: NDArray,
) -> None: ...
