"""The ways in which a row is caught.

Targets are "module:attribute", and we never import their modules.
"""

from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType, WrapperDescriptorType
from typing import Any, NamedTuple, Protocol

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.calls import CallHook, SlotHook
from pyblasdnn._dropins.hooks.inner_loops import LoopHook, LoopServer
from pyblasdnn._dropins.hooks.shortcut import Shortcut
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
    is_setting: bool = False  # it then catches no call


def _attribute(module: ModuleType, path: str, is_outermost: bool = False) -> Any:
    """Return the compiled callable at a dotted path in a module.

    Of NumPy's dispatcher, that is the function behind it, unless that is Python or we want the
    outermost.
    """
    found: Any = module
    for name in path.split("."):
        found = getattr(found, name, None)
    if found is None:
        raise versions.UnexpectedModuleError(f"{module.__name__} has no {path}")
    behind = getattr(found, "_implementation", found)
    return found if is_outermost or isinstance(behind, FunctionType) else behind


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


def specialised(target: str, signature: str) -> list[Catcher]:
    """Catch the form of a fused Cython function that its callers choose by this signature."""
    module, path = target.split(":")

    def hooks_in(found: ModuleType, interceptor: Callable[[], Interceptor]) -> list[Hook]:
        forms = _attribute(found, f"{path}.__signatures__")
        if signature not in forms:
            raise versions.UnexpectedModuleError(f"{path} has no form for {signature}")
        return [CallHook(forms[signature], interceptor())]

    return [Catcher(module, hooks_in)]


def each_of(module: str, is_wanted: Callable[[str, Any], bool]) -> list[Catcher]:
    """Catch many callables with one attempt, which is given the callee first."""

    def hooks_in(found: ModuleType, interceptor: Callable[[], Interceptor]) -> list[Hook]:
        wanted = {id(each): each for name, each in vars(found).items() if is_wanted(name, each)}
        return [CallHook(each, interceptor(), True) for each in wanted.values()]

    return [Catcher(module, hooks_in)]


def method_of_each(method: str, *ufuncs: str) -> list[Catcher]:
    """Catch one method of several of NumPy's ufuncs with one attempt, which is given the ufunc."""

    def hooks_in(numpy: ModuleType, interceptor: Callable[[], Interceptor]) -> list[Hook]:
        methods = [_attribute(numpy, f"{name}.{method}") for name in ufuncs]
        return [CallHook(each, interceptor(), passes_receiver=True) for each in methods]

    return [Catcher("numpy", hooks_in)]


def inner_loops(
    target: str, type_codes: str, server: LoopServer | str, is_public: bool = False
) -> Catcher:
    """Catch those loops of a generalised ufunc whose first input has one of these types."""
    module, path = target.split(":")

    def hooks_in(found: ModuleType, _: object) -> list[Hook]:
        resolved = resolve(server) if isinstance(server, str) else server
        return [LoopHook(_attribute(found, path), type_codes, resolved)]

    return Catcher(module, hooks_in, is_public, path)


def shortcut_for(shortcut: Shortcut, *paths: str) -> list[Catcher]:
    """Put one shortcut in front of these functions or methods of NumPy's."""
    return shortcut_on(lambda: shortcut, [], *paths)


def shortcut_on(make: Callable[..., Shortcut], needs: list[str], *paths: str) -> list[Catcher]:
    """As `shortcut_for`, for one that is made from private ufuncs, which NumPy may lack."""

    def hooks_in(numpy: ModuleType, _: object) -> list[Hook]:
        shortcut = make(*(_attribute(numpy, path) for path in needs))
        return [CallHook(_attribute(numpy, path, is_outermost=True), shortcut) for path in paths]

    return [Catcher("numpy", hooks_in)]


def shortcut_for_each(
    module: str, is_wanted: Callable[[str, Any], bool], make: Callable[[Any], Shortcut]
) -> list[Catcher]:
    """Put a shortcut of its own in front of each of many callables."""

    def hooks_in(found: ModuleType, _: object) -> list[Hook]:
        wanted = {id(each): each for name, each in vars(found).items() if is_wanted(name, each)}
        return [CallHook(each, make(each)) for each in wanted.values()]

    return [Catcher(module, hooks_in)]


def setting(hook: Hook) -> list[Catcher]:
    """Install a hook that catches no call, such as an allocator."""
    return [Catcher("numpy", lambda *_: [hook], is_setting=True)]
