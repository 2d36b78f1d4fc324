"""Marks the copy that a median or a quantile partitions, of which only some ranks are read.

The mark travels with the array, so an exception leaves nothing behind, and no other array can be
mistaken for it.
"""

from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np


class _Mark:
    """The base of a disposable array, which keeps its memory alive."""

    def __init__(self, owner: ndarray) -> None:
        self.owner = owner
        self.__array_interface__ = owner.__array_interface__


def disposable(a: ndarray) -> ndarray:
    """Return a view that `partition` may leave in any order. It holds no NaN and no -0.0."""
    return np.asarray(_Mark(a))


def is_disposable(a: ndarray) -> bool:
    """Whether an array is a view of one that `disposable` has marked."""
    base: object = a.base
    while type(base) is np.ndarray:
        base = base.base  # type: ignore[attr-defined]
    return type(base) is _Mark


class CopiedAsDisposable(ndarray):
    """An operand for NumPy's `median` or `quantile`, which copy it by one of these methods."""

    def copy(self, order: Any = "C") -> Any:
        return disposable(self.view(np.ndarray).copy(order))

    def flatten(self, order: Any = "C") -> Any:
        return disposable(self.view(np.ndarray).flatten(order))
