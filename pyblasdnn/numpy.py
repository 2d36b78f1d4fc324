"""A stand-in for `numpy`: ``import pyblasdnn.numpy as np``.

matmul, dot, tensordot, concatenate, concat, stack, hstack, vstack, column_stack,
ascontiguousarray, sum, mean and average are faster, with NumPy's values, dtypes, memory order,
warnings and exceptions. Every other name and submodule is NumPy's own.

>>> import pyblasdnn.numpy as fast
>>> fast.matmul(fast.eye(2), fast.ones(2))
array([1., 1.])
"""

import sys as _sys
from importlib import import_module as _import_module
from importlib import util as _util
from importlib.machinery import ModuleSpec as _ModuleSpec
from types import ModuleType as _ModuleType
from typing import Any as _Any

import numpy as _numpy

from pyblasdnn._dropins.attempts import moves as _moves
from pyblasdnn._dropins.attempts import products as _products
from pyblasdnn._dropins.attempts import sums as _sums
from pyblasdnn._dropins.wrapper import DropIn as _DropIn

# Copied, not only forwarded, so that looking a name up costs what it does in NumPy.
globals().update({name: value for name, value in vars(_numpy).items() if not name.startswith("_")})
__all__ = list(_numpy.__all__)
__path__: list[str] = []


def _drop_in(name: str, attempts: _ModuleType, parameters: str, required: int = 1) -> _DropIn:
    original, attempt = getattr(_numpy, name), getattr(attempts, name)
    return _DropIn(__name__, name, original, attempt, parameters, required, reduces=attempts is _sums)


matmul = _drop_in("matmul", _products, "a b / out", 2)
dot = _drop_in("dot", _products, "a b out", 2)
tensordot = _drop_in("tensordot", _products, "a b axes", 2)
concatenate = concat = _drop_in("concatenate", _moves, "arrays / axis")
stack = _drop_in("stack", _moves, "arrays axis")
hstack = _drop_in("hstack", _moves, "tup")
vstack = _drop_in("vstack", _moves, "tup")
column_stack = _drop_in("column_stack", _moves, "tup")
ascontiguousarray = _drop_in("ascontiguousarray", _moves, "a dtype")
sum = _drop_in("sum", _sums, "a axis dtype out keepdims")
mean = _drop_in("mean", _sums, "a axis dtype out keepdims")
average = _drop_in("average", _sums, "a axis weights")


def __getattr__(name: str) -> _Any:
    return getattr(_numpy, name)


def __dir__() -> list[str]:
    return dir(_numpy)


class _Submodules:
    """Makes ``import pyblasdnn.numpy.linalg`` give NumPy's own module, not a second copy."""

    def find_spec(self, name: str, *_: object) -> _ModuleSpec | None:
        if name.startswith(__name__ + ".") and _util.find_spec(name.removeprefix("pyblasdnn.")):
            return _ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: _ModuleSpec) -> None:
        return None

    def exec_module(self, module: _ModuleType) -> None:
        _sys.modules[module.__name__] = _import_module(module.__name__.removeprefix("pyblasdnn."))


_sys.meta_path.insert(0, _Submodules())
