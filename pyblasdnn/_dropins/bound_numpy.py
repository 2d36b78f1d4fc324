"""NumPy's names as they were when we were imported. A program may mock the module's own, or Python clear them."""

from types import SimpleNamespace
from typing import Any

import numpy

np: Any = SimpleNamespace(**vars(numpy))
