"""Loads the OpenMP runtime so that its idle workers sleep soon.

By default libgomp spins for milliseconds, which starves NumPy's and SciPy's own thread pools.
"""

import ctypes
import os
from importlib import import_module

# About 50 microseconds: long enough to bridge back-to-back calls.
SPIN_COUNT = "2000"


def _libgomp_is_loaded() -> bool:
    try:
        ctypes.CDLL("libgomp.so.1", mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def _load_team() -> str:
    name = "pyblasdnn._runtime.team"
    if "GOMP_SPINCOUNT" in os.environ or "OMP_WAIT_POLICY" in os.environ:
        import_module(name)
        return "set by the environment"
    if _libgomp_is_loaded():
        import_module(name).throttle_spinning()
        return "short spin (libgomp was already loaded)"
    # libgomp reads this once, as it loads.
    os.environ["GOMP_SPINCOUNT"] = SPIN_COUNT
    try:
        import_module(name)
    finally:
        del os.environ["GOMP_SPINCOUNT"]
    return "short spin"


WAIT_POLICY = _load_team()
