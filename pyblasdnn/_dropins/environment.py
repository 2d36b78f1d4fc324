"""The variables that switch the patch on or off in a Python that is yet to start."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

STARTUP = os.path.join(os.path.dirname(os.path.dirname(__file__)), "_cli", "startup")
NO_PARTS = ","  # since some systems drop an empty variable

# PYBLASDNN_PARTS as it was before `share_with_workers` set it, and whether it has.
_found_parts: str | None = None
_is_shared = False


def is_switched_off() -> bool:
    """Whether PYBLASDNN=0 forbids the patch."""
    return os.environ.get("PYBLASDNN") == "0"


def _other_folders(environment: "Mapping[str, str]") -> list[str]:
    """Return the folders of PYTHONPATH, less ours."""
    path = environment.get("PYTHONPATH")
    return [folder for folder in path.split(os.pathsep) if folder != STARTUP] if path else []


def patching_variables(environment: "Mapping[str, str]", parts: "Iterable[str]") -> dict[str, str]:
    """Return what to set in an environment, so that Python applies these parts and no others."""
    return {
        "PYTHONPATH": os.pathsep.join([STARTUP, *_other_folders(environment)]),
        "PYBLASDNN_PARTS": ",".join(sorted(parts)) or NO_PARTS,
    }


def without_patch(environment: "Mapping[str, str]") -> dict[str, str]:
    """Return an environment in which Python starts unpatched, even after `enable` or `run`."""
    plain = {name: value for name, value in environment.items() if "PYBLASDNN" not in name}
    plain["PYBLASDNN_PARTS"] = NO_PARTS
    if plain.get("OPENBLAS_THREAD_TIMEOUT") == "18":  # as a patched parent leaves it
        del plain["OPENBLAS_THREAD_TIMEOUT"]
    return plain


def _is_enabled_whole() -> bool:
    """Whether `pyblasdnn enable` gives every part to each Python that this process starts."""
    is_started = getattr(sys.modules.get("_pyblasdnn_startup"), "_is_started", False)
    return is_started and "PYBLASDNN_PARTS" not in os.environ


def share_with_workers(parts: set[str]) -> None:
    """Have the Pythons that this process starts apply these parts too. With none, stop that."""
    global _found_parts, _is_shared
    if parts and not _is_enabled_whole():
        if not _is_shared:
            _found_parts = os.environ.get("PYBLASDNN_PARTS")
            _is_shared = True
        inherited = filter(None, (_found_parts or "").split(","))
        os.environ.update(patching_variables(os.environ, {*parts, *inherited}))
    elif _is_shared:
        if _found_parts is not None:
            os.environ["PYBLASDNN_PARTS"] = _found_parts
        else:
            os.environ.pop("PYBLASDNN_PARTS", None)
            os.environ["PYTHONPATH"] = os.pathsep.join(_other_folders(os.environ))
            if not os.environ["PYTHONPATH"]:
                del os.environ["PYTHONPATH"]
        _is_shared = False
