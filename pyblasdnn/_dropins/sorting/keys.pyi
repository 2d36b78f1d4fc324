from collections.abc import Sequence
from typing import final

from numpy.typing import NDArray

@final
class Keys:
    def __new__(cls, columns: Sequence[NDArray]) -> Keys: ...
    @property
    def length(self) -> int: ...
    @property
    def width(self) -> int: ...
