"""The counted, reversible patch of np.matmul."""

import os
import threading
from typing import Self

from pyblasdnn._dropins.hooks.matmul_loop import set_installed

_lock = threading.RLock()
_active: set["Patch"] = set()
os.register_at_fork(
    before=_lock.acquire,
    after_in_parent=_lock.release,
    after_in_child=_lock._at_fork_reinit,  # type: ignore[attr-defined]
)


class Patch:
    """One hold on the patch, which lasts until every hold is undone."""

    def undo(self) -> None:
        """Give up this hold. A second call does nothing."""
        with _lock:
            if self in _active:
                _active.remove(self)
                if not _active:
                    set_installed(False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def patch() -> Patch:
    """Run ``a @ b`` and `numpy.matmul` on pyblasdnn's kernels, in every thread, from now on.

    Returns a handle that is a context manager and has ``undo()``. Patches nest.

    >>> with pyblasdnn.patch(), pyblasdnn.trace() as calls:
    ...     c = np.ones((100, 4, 4)) @ np.ones((100, 4, 4))
    >>> calls[0].backend
    'native'
    """
    handle = Patch()
    with _lock:
        if not _active:
            set_installed(True)
        _active.add(handle)
    return handle
