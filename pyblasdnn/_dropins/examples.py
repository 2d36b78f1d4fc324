"""A row's example calls. The differential test runs them, and so does a proof of bits."""

from collections.abc import Callable
from math import prod
from operator import setitem
from typing import Any

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._importing import import_module


def _values(shape: tuple[int, ...], code: str, seed: int) -> Any:
    """Irregular, with all their bits in use. `np.random` would be one more import for the program to see."""
    phases = np.sqrt(np.arange(prod(shape)) + seed + 2.0) ** 3 * 977
    kind, real = np.dtype(code).kind, np.sin(phases).reshape(shape)
    if kind == "c":
        return (real + 1j * np.cos(3 * phases).reshape(shape)).astype(code)
    return {"b": real > -0.5, "u": 127 * real + 128, "i": 100 * real}.get(kind, 3 * real).astype(code)


class Example:
    """`call` is an expression in `np`, `scipy`, `setitem` and operands a, b and c, of these shapes and one dtype."""

    def __init__(self, call: str, *shapes: tuple[int, ...], dtypes: str = "fd") -> None:
        self.call, self.shapes, self.dtypes = call, shapes, dtypes

    def __repr__(self) -> str:
        return self.call

    def run(self, dtype: str, hold: Callable[[Any], Any] = lambda x: x) -> list[Any]:
        """Its results, and then its operands, which it may have written."""
        operands = [hold(_values(shape, dtype, seed)) for seed, shape in enumerate(self.shapes)]
        names = {"np": import_module("numpy"), "setitem": setitem} | dict(zip("abc", operands, strict=False))
        if "scipy." in self.call:
            names["scipy"] = import_module("scipy")
        result = eval(self.call, names)
        return [*(result if isinstance(result, tuple) else [result]), *operands]
