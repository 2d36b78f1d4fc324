"""The functions that `pyblasdnn.numpy` has in place of NumPy's."""

from functools import cache

import numpy as np

from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.wrapper import DropIn

NAMES = [row.name for row in ROWS if row.in_namespace]


@cache
def drop_in(name: str) -> DropIn:
    """Return the wrapper that stands for NumPy's function of this name."""
    interceptor = next(row for row in ROWS if row.name == name).interceptor()
    return DropIn("pyblasdnn.numpy", name, getattr(np, name), interceptor)
