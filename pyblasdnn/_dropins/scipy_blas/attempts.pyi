from collections.abc import Callable
from types import ModuleType
from typing import final

from numpy.typing import NDArray

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.interceptor import SizeTest

PRODUCT_SIZE: SizeTest

@final
class Routines:
    gemm: Callable[..., NDArray | Declined]
    gemv: Callable[..., NDArray | Declined]
    axpy: Callable[..., NDArray | Declined]
    def __init__(self, prefix: str, dtype: str, originals: ModuleType) -> None: ...
