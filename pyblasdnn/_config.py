"""What this build runs on."""

import numpy
import scipy

from pyblasdnn._backends.native.kernels import LEVELS
from pyblasdnn._backends.onednn import library
from pyblasdnn._runtime.openmp_loader import WAIT_POLICY
from pyblasdnn._runtime.team import get_num_threads

VERSION = "0.1.0"


def configuration() -> dict[str, str]:
    from threadpoolctl import threadpool_info

    found = {
        f"{pool['internal_api']} {pool['version']} ({pool.get('architecture', 'unknown')} kernels)"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return {
        "pyblasdnn": VERSION,
        "NumPy": numpy.__version__,
        "SciPy": scipy.__version__,
        "BLAS": ", ".join(sorted(found)) or "not identified",
        "oneDNN": library.VERSION or "not in this build; BLAS and native kernels serve every call",
        "native kernels": LEVELS[-1],
        "threads": f"{get_num_threads()} (OpenMP, wait policy: {WAIT_POLICY})",
    }


def show_config() -> None:
    """Print the versions, kernels and threads in use.

    >>> pyblasdnn.show_config()
    pyblasdnn: ...
    """
    for name, value in configuration().items():
        print(f"{name}: {value}")
