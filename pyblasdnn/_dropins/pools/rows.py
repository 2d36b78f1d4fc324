"""The rows for living beside OpenBLAS's threads."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import setting
from pyblasdnn._dropins.pools import idle_workers
from pyblasdnn._dropins.row import Row

ROWS = [
    Row(
        name="OpenBLAS's idle workers",
        catches=setting(idle_workers),
        examples=[Example("np.linalg.qr(a)", (200, 200))],
    ),
]
