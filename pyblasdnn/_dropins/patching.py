"""The counted, reversible patch of NumPy."""

import os
from _thread import RLock
from collections.abc import Iterable
from typing import Self

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.parts import PARTS, chosen_parts
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.switch import Switch

_lock = RLock()
_active: set["Patch"] = set()
_parts_on: set[str] = set()
_switches = [Switch(row) for row in ROWS]
os.register_at_fork(
    before=_lock.acquire,
    after_in_parent=_lock.release,
    after_in_child=_lock._at_fork_reinit,  # type: ignore[attr-defined]
)


def _follow_handles() -> None:
    """A part is on while any live handle asks for it."""
    wanted = {part for handle in _active for part in handle._parts}
    for switch in _switches:
        if switch.row.part in wanted - _parts_on:
            switch.turn_on()
        elif switch.row.part in _parts_on - wanted:
            switch.turn_off()
    _parts_on.clear()
    _parts_on.update(wanted)


def parts_on() -> list[str]:
    return [part for part in PARTS if part in _parts_on]


def limitations() -> str:
    """What the patch leaves off in this process, or an empty string."""
    if not versions.is_tested("numpy"):
        return f"NumPy {versions.version_of('numpy')} is untested, so the patch keeps only `@` and leaves the rest off"
    notes = [f"{switch.row.name} is off: {switch.failure}" for switch in _switches if switch.failure]
    if versions.version_of("scipy") and not versions.is_tested("scipy"):
        notes.append(f"SciPy {versions.version_of('scipy')} is untested, so its own functions are left as they are")
    return "; ".join(notes)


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

    `only` and `skip` list parts: "products", "sums", "moves", "elementwise", "linalg", "indexing", "sorting",
    "filters", "fft", "sparse", "distances", "memory" and "pools". All are on by default.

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
