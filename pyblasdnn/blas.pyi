# The drop-ins keep SciPy's signatures.
from typing import Any

from scipy.linalg.blas import caxpy as caxpy
from scipy.linalg.blas import cgemm as cgemm
from scipy.linalg.blas import cgemv as cgemv
from scipy.linalg.blas import daxpy as daxpy
from scipy.linalg.blas import dgemm as dgemm
from scipy.linalg.blas import dgemv as dgemv
from scipy.linalg.blas import find_best_blas_type as find_best_blas_type
from scipy.linalg.blas import get_blas_funcs as get_blas_funcs
from scipy.linalg.blas import saxpy as saxpy
from scipy.linalg.blas import sgemm as sgemm
from scipy.linalg.blas import sgemv as sgemv
from scipy.linalg.blas import zaxpy as zaxpy
from scipy.linalg.blas import zgemm as zgemm
from scipy.linalg.blas import zgemv as zgemv

def __getattr__(name: str) -> Any: ...
