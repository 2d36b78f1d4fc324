"""The rows for keeping NumPy's freed buffers."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import setting
from pyblasdnn._dropins.memory import allocator
from pyblasdnn._dropins.row import Row

ROWS = [
    Row(
        name="freed buffers",
        catches=setting(allocator),
        examples=[Example("(a + 1).sum() + np.zeros_like(a)", (200, 200))],
    ),
]
