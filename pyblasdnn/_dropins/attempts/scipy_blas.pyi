from collections.abc import Callable
from types import ModuleType
from typing import final

from numpy.typing import NDArray

@final
class Routines:
    gemm: Callable[..., NDArray | str]
    gemv: Callable[..., NDArray | str]
    axpy: Callable[..., NDArray | str]
    def __init__(self, prefix: str, dtype: str, originals: ModuleType) -> None: ...
