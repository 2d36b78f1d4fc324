"""Other people's builds of oneDNN and SciPy."""

import pytest

from pyblasdnn._backends.onednn import library
from support import script
from system import IS_WINDOWS, compile_library


@pytest.mark.slow
@pytest.mark.skipif(library.VERSION != "3.2.0", reason="oneDNN is not bundled")
def test_another_libdnnl_does_not_stand_in_for_ours(tmp_path):
    (tmp_path / "other.c").write_text("int other;")
    if IS_WINDOWS:
        other = compile_library(tmp_path / "other.c", "dnnl.dll")
    else:
        other = compile_library(tmp_path / "other.c", "other.so", "-Wl,-soname,libdnnl.so.3")
    first = f"import ctypes; ctypes.CDLL({str(other)!r})"
    assert script("print(pb.sum([np.ones(1, 'f4')], backend='onednn'))", first=first) == "[1.]\n"


@pytest.mark.slow
def test_a_scipy_with_64_bit_integers_gets_them():
    code = """
        from scipy.linalg import cython_blas
        seen, wide = [], ctypes.POINTER(ctypes.c_int64)
        @ctypes.CFUNCTYPE(None, wide, ctypes.c_void_p, ctypes.c_void_p, wide, ctypes.c_void_p, wide)
        def daxpy(n, alpha, x, x_step, y, y_step):
            seen.extend([n[0], x_step[0], y_step[0]])
        new = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
            ("PyCapsule_New", ctypes.pythonapi)
        )
        cython_blas.__pyx_capi__["daxpy"] = new(ctypes.cast(daxpy, ctypes.c_void_p), None, None)
        pb.axpy(2, np.ones(10)[::2], np.ones(5), backend="blas")
        print(seen)
    """
    assert script(code, first="import ctypes") == "[5, 2, 1]\n"


@pytest.mark.slow
def test_without_scipys_blas_our_own_kernels_serve():
    code = """
        import pyblasdnn.cython_api
        from pyblasdnn._engine import tuning
        tuning.use_level("baseline")
        print(pb.gemm(np.ones((300, 300)), np.ones((300, 300))).min())
    """
    assert script(code, first="import sys; sys.modules['scipy.linalg'] = None") == "300.0\n"
