"""Importing and calling us changes nothing else, and others' objects and builds do no harm."""

import signal

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._backends.native import kernels
from pyblasdnn._backends.onednn import library
from pyblasdnn._runtime.tracing import listening
from support import script


@pytest.mark.slow
def test_a_plain_import_loads_little_and_changes_nothing():
    code = """
        assert not {"ml_dtypes", "scipy", "threadpoolctl"} & sys.modules.keys()
        assert (sys.meta_path, dict(os.environ)) == before
        pb.gemm(np.eye(300), np.eye(300)), pb.nn.gelu(np.ones(3)), pb.nn.Linear(
            np.eye(2), dtype="int8"
        )
        with pb.patch():
            np.eye(300, dtype=complex) @ np.eye(300, dtype=complex)
        assert not {"ml_dtypes", "scipy"} & sys.modules.keys()
        assert (sys.meta_path, dict(os.environ)) == before
        import subprocess
        inherited = subprocess.check_output([sys.executable, "-c", "import os; print(*os.environ)"])
        assert not {b"OPENBLAS_THREAD_TIMEOUT", b"GOMP_SPINCOUNT"} & set(inherited.split())
        import pyblasdnn.numpy.linalg
        assert pb.numpy.linalg is np.linalg and pb.blas.sgemm
        for finder in sys.meta_path:
            assert finder.find_spec("no_such_module", path=None, target=None) is None
        print("ok")
    """
    assert (
        script(code, first="import os, sys; before = list(sys.meta_path), dict(os.environ)")
        == "ok\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "use",
    [
        "import ml_dtypes; x = np.ones((2, 2), ml_dtypes.bfloat16); y = pb.gemm(x, x)",
        "x = np.ones((2, 2), 'f4'); y = pb.sum([x, x], dtype='bfloat16')",
        "y = pb.nn.Linear(np.ones((2, 2)), dtype='bfloat16')(np.ones((2, 2)))",
    ],
)
def test_bfloat16_works_when_ml_dtypes_comes_second(use):
    assert script(f"{use}; print(y.astype(int).tolist())") == "[[2, 2], [2, 2]]\n"


@pytest.mark.parametrize(
    "call", [lambda x: x @ x, lambda x: x.__imatmul__(x), np.linalg.inv, lambda x: x.sum(0)]
)
def test_an_interrupt_while_recording_arrives(request, call):
    def interrupt(_):
        signal.raise_signal(signal.SIGINT)

    # A shell starts its background jobs with SIGINT ignored.
    found = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, found))
    x = np.tile(np.eye(3), (1000, 1, 1))
    with pb.patch(), listening(interrupt, None), pytest.raises(KeyboardInterrupt):
        call(x)
        for _ in range(10):
            pass


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["auto", "blas", *["onednn"] * (library.VERSION is not None)])
def test_exit_while_a_daemon_thread_computes(backend):
    code = f"""
        import itertools, threading, time
        def compute():
            for side in itertools.cycle(range(150, 400)):
                x = np.ones((side, side), "f4")
                pb.gemm(x, x, backend={backend!r}), pb.sum(
                    [x, x], backend={backend.replace("blas", "auto")!r}
                )
        pb.gemm([[1]], [[1]], backend="blas")
        for _ in range(2):
            threading.Thread(target=compute, daemon=True).start()
        time.sleep(0.1)
        print("done")
    """
    assert [script(code) for _ in range(3)] == ["done\n"] * 3


def test_the_kernels_are_those_that_numpy_finds_this_cpu_fit_for():
    has = np._core._multiarray_umath.__cpu_features__
    assert ("avx2" in kernels.LEVELS) == (has.get("AVX2", False) and has["FMA3"])
    assert "avx512" in kernels.LEVELS or not has.get("AVX512_SKX")
