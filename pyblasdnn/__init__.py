"""Bindings to BLAS and oneDNN, and a patch that makes NumPy and SciPy programs faster."""

from pyblasdnn._importing import import_module as _import_module

TYPE_CHECKING = False  # importing `typing` would slow the start of every `pyblasdnn run`
if TYPE_CHECKING:
    from pyblasdnn import blas, nn
    from pyblasdnn import numpy as numpy
    from pyblasdnn._public import *  # noqa: F403

__version__ = "0.3.0"

# `sum` and `numpy` stay out, so that a star import hides neither the built-in nor NumPy.
__all__ = [
    "Memory",
    "axpy",
    "batched_gemm",
    "blas",
    "colwise_sum",
    "concat",
    "fill",
    "gemm",
    "gemv",
    "get_num_threads",
    "matmul",
    "nn",
    "patch",
    "rowwise_add",
    "rowwise_mean",
    "rowwise_sum",
    "set_num_threads",
    "show_config",
    "split",
    "trace",
    "transpose",
    "unpatched",
]

_SUBMODULES = ("blas", "nn", "numpy")


def _load_public() -> None:
    """Import the public functions into this module."""
    # NumPy goes first: under `pyblasdnn run`, importing it applies the patch, which needs our
    # modules whole.
    _import_module("numpy")
    public = _import_module("pyblasdnn._public")
    globals().update({name: getattr(public, name) for name in public.__all__})


def __getattr__(name: str) -> object:
    """Load a public name or submodule when it is first used."""
    if name in _SUBMODULES:
        _load_public()
        return _import_module(f"{__name__}.{name}")
    if name in __all__ or name == "sum":
        _load_public()
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_SUBMODULES})


def load_ipython_extension(shell: object) -> None:
    """``%load_ext pyblasdnn`` patches NumPy until ``%unload_ext``, and adds ``%%pyblasdnn``."""
    _import_module("pyblasdnn._cli.notebook").switch_on(shell)


def unload_ipython_extension(shell: object) -> None:
    """Undo ``%load_ext pyblasdnn``."""
    _import_module("pyblasdnn._cli.notebook").switch_off(shell)


def dask_setup(worker: object) -> None:
    """``dask worker --preload pyblasdnn`` patches NumPy for as long as the worker lasts."""
    __getattr__("patch")()  # type: ignore[operator]


# The team loads at once, so that threadpoolctl finds it. The rest waits for its first use, since
# the `pyblasdnn` command only starts another Python, and needs no NumPy itself.
try:
    _import_module("pyblasdnn._runtime.team")
except ModuleNotFoundError as _error:
    raise ImportError(
        "this is pyblasdnn's source tree, which holds no compiled modules. Run Python from "
        "another directory, or develop with `make dev` and the Python in .venvs/dev."
    ) from _error
