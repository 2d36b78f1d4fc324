"""The counted, reversible patch of NumPy."""

import os
from _thread import RLock
from collections.abc import Iterable
from typing import Self

import numpy as np

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.catching import Hook
from pyblasdnn._dropins.parts import PARTS, chosen_parts
from pyblasdnn._dropins.registry import ROWS, Row

_lock = RLock()
_active: set["Patch"] = set()
_parts_on: set[str] = set()
_hooks: dict[str, list[Hook]] = {}
_left_off: dict[str, str] = {}
os.register_at_fork(
    before=_lock.acquire,
    after_in_parent=_lock.release,
    after_in_child=_lock._at_fork_reinit,  # type: ignore[attr-defined]
)


def _install(row: Row) -> None:
    """Hooks are made once. A row that fails stays off, and `limitations` says so."""
    if isinstance(row.caught, str) or not (versions.is_tested() or row.name == "matmul"):
        return
    try:
        if row.name not in _hooks:
            _hooks[row.name] = list(row.caught(row.name, row.interceptor()))
        for hook in _hooks[row.name]:
            hook.install()
    except Exception as error:
        _remove(row)
        _hooks[row.name], _left_off[row.name] = [], repr(error)


def _remove(row: Row) -> None:
    for hook in _hooks.get(row.name, ()):
        hook.remove()


def _follow_handles() -> None:
    """A part is on while any live handle asks for it."""
    wanted = {part for handle in _active for part in handle._parts}
    for row in ROWS:
        if row.part in wanted - _parts_on:
            _install(row)
        elif row.part in _parts_on - wanted:
            _remove(row)
    _parts_on.clear()
    _parts_on.update(wanted)


def parts_on() -> list[str]:
    return [part for part in PARTS if part in _parts_on]


def limitations() -> str:
    """What the patch leaves off on this NumPy, or an empty string."""
    if not versions.is_tested():
        return f"NumPy {np.__version__} is untested, so the patch keeps only `@` and leaves the rest off"
    return "; ".join(f"{name} is off: {reason}" for name, reason in _left_off.items())


class Patch:
    """One hold on some parts of the patch, each of which lasts until every hold on it is undone."""

    def __init__(self, parts: set[str]) -> None:
        self._parts = parts

    def undo(self) -> None:
        """Give up this hold. A second call does nothing."""
        with _lock:
            if self in _active:
                _active.remove(self)
                _follow_handles()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def patch(*, only: Iterable[str] | None = None, skip: Iterable[str] | None = None) -> Patch:
    """Make NumPy faster, in every thread and under every name, from now on.

    `only` and `skip` list parts: "products", "sums", "moves", "elementwise", "linalg",
    "memory" and "pools". All are on by default.

    Returns a handle that is a context manager and has ``undo()``. Patches nest.

    >>> with pyblasdnn.patch(), pyblasdnn.trace() as calls:
    ...     c = np.ones((100, 4, 4)) @ np.ones((100, 4, 4))
    >>> calls[0].backend
    'native'
    """
    handle = Patch(chosen_parts(only, skip))
    with _lock:
        _active.add(handle)
        _follow_handles()
    return handle
