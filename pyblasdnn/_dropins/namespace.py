"""The functions that `pyblasdnn.numpy` has in place of NumPy's."""

from functools import cache
from typing import Any

import numpy as np

from pyblasdnn._dropins.environment import is_switched_off
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.wrapper import DropIn

NAMES = [row.name for row in ROWS if row.in_namespace]


@cache
def drop_in(name: str) -> Any:
    """Return the wrapper for NumPy's function of this name. With PYBLASDNN=0 there is none."""
    if is_switched_off():
        return getattr(np, name)
    interceptor = next(row for row in ROWS if row.name == name).interceptor()
    return DropIn("pyblasdnn.numpy", name, getattr(np, name), interceptor)
