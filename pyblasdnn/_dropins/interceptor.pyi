from collections.abc import Callable
from typing import Any, final

SIZE_TESTS: tuple[str, ...]

@final
class Interceptor:
    attempt: Callable[..., Any]
    name: str
    def __init__(self, name: str, attempt: Callable[..., Any], size_test: str, owner: str = "numpy") -> None: ...
