"""What `sum`, `concat` and `split` know of `Memory`, which is built on them."""

from abc import abstractmethod
from typing import Any


class Blocked:
    """A tensor in a layout of its own, which takes over the calls that it is passed to."""

    @abstractmethod
    def _sum(self, arrays: list[Any], scales: Any, dtype: Any, out: Any, backend: str) -> Any: ...

    @abstractmethod
    def _concat(self, arrays: list[Any], axis: Any, out: Any, backend: str) -> Any: ...

    @abstractmethod
    def _split(self, num_or_sections: Any, axis: Any, out: Any, backend: str) -> Any: ...
