"""The counted, reversible patch of NumPy."""

from _thread import RLock
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

from pyblasdnn._dropins.environment import is_switched_off, share_with_workers
from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.interceptor import is_main_interpreter
from pyblasdnn._dropins.parts import PARTS, chosen_parts
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.switch import Switch
from pyblasdnn._system.forks import register_at_fork

_lock = RLock()
_active: set["Patch"] = set()
_switches = [Switch(row) for row in ROWS]
register_at_fork(
    before=_lock.acquire,
    after_in_parent=_lock.release,
    after_in_child=lambda: _lock._at_fork_reinit(),  # type: ignore[attr-defined]
)


def _wanted_parts() -> set[str]:
    """Return the parts that any live handle asks for."""
    return {part for handle in tuple(_active) for part in handle._parts}


def _follow_handles() -> None:
    """Turn each row on or off, as the live handles ask."""
    wanted = _wanted_parts()
    for switch in _switches:
        if switch.row.part in wanted and switch.is_on is not True:
            switch.turn_on()
        elif switch.row.part not in wanted and switch.is_on is not False:
            switch.turn_off()
    share_with_workers(
        {part for each in tuple(_active) if each._has_workers for part in each._parts}
    )


@contextmanager
def suspended() -> Iterator[None]:
    """Undo every live handle for a while, in every thread."""
    held = set(_active)
    try:
        with _lock:
            _active.difference_update(held)
            _follow_handles()
        yield
    finally:
        with _lock:
            _active.update(held)
            _follow_handles()


def parts_on() -> list[str]:
    """Return the parts that are on, in their usual order."""
    wanted = _wanted_parts()
    return [part for part in PARTS if part in wanted]


def limitations() -> str:
    """Say what the patch leaves off in this process, or return an empty string."""
    if not is_main_interpreter():
        return "the patch stays off in a sub-interpreter"
    if is_switched_off():
        return "PYBLASDNN=0 keeps the patch off"
    if not versions.is_known("numpy"):
        return versions.left_off("numpy")
    notes = [
        f"{switch.row.name} is off: {switch.failure}" for switch in _switches if switch.failure
    ]
    if versions.version_of("scipy") and not versions.is_known("scipy"):
        notes.append(versions.left_off("scipy"))
    return "; ".join(notes)


class Patch:
    """One hold on some parts of the patch, each of which lasts until every hold on it is undone."""

    def __init__(self, parts: set[str], has_workers: bool) -> None:
        self._parts = parts
        self._has_workers = has_workers

    def undo(self) -> None:
        """Give up this hold. A second call does nothing."""
        with _lock:
            try:
                _active.discard(self)
                _follow_handles()
            except BaseException:
                _follow_handles()  # as after Ctrl-C, which must not leave half a patch
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def patch(
    *, only: Iterable[str] | None = None, skip: Iterable[str] | None = None, workers: bool = False
) -> Patch:
    """Make NumPy and SciPy faster, in every thread and under every name, from now on.

    With ``PYBLASDNN=0`` in the environment, this does nothing.

    Parameters
    ----------
    only : iterable of str, optional
        The parts to turn on, among "products", "sums", "moves", "elementwise", "linalg",
        "indexing", "sorting", "filters", "fft", "sparse", "distances", "random", "small",
        "memory" and "pools". By default, all are.
    skip : iterable of str, optional
        The parts to leave off.
    workers : bool, optional
        Whether Python processes that start meanwhile are patched too, such as those of
        multiprocessing and joblib. This sets ``PYTHONPATH`` and ``PYBLASDNN_PARTS`` until `undo`.

    Returns
    -------
    Patch
        A handle that is a context manager and has ``undo()``. Patches nest.

    Raises
    ------
    ValueError
        If a name is not that of a part.

    Examples
    --------
    >>> with pyblasdnn.patch(), pyblasdnn.trace() as calls:
    ...     c = np.ones((100, 4, 4)) @ np.ones((100, 4, 4))
    >>> calls[0].backend
    'native'
    """
    parts = chosen_parts(only, skip)
    handle = Patch(set() if is_switched_off() else parts, workers)
    try:
        with _lock:
            _active.add(handle)
            _follow_handles()
    except BaseException:
        handle.undo()  # the caller never gets it
        raise
    return handle
