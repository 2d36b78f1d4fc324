from collections.abc import Callable, Iterable
from types import WrapperDescriptorType
from typing import final

from typing_extensions import disjoint_base

from pyblasdnn._dropins.hooks.shortcut import Shortcut
from pyblasdnn._dropins.interceptor import Interceptor

def count_shortcuts() -> int: ...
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
        handler: Interceptor | Shortcut,
        passes_callee: bool = False,
        bound_earlier: Iterable[object] = (),
        passes_receiver: bool = False,
    ) -> None: ...

@final
class SlotHook(FieldHook):
    def __init__(self, method: WrapperDescriptorType, interceptor: Interceptor) -> None: ...
