"""A row's example calls. The differential test runs them, and so does a proof of bits."""

from collections.abc import Callable
from math import prod
from operator import setitem
from typing import Any

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.type_codes import INT32, INT64, UINT32, UINT64
from pyblasdnn._importing import import_module

_BY_SIZE = str.maketrans("iIlL", INT32 + UINT32 + INT64 + UINT64)


def _values(shape: tuple[int, ...], code: str, seed: int) -> Any:
    """Return an array of irregular values, with all their bits in use.

    `np.random` would be one more import for the program to see.
    """
    phases = np.sqrt(np.arange(prod(shape)) + seed + 2.0) ** 3 * 977
    real = np.sin(phases).reshape(shape)
    kind = np.dtype(code).kind
    if kind == "c":
        imaginary = np.cos(3 * phases).reshape(shape)
        return (real + 1j * imaginary).astype(code)
    by_kind = {"b": real > -0.5, "u": 127 * real + 128, "i": 100 * real, "f": 3 * real}
    return by_kind[kind].astype(code)


class Example:
    """A call that reaches a row.

    `call` is an expression in `np`, `scipy`, `setitem` and the operands a, b and c. Those have the
    given shapes, and each of the dtypes in turn, of which "i" is int32 and "l" is int64.
    """

    def __init__(self, call: str, *shapes: tuple[int, ...], dtypes: str = "fd") -> None:
        self.call = call
        self.shapes = shapes
        self.dtypes = dtypes.translate(_BY_SIZE)

    def __repr__(self) -> str:
        return self.call

    def run(self, dtype: str, hold: Callable[[Any], Any] = lambda x: x) -> list[Any]:
        """Make the call on operands that `hold` has laid out.

        Returns its results, and then its operands, which it may have written.
        """
        operands = [hold(_values(shape, dtype, seed)) for seed, shape in enumerate(self.shapes)]
        names = {"np": import_module("numpy"), "setitem": setitem} | dict(
            zip("abc", operands, strict=False)
        )
        if "scipy." in self.call:
            names["scipy"] = import_module("scipy")
        result = eval(self.call, names)
        return [*(result if isinstance(result, tuple) else [result]), *operands]
