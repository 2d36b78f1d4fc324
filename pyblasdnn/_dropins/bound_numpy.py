"""NumPy's names, as they were when we were imported.

A program may mock the module's own names, and Python clears them as it exits.
"""

from types import SimpleNamespace
from typing import Any

import numpy

np: Any = SimpleNamespace(**vars(numpy))
