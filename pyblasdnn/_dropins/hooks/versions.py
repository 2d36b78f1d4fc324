"""Where NumPy keeps what we hook, and on which versions we know that."""

from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np

TESTED = ((2, 0), (2, 5))
NO_VALUE = vars(np)["_NoValue"]
# From 2.3, `dot` gives floating-point warnings, ``out=...`` asks a ufunc for an array, and buffers hold whole rows.
DOT_WARNS = ACCEPTS_ELLIPSIS = CUTS_RUNS_BY_ROWS = np.lib.NumpyVersion(np.__version__) >= "2.3.0"
# Names that are Python wrappers, or that NumPy does not export.
_INSIDE = {
    "einsum": "_core._multiarray_umath.c_einsum",
    "clip": "_core._multiarray_umath.clip",
}


def is_tested() -> bool:
    """A development build may differ from the release that it leads to."""
    major, minor, *_ = np.__version__.split(".")
    return TESTED[0] <= (int(major), int(minor)) <= TESTED[1] and "dev" not in np.__version__


def implementation(name: str) -> Any:
    """The C function, method or ufunc behind a public name such as "dot" or "ndarray.copy"."""
    if name.startswith("linalg."):
        return getattr(import_module("numpy.linalg._umath_linalg"), name.removeprefix("linalg."))
    found = reduce(getattr, _INSIDE.get(name, name).split("."), np)
    return getattr(found, "_implementation", found)


def elementwise_ufuncs() -> set[np.ufunc]:
    found = [*vars(np).values(), implementation("clip")]
    return {each for each in found if isinstance(each, np.ufunc) and each.signature is None}


def bound_methods() -> list[Any]:
    """`x.sum()` and its like call methods that NumPy bound as it loaded."""
    return list(vars(import_module("numpy._core._methods")).values())
