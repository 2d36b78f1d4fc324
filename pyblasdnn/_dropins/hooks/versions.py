"""The versions of NumPy and SciPy whose insides we know, and how they differ."""

import gc
import sys
import warnings
from functools import cache
from typing import Any

import numpy as np

from pyblasdnn._importing import import_module

TESTED = {"numpy": ((2, 0), (2, 6)), "scipy": ((1, 13), (1, 18))}
_is_trial = False
NO_VALUE = vars(np)["_NoValue"]

_NUMPY = np.lib.NumpyVersion(np.__version__)
UNIQUE_HASHES = _NUMPY >= "2.3.0"  # when only the values are asked for
INVERSE_OF_ROWS_IS_FLAT = _NUMPY >= "2.0.1"  # in `unique` with an axis
NAMES_LOOPS_BY_SHAPE = _NUMPY < "2.1.0"  # as in svd_m and svd_n
DOT_WARNS = _NUMPY >= "2.3.0"  # of floating-point errors
ACCEPTS_ELLIPSIS = _NUMPY >= "2.3.0"  # as `out`, with which a ufunc gives an array
CUTS_RUNS_BY_ROWS = _NUMPY >= "2.3.0"  # the iterator's buffers hold whole rows
DOT_OF_STACKS_IS_DEPRECATED = _NUMPY >= "2.6.0"


class UntestedVersionWarning(RuntimeWarning):
    """The patch leaves something off, because it does not know this NumPy or SciPy."""


class UnexpectedModuleError(Exception):
    """A module lacks something that a hook needs."""


def version_of(package: str) -> str | None:
    """The version of NumPy or SciPy, or None until it is loaded."""
    return getattr(sys.modules.get(package), "__version__", None)


def scipy_is_from(major: int, minor: int) -> bool:
    """Whether the SciPy that is loaded has this version or a later one."""
    return tuple(map(int, str(version_of("scipy")).split(".")[:2])) >= (major, minor)


def is_tested(package: str) -> bool:
    """Whether we know the version that is loaded.

    A development build may differ from its release.
    """
    version, (oldest, newest) = version_of(package) or "0.0", TESTED[package]
    major, minor, *_ = version.split(".")
    return _is_trial or (oldest <= (int(major), int(minor)) <= newest and "dev" not in version)


def assume_tested() -> None:
    """Count the installed versions as tested, in the process in which `check` tries them."""
    global _is_trial
    _is_trial = True


def rows_allowed(package: str) -> frozenset[str] | None:
    """The rows that `pyblasdnn check` has passed on the loaded versions, if it has been run."""
    # Only now, since reading a record needs modules that a program on a tested version never sees.
    return import_module("pyblasdnn._dropins.hooks.qualified").rows_passed(package)


def is_known(package: str) -> bool:
    """Whether the version that is loaded is tested, or has been checked here."""
    return is_tested(package) or rows_allowed(package) is not None


def left_off(package: str) -> str:
    """What an untested version of this package costs, in words."""
    version = version_of(package)
    if package == "numpy":
        return f"NumPy {version} is untested, so the patch keeps only `@` and leaves the rest off"
    return f"SciPy {version} is untested, so its own functions are left as they are"


@cache
def warn_once_of(package: str) -> None:
    """Warn that this package's version is untested."""
    oldest, newest = (f"{major}.{minor}" for major, minor in TESTED[package])
    advice = f"This pyblasdnn knows {oldest} to {newest}; run `pyblasdnn check` to try yours."
    message = f"{left_off(package)}. {advice}"
    try:
        warnings.warn_explicit(message, UntestedVersionWarning, "pyblasdnn", 0)
    except UntestedVersionWarning:
        # A program that makes warnings errors runs without us, and so must run with us.
        print(f"pyblasdnn: {message}", file=sys.stderr)


@cache
def bound_methods() -> list[Any]:
    """Objects among which are the `reduce` methods that NumPy bound as it loaded.

    `x.sum()` and its like call those in `_methods`. From 2.6, `np.sum` and its like each hold their
    own.
    """
    in_module = vars(import_module("numpy._core._methods")).values()
    in_functions = gc.get_referents(
        np.sum, np.prod, np.max, np.amax, np.min, np.amin, np.any, np.all
    )
    return [*in_module, *in_functions]
