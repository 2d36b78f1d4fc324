from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import setting
from pyblasdnn._dropins.pools import idle_workers
from pyblasdnn._dropins.row import Row

ROWS = [Row("OpenBLAS's idle workers", setting(idle_workers), [Example("np.linalg.qr(a)", (200, 200))])]
