from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple

import numpy as np

BACKEND_NAMES: tuple[str, ...]

class Record(NamedTuple):
    op: str
    backend: Literal["blas", "onednn", "native", "numpy", "scipy"]
    kernel: str
    copied_bytes: int
    reason: str
    dtype: np.dtype | None
    seconds: float

def listening(
    callback: Callable[[Record], object], thread: int | None
) -> AbstractContextManager[None]: ...
def trace() -> AbstractContextManager[list[Record]]: ...
def untraced(function: Callable[..., Any], /, *arguments: object) -> Any: ...
def set_tally(new: object) -> None: ...
def current_thread() -> int: ...
