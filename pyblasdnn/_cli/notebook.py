"""``%load_ext pyblasdnn`` and ``%unload_ext pyblasdnn``."""

from pyblasdnn._dropins.patching import Patch, patch

_handles: dict[object, Patch] = {}


def switch_on(shell: object) -> None:
    if shell not in _handles:
        _handles[shell] = patch()


def switch_off(shell: object) -> None:
    if shell in _handles:
        _handles.pop(shell).undo()
