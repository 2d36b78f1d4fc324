from collections.abc import Callable, Iterable
from types import ModuleType, WrapperDescriptorType
from typing import Self, final

from typing_extensions import disjoint_base

from pyblasdnn._dropins.interceptor import Interceptor

def set_verifier(new: Callable[..., object] | None) -> None: ...

@disjoint_base
class FieldHook:
    def install(self) -> None: ...
    def remove(self) -> None: ...

@final
class CallHook(FieldHook):
    def __init__(
        self,
        target: object,
        interceptor: Interceptor,
        passes_callee: bool = False,
        bound_earlier: Iterable[object] = (),
    ) -> None: ...

@final
class SlotHook(FieldHook):
    def __init__(self, method: WrapperDescriptorType, interceptor: Interceptor) -> None: ...

@final
class ModuleWatch:
    def __new__(cls, name: str, on_arrival: Callable[[ModuleType], None]) -> Self: ...
    def install(self) -> None: ...
    def remove(self) -> None: ...
