"""A stand-in for `scipy.linalg.blas`, with faster gemm, gemv and axpy.

Signatures, values and Fortran-ordered results are SciPy's, and every other name is SciPy's own.
Three things differ: large C-ordered inputs are not copied, ``overwrite_c=1`` and ``overwrite_y=1``
write in place in any layout, and a read-only target is copied, never written.

>>> blas.dgemm(2.0, np.eye(2), np.ones((2, 2)))
array([[2., 2.],
       [2., 2.]])
"""

from typing import Any as _Any

from scipy.linalg import blas as _scipy

from pyblasdnn._dropins.interceptor import ANY_SIZE as _ANY_SIZE
from pyblasdnn._dropins.interceptor import Interceptor as _Interceptor
from pyblasdnn._dropins.scipy_blas import attempts as _attempts
from pyblasdnn._dropins.wrapper import DropIn as _DropIn

__all__ = list(_scipy.__all__)

_ours: dict[int, _DropIn] = {}


def _drop_ins(prefix: str, dtype: str) -> list[_DropIn]:
    """Return the wrappers of gemm, gemv and axpy for one dtype."""
    routines = _attempts.Routines(prefix, dtype, _scipy)
    made = []
    for name in ("gemm", "gemv", "axpy"):
        original = getattr(_scipy, prefix + name)
        size_test = _ANY_SIZE if name == "axpy" else _attempts.PRODUCT_SIZE
        interceptor = _Interceptor(prefix + name, getattr(routines, name), size_test, "scipy")
        made.append(_DropIn(__name__, prefix + name, original, interceptor))
        _ours[id(original)] = made[-1]
    return made


sgemm, sgemv, saxpy = _drop_ins("s", "float32")
dgemm, dgemv, daxpy = _drop_ins("d", "float64")
cgemm, cgemv, caxpy = _drop_ins("c", "complex64")
zgemm, zgemv, zaxpy = _drop_ins("z", "complex128")
_get_blas_funcs = _scipy.get_blas_funcs


def get_blas_funcs(names: _Any, *args: _Any, **kwargs: _Any) -> _Any:
    """Return BLAS functions by name, as SciPy's does, with our gemm, gemv and axpy.

    Parameters
    ----------
    names : str or sequence of str
        Names without their type prefix.
    *args, **kwargs
        As in `scipy.linalg.get_blas_funcs`.

    Returns
    -------
    callable or list of callable
        One function for each name.

    Examples
    --------
    >>> blas.get_blas_funcs("gemm", [np.ones(1, np.float32)]) is blas.sgemm
    True
    """
    found = _get_blas_funcs(names, *args, **kwargs)
    if isinstance(names, str):
        return _ours.get(id(found), found)
    return [_ours.get(id(function), function) for function in found]


get_blas_funcs.__wrapped__ = _get_blas_funcs  # type: ignore[attr-defined]

# A module with `__getattr__` makes Python look each of its names up the slow way.
globals().update(
    {
        name: each
        for name, each in vars(_scipy).items()
        if name not in globals() and name[:2] != "__"
    }
)
