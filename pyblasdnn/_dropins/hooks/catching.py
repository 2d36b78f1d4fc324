"""The ways in which a row of the registry is caught. Each makes its hooks when its part is first turned on."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Protocol

import numpy as np

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.c_functions import FunctionHook
from pyblasdnn._dropins.hooks.late_imports import ImportWatch
from pyblasdnn._dropins.hooks.loops import LoopHook, LoopServer
from pyblasdnn._dropins.hooks.ufuncs import UfuncHook
from pyblasdnn._dropins.interceptor import Interceptor


class Hook(Protocol):
    def install(self) -> None: ...
    def remove(self) -> None: ...


# Given the row's name and interceptor, it raises LookupError or AttributeError if NumPy is not as expected.
Catcher = Callable[[str, Interceptor | None], Iterator[Hook]]


def as_function(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
    assert interceptor
    yield FunctionHook(versions.implementation(name), interceptor)


def as_ufunc(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
    assert interceptor
    if hasattr(np, name):  # matvec and vecmat came in 2.2
        hook = UfuncHook(interceptor)
        hook.add(getattr(np, name))
        yield hook


def as_matmul(server: LoopServer) -> Catcher:
    """The loops are public API. They serve and record whatever the whole call's attempt declines."""

    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        assert interceptor
        yield LoopHook(np.matmul, "?bBhHiIlLefdFD", server)
        if versions.is_tested():
            hook = UfuncHook(interceptor, notes_declined=False)
            hook.add(np.matmul)
            yield hook

    return catch


def as_loops(servers: dict[str, LoopServer], *names: str) -> Catcher:
    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        return (LoopHook(versions.implementation(f"linalg.{each}"), "dD", servers[each]) for each in names)

    return catch


def as_numpy_ufuncs(is_wanted: Callable[[str], bool]) -> Catcher:
    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        assert interceptor
        hook = UfuncHook(interceptor)
        for ufunc in versions.elementwise_ufuncs():
            if is_wanted(ufunc.__name__):
                hook.add(ufunc)
        yield hook

    return catch


def as_scipy_ufuncs(names: set[str]) -> Catcher:
    def catch(name: str, interceptor: Interceptor | None) -> Iterator[Hook]:
        assert interceptor
        hook = UfuncHook(interceptor)

        def add_all(module: ModuleType) -> None:
            for ufunc in {vars(module).get(each) for each in names}:
                if isinstance(ufunc, np.ufunc):
                    hook.add(ufunc)

        yield hook
        yield ImportWatch("scipy.special._ufuncs", add_all)

    return catch


def as_setting(hook: Hook) -> Catcher:
    return lambda name, interceptor: iter([hook])
