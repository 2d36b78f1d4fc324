"""The ways in which a row is caught. Targets are "module:attribute", and we never import their modules."""

from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType, WrapperDescriptorType
from typing import Any, NamedTuple, Protocol

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.calls import CallHook, SlotHook
from pyblasdnn._dropins.hooks.inner_loops import LoopHook, LoopServer
from pyblasdnn._dropins.interceptor import Interceptor
from pyblasdnn._importing import import_module


class Hook(Protocol):
    def install(self) -> None: ...
    def remove(self) -> None: ...


class Catcher(NamedTuple):
    module: str  # loaded with NumPy, or else compiled
    # It is given the module and a source of the row's interceptor, and may raise UnexpectedModuleError.
    hooks_in: Callable[[ModuleType, Callable[[], Interceptor]], Iterable[Hook]]
    is_public: bool = False  # it then serves on any version
    loops_of: str = ""  # the attribute, if it is the inner loops that are caught


def _attribute(module: ModuleType, path: str) -> Any:
    found: Any = module
    for name in path.split("."):
        found = getattr(found, name, None)
    if found is None:
        raise versions.UnexpectedModuleError(f"{module.__name__} has no {path}")
    behind = getattr(found, "_implementation", found)  # NumPy's dispatcher, which is caught itself if that is Python
    return found if isinstance(behind, FunctionType) else behind


def resolve(target: str) -> Any:
    module, _, path = target.partition(":")
    return _attribute(import_module(module), path)


def _hook_on(target: Any, interceptor: Interceptor) -> Hook:
    if isinstance(target, WrapperDescriptorType):
        return SlotHook(target, interceptor)
    return CallHook(target, interceptor, bound_earlier=versions.bound_methods())


def calls(*targets: str) -> list[Catcher]:
    """Compiled functions, ufuncs, methods, `__getitem__` or `__setitem__`, under whatever name they are called."""

    def catcher(module: str, path: str) -> Catcher:
        return Catcher(module, lambda found, interceptor: [_hook_on(_attribute(found, path), interceptor())])

    return [catcher(*target.split(":")) for target in targets]


def each_of(module: str, is_wanted: Callable[[str, Any], bool]) -> list[Catcher]:
    """Many callables with one attempt, which is given the callee first."""

    def hooks_in(found: ModuleType, interceptor: Callable[[], Interceptor]) -> list[Hook]:
        wanted = {id(each): each for name, each in vars(found).items() if is_wanted(name, each)}
        return [CallHook(each, interceptor(), True) for each in wanted.values()]

    return [Catcher(module, hooks_in)]


def inner_loops(target: str, type_codes: str, server: LoopServer | str, is_public: bool = False) -> Catcher:
    """Those of a generalised ufunc whose first input has one of these types."""
    module, path = target.split(":")

    def hooks_in(found: ModuleType, _: object) -> list[Hook]:
        return [LoopHook(_attribute(found, path), type_codes, resolve(server) if isinstance(server, str) else server)]

    return Catcher(module, hooks_in, is_public, path)


def setting(hook: Hook) -> list[Catcher]:
    return [Catcher("numpy", lambda *_: [hook])]
