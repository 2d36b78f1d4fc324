from collections.abc import Callable
from typing import Any, final

@final
class DropIn:
    def __init__(
        self,
        module: str,
        name: str,
        original: Callable[..., Any],
        attempt: Callable[..., Any],
        parameters: str,
        required: int,
        reduces: bool = False,
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def __getattr__(self, name: str, /) -> Any: ...
