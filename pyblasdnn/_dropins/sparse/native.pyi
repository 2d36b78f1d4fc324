from numpy.typing import NDArray

def share_of_pages_written(
    is_by_columns: bool, rows: int, row_bytes: int, starts: NDArray, indices: NDArray
) -> float: ...
def multiply(
    is_by_columns: bool,
    cols: int,
    starts: NDArray,
    indices: NDArray,
    values: NDArray,
    source: NDArray,
    target: NDArray,
) -> bool: ...
