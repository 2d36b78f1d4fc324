from collections.abc import Callable

from numpy.typing import NDArray

def multiply(
    op: str,
    is_by_columns: bool,
    cols: int,
    starts: NDArray,
    indices: NDArray,
    values: NDArray,
    source: NDArray,
    target: NDArray,
    are_nans_right: Callable[[], bool],
) -> bool: ...
def share_of_pages_written(
    is_by_columns: bool, rows: int, row_bytes: int, starts: NDArray, indices: NDArray
) -> float: ...
