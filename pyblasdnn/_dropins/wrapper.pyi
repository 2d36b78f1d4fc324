from collections.abc import Callable
from typing import Any, final

from pyblasdnn._dropins.interceptor import Interceptor

@final
class DropIn:
    def __init__(
        self, module: str, name: str, original: Callable[..., Any], interceptor: Interceptor
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def __getattr__(self, name: str, /) -> Any: ...
