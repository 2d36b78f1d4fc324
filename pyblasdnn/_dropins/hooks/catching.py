"""The ways in which a row is caught.

Targets are "module:attribute", and we never import their modules.
"""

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
    """Makes a row's hooks in one module, once that is loaded."""

    module: str  # loaded with NumPy, or else compiled
    # It is given the module and a source of the row's interceptor, and may raise
    # UnexpectedModuleError.
    hooks_in: Callable[[ModuleType, Callable[[], Interceptor]], Iterable[Hook]]
    is_public: bool = False  # it then serves on any version
    loops_of: str = ""  # the attribute, if it is the inner loops that are caught


def _attribute(module: ModuleType, path: str) -> Any:
    """Return the compiled callable at a dotted path in a module."""
    found: Any = module
    for name in path.split("."):
        found = getattr(found, name, None)
    if found is None:
        raise versions.UnexpectedModuleError(f"{module.__name__} has no {path}")
    # NumPy's dispatcher, which is caught itself if that is Python.
    behind = getattr(found, "_implementation", found)
    return found if isinstance(behind, FunctionType) else behind


def resolve(target: str) -> Any:
    """Import one of our own objects, given as "family.module:name"."""
    module, _, name = target.partition(":")
    return getattr(import_module(f"pyblasdnn._dropins.{module}"), name)


def _hook_on(target: Any, interceptor: Interceptor) -> Hook:
    if isinstance(target, WrapperDescriptorType):
        return SlotHook(target, interceptor)
    return CallHook(target, interceptor, bound_earlier=versions.bound_methods())


def calls(*targets: str) -> list[Catcher]:
    """Catch compiled functions, ufuncs, methods or subscripts, under whatever name."""

    def catcher(module: str, path: str) -> Catcher:
        return Catcher(
            module, lambda found, interceptor: [_hook_on(_attribute(found, path), interceptor())]
        )

    return [catcher(*target.split(":")) for target in targets]


def each_of(module: str, is_wanted: Callable[[str, Any], bool]) -> list[Catcher]:
    """Catch many callables with one attempt, which is given the callee first."""

    def hooks_in(found: ModuleType, interceptor: Callable[[], Interceptor]) -> list[Hook]:
        wanted = {id(each): each for name, each in vars(found).items() if is_wanted(name, each)}
        return [CallHook(each, interceptor(), True) for each in wanted.values()]

    return [Catcher(module, hooks_in)]


def inner_loops(
    target: str, type_codes: str, server: LoopServer | str, is_public: bool = False
) -> Catcher:
    """Catch those loops of a generalised ufunc whose first input has one of these types."""
    module, path = target.split(":")

    def hooks_in(found: ModuleType, _: object) -> list[Hook]:
        resolved = resolve(server) if isinstance(server, str) else server
        return [LoopHook(_attribute(found, path), type_codes, resolved)]

    return Catcher(module, hooks_in, is_public, path)


def setting(hook: Hook) -> list[Catcher]:
    """Install a hook that catches no call, such as an allocator."""
    return [Catcher("numpy", lambda *_: [hook])]
