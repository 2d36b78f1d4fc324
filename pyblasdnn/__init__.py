"""Multiply, add, join, split and transpose NumPy arrays fast, on BLAS and oneDNN."""

# isort: off
# First, so that it decides how the OpenMP runtime is loaded.
try:
    from pyblasdnn._runtime import openmp_loader as _openmp_loader  # noqa: F401
except ModuleNotFoundError as _error:
    raise ImportError(
        "this is pyblasdnn's source tree, which holds no compiled modules. Run Python from another "
        "directory, or develop with `make dev` and the Python in .venvs/dev."
    ) from _error
# isort: on

from pyblasdnn import blas, nn
from pyblasdnn import numpy as numpy
from pyblasdnn._config import VERSION as _VERSION
from pyblasdnn._config import show_config
from pyblasdnn._dropins.patching import patch
from pyblasdnn._ops.blocked.memory import Memory
from pyblasdnn._ops.array_sums import axpy, rowwise_add
from pyblasdnn._ops.array_sums import sum as sum
from pyblasdnn._ops.transpose_fill import fill, transpose
from pyblasdnn._ops.concat_split import concat, split
from pyblasdnn._ops.products import batched_gemm, gemm, gemv
from pyblasdnn._ops.axis_sums import colwise_sum, rowwise_mean, rowwise_sum
from pyblasdnn._runtime.team import get_num_threads, set_num_threads
from pyblasdnn._runtime.tracing import trace
from pyblasdnn.numpy import matmul

__version__ = _VERSION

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
]

# Pickles then name the public place, and survive a move of the private modules.
for _public in (
    Memory, axpy, batched_gemm, colwise_sum, concat, fill, gemm, gemv, get_num_threads, patch,
    rowwise_add, rowwise_mean, rowwise_sum, set_num_threads, show_config, split, sum, trace,
    transpose,
):  # fmt: skip
    _public.__module__ = __name__
