"""What this build runs on."""

import numpy

from pyblasdnn import __version__
from pyblasdnn._backends.native.kernels import LEVELS
from pyblasdnn._backends.onednn import library
from pyblasdnn._dropins.patching import limitations, parts_on
from pyblasdnn._engine.tuning import MEASURED_ON
from pyblasdnn._runtime.team import IDLE_WORKERS_YIELD, get_num_threads


def configuration() -> dict[str, str]:
    """Return what `show_config` prints, by heading."""
    import scipy
    from threadpoolctl import threadpool_info

    found = {
        f"{pool['internal_api']} {pool['version']} ({pool.get('architecture', 'unknown')} kernels)"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    idling = "make a short spin, then sleep" if IDLE_WORKERS_YIELD else "sleep"
    parts = ", ".join(parts_on()) or "not applied"
    return {
        "pyblasdnn": __version__,
        "NumPy": numpy.__version__,
        "SciPy": scipy.__version__,
        "BLAS": ", ".join(sorted(found)) or "not identified",
        "oneDNN": library.VERSION or "not in this build; BLAS and native kernels serve every call",
        "native kernels": f"{LEVELS[-1]}, tuned on {MEASURED_ON[LEVELS[-1]]}",
        "threads": f"{get_num_threads()} (idle workers {idling})",
        "patch": "; ".join(filter(None, [parts, limitations()])),
    }


def show_config() -> None:
    """Print the versions, kernels and threads in use, and the parts of the patch that are on.

    Examples
    --------
    >>> pyblasdnn.show_config()
    pyblasdnn: ...
    """
    for name, value in configuration().items():
        print(f"{name}: {value}")
