from typing import Literal, SupportsComplex, SupportsFloat, TypeAlias

from pyblasdnn._runtime.tracing import BACKEND_NAMES as BACKEND_NAMES

_Backend: TypeAlias = Literal["auto", "blas", "onednn", "native"] | str
_Flag: TypeAlias = bool | Literal[0, 1, 2, "N", "T", "C", "n", "t", "c"]
_Number: TypeAlias = complex | SupportsFloat | SupportsComplex
