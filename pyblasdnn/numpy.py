"""A stand-in for `numpy`: ``import pyblasdnn.numpy as np``.

Products, sums, joins and copies are faster, with NumPy's values, dtypes, memory order,
warnings and exceptions. Every other name and submodule is NumPy's own.

>>> import pyblasdnn.numpy as fast
>>> fast.matmul(fast.eye(2), fast.ones(2))
array([1., 1.])
"""

import sys as _sys
from collections.abc import Sequence as _Sequence
from importlib import import_module as _import_module
from importlib import util as _util
from importlib.machinery import ModuleSpec as _ModuleSpec
from types import ModuleType as _ModuleType
from typing import Any as _Any

import numpy as _numpy

from pyblasdnn._dropins import namespace as _namespace

# Copied, not only forwarded, so that looking a name up costs what it does in NumPy.
globals().update({name: value for name, value in vars(_numpy).items() if not name.startswith("_")})
__all__ = list(_numpy.__all__)
__path__: list[str] = []
globals().update({name: _namespace.drop_in(name) for name in _namespace.NAMES})
concat = _namespace.drop_in("concatenate")


def __getattr__(name: str) -> _Any:
    return getattr(_numpy, name)


def __dir__() -> list[str]:
    return dir(_numpy)


class _Submodules:
    """Makes ``import pyblasdnn.numpy.linalg`` give NumPy's own module, not a second copy."""

    def find_spec(
        self, fullname: str, path: _Sequence[str] | None = None, target: _ModuleType | None = None
    ) -> _ModuleSpec | None:
        if fullname.startswith(__name__ + ".") and _util.find_spec(
            fullname.removeprefix("pyblasdnn.")
        ):
            return _ModuleSpec(fullname, self)  # type: ignore[arg-type]
        return None

    def invalidate_caches(self) -> None:
        """It has none."""

    def create_module(self, spec: _ModuleSpec) -> None:
        return None

    def exec_module(self, module: _ModuleType) -> None:
        _sys.modules[module.__name__] = _import_module(module.__name__.removeprefix("pyblasdnn."))


_sys.meta_path.insert(0, _Submodules())
