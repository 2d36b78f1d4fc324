"""The ways in which a row of the registry is caught. Each makes its hooks when its part is first turned on."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Protocol

import numpy as np

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.calls import CallHook, ModuleWatch
from pyblasdnn._dropins.hooks.loops import LoopHook, LoopServer
from pyblasdnn._dropins.interceptor import Interceptor


class Hook(Protocol):
    def install(self) -> None: ...
    def remove(self) -> None: ...


class OnArrival:
    """The hooks in a compiled module, which we never import."""

    def __init__(self, module: str, hooks_in: Callable[[ModuleType], list[Hook]]) -> None:
        self.hooks_in, self.watch = hooks_in, ModuleWatch(module, self._arrive)
        self.hooks: list[Hook] = []

    def _arrive(self, module: ModuleType) -> None:
        self.hooks = self.hooks or self.hooks_in(module)
        for hook in self.hooks:
            hook.install()

    def install(self) -> None:
        self.watch.install()

    def remove(self) -> None:
        for hook in (self.watch, *self.hooks):
            hook.remove()


# Given the row's name and interceptor, it raises LookupError or AttributeError if NumPy is not as expected.
Catcher = Callable[[str, Interceptor | None], Iterator[Hook]]


def as_function(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
    assert interceptor
    yield CallHook(versions.implementation(name), interceptor, bound_earlier=versions.bound_methods())


def as_ufunc(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
    assert interceptor
    if hasattr(np, name):  # matvec and vecmat came in 2.2
        yield CallHook(getattr(np, name), interceptor)


def as_matmul(server: LoopServer) -> Catcher:
    """The loops are public API. They serve and record whatever the whole call's attempt declines."""

    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        assert interceptor
        yield LoopHook(np.matmul, "?bBhHiIlLefdFD", server)
        if versions.is_tested():
            yield CallHook(np.matmul, interceptor)

    return catch


def as_loops(servers: dict[str, LoopServer], *names: str) -> Catcher:
    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        return (LoopHook(versions.implementation(f"linalg.{each}"), "dD", servers[each]) for each in names)

    return catch


def as_numpy_ufuncs(is_wanted: Callable[[str], bool]) -> Catcher:
    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        assert interceptor
        return (CallHook(each, interceptor, True) for each in versions.elementwise_ufuncs() if is_wanted(each.__name__))

    return catch


def as_scipy_ufuncs(names: set[str]) -> Catcher:
    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        assert interceptor

        def hooks_in(module: ModuleType) -> list[Hook]:
            found = {vars(module).get(each) for each in names}
            return [CallHook(each, interceptor, True) for each in found if isinstance(each, np.ufunc)]

        yield OnArrival("scipy.special._ufuncs", hooks_in)

    return catch


def as_setting(hook: Hook) -> Catcher:
    return lambda name, interceptor: iter([hook])
