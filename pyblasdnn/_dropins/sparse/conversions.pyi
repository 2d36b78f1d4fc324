from numpy.typing import NDArray

def compress(
    rows: NDArray,
    columns: NDArray,
    values: NDArray,
    starts: NDArray,
    new_columns: NDArray,
    new_values: NDArray,
    threads: int,
) -> bool: ...
