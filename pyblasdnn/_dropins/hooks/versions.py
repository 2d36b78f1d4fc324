"""The versions of NumPy and SciPy whose insides we know, and how they differ."""

import sys
from typing import Any

import numpy as np

from pyblasdnn._importing import import_module

TESTED = {"numpy": ((2, 0), (2, 5)), "scipy": ((1, 13), (1, 18))}
NO_VALUE = vars(np)["_NoValue"]
# From 2.3, `dot` gives floating-point warnings, ``out=...`` asks a ufunc for an array, and buffers hold whole rows.
DOT_WARNS = ACCEPTS_ELLIPSIS = CUTS_RUNS_BY_ROWS = np.lib.NumpyVersion(np.__version__) >= "2.3.0"


def version_of(package: str) -> str | None:
    """None until it is loaded."""
    return getattr(sys.modules.get(package), "__version__", None)


def scipy_is_from(major: int, minor: int) -> bool:
    """Once it is loaded."""
    return tuple(map(int, str(version_of("scipy")).split(".")[:2])) >= (major, minor)


def is_tested(package: str) -> bool:
    """A development build may differ from the release that it leads to."""
    version, (oldest, newest) = version_of(package) or "0.0", TESTED[package]
    major, minor, *_ = version.split(".")
    return oldest <= (int(major), int(minor)) <= newest and "dev" not in version


def bound_methods() -> list[Any]:
    """`x.sum()` and its like call methods that NumPy bound as it loaded."""
    return list(vars(import_module("numpy._core._methods")).values())
