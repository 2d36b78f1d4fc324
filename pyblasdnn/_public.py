"""The functions and classes that `pyblasdnn` exports."""

from pyblasdnn._config import show_config
from pyblasdnn._dropins.interceptor import unpatched
from pyblasdnn._dropins.namespace import drop_in
from pyblasdnn._dropins.patching import patch
from pyblasdnn._ops.additions import axpy, rowwise_add, sum
from pyblasdnn._ops.blocked.memory import Memory
from pyblasdnn._ops.concat_split import concat, split
from pyblasdnn._ops.gemm_gemv import batched_gemm, gemm, gemv
from pyblasdnn._ops.reductions import colwise_sum, rowwise_mean, rowwise_sum
from pyblasdnn._ops.transpose_fill import fill, transpose
from pyblasdnn._runtime.team import get_num_threads, set_num_threads
from pyblasdnn._runtime.tracing import trace

__all__ = [
    "Memory",
    "axpy",
    "batched_gemm",
    "colwise_sum",
    "concat",
    "fill",
    "gemm",
    "gemv",
    "get_num_threads",
    "matmul",
    "patch",
    "rowwise_add",
    "rowwise_mean",
    "rowwise_sum",
    "set_num_threads",
    "show_config",
    "split",
    "sum",
    "trace",
    "transpose",
    "unpatched",
]

# Pickles then name the public place, and survive a move of the private modules.
for _name in set(__all__) - {"matmul"}:
    globals()[_name].__module__ = "pyblasdnn"

matmul = drop_in("matmul")
