from collections.abc import Callable
from typing import Any, final

import numpy as np
from typing_extensions import disjoint_base

from pyblasdnn._engine.tuning import Tuned

@disjoint_base
class SizeTest:
    @property
    def thresholds(self) -> list[Tuned]: ...

@final
class Items(SizeTest):
    def __init__(
        self, *, argument: int, at_least: Tuned, where: Callable[..., object] | None = None
    ) -> None: ...

@final
class Taken: ...

@final
class Unpatched:
    def __enter__(self) -> None: ...
    def __exit__(self, _type: object, _error: object, _traceback: object) -> None: ...

ANY_SIZE: SizeTest

def bypassing(function: Callable[..., Any], /, *arguments: object, **keywords: object) -> Any: ...
def unpatched() -> Unpatched: ...
def unverified(function: Callable[..., Any], /, *arguments: object, **keywords: object) -> Any: ...
def is_proving() -> bool: ...
def is_main_interpreter() -> bool: ...
def taken(
    result: object,
    kernel: str,
    reason: str,
    dtype: np.dtype,
    op: str | None = None,
    backend: str = "native",
) -> Any: ...

@final
class Interceptor:
    attempt: Callable[..., Any]
    @property
    def name(self) -> str: ...
    @property
    def examples_taken(self) -> int: ...
    def __init__(
        self,
        name: str,
        attempt: Callable[..., Any],
        size_test: SizeTest,
        owner: str,
        traces_declined: str = "large",
        proof: Callable[[Interceptor], bool] | None = None,
    ) -> None: ...
