"""Importing and calling us changes nothing else, and other people's objects and builds do no harm."""

import signal
import subprocess

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._backends.onednn import library
from pyblasdnn._runtime.tracing import listening
from support import python, script


@pytest.mark.slow
def test_a_plain_import_loads_little_and_changes_nothing():
    code = """
        assert not {"ml_dtypes", "scipy", "threadpoolctl"} & sys.modules.keys()
        assert (sys.meta_path, dict(os.environ)) == before
        pb.gemm(np.eye(300), np.eye(300)), pb.nn.gelu(np.ones(3)), pb.nn.Linear(np.eye(2), dtype="int8")
        with pb.patch():
            np.eye(300, dtype=complex) @ np.eye(300, dtype=complex)
        assert not {"ml_dtypes", "scipy"} & sys.modules.keys()
        assert (sys.meta_path, dict(os.environ)) == before
        assert os.system("test -z $OPENBLAS_THREAD_TIMEOUT$GOMP_SPINCOUNT") == 0
        import pyblasdnn.numpy.linalg
        assert pb.numpy.linalg is np.linalg and pb.blas.sgemm
        for finder in sys.meta_path:
            assert finder.find_spec("no_such_module", path=None, target=None) is None
        print("ok")
    """
    assert script(code, first="import os, sys; before = list(sys.meta_path), dict(os.environ)") == "ok\n"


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


def meddler(victim, value):
    """An argument whose conversion reshapes another, which frees that one's shape and strides."""

    def meddle(result):
        def method(*_, **__):
            victim.shape = (*[1] * 10, -1) if victim.ndim == 2 else victim.shape
            np.empty((7,) * 2), np.empty((9,) * 2)  # these take the freed memory
            return result

        return method

    names = ("__array__",) if isinstance(value, np.ndarray) else ("__index__", "__float__", "__int__")
    return type("Meddler", (), {name: meddle(float(value) if name == "__float__" else value) for name in names})()


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y, m: pb.sum([x, m(y)]),
        lambda x, y, m: pb.sum([x, y], out=m(y)),
        lambda x, y, m: pb.sum([x, y], scales=[1, m(1)]),
        lambda x, y, m: pb.gemm(x, m(y)),
        lambda x, y, m: pb.gemm(x, y, out=m(y.copy())),
        lambda x, y, m: pb.batched_gemm([x, y], [y, m(y)]),
        lambda x, y, m: pb.concat([x, y], m(1)),
        lambda x, y, m: pb.concat([x, y], out=m(np.ones((8, 4)))),
        lambda x, y, m: pb.split(x, m(2)),
        lambda x, y, m: pb.split(x, [2, m(2)]),
        lambda x, y, m: pb.split(x, 1, out=[m(y)]),
        lambda x, y, m: pb.transpose(x, out=m(y)),
        lambda x, y, m: pb.rowwise_add(x, y[0], out=m(y)),
        lambda x, y, m: pb.colwise_sum(x, out=m(y[0])),
        lambda x, y, m: pb.axpy(1, x, m(y)),
        lambda x, y, m: pb.nn.softmax(x, out=m(y)),
        lambda x, y, m: pb.nn.layer_norm(x, m(y[0])),
        lambda x, y, m: pb.nn.Linear(y)(x, residual=m(y)),
        lambda x, y, m: pb.nn.Linear(y)(x, out=m(y.astype("f4"))),
    ],
)
def test_arguments_are_converted_before_any_fields_are_read(call):
    x, y = np.ones((4, 4)), np.ones((4, 4))
    with pytest.raises(ValueError, match=r"\(1, 1, 1, 1|axis of length 1|axis length 1|shape \(16,\)|\(16, 1, 1"):
        call(x, y, lambda value: meddler(x, value))


@pytest.mark.parametrize("call", [lambda x: x @ x, lambda x: x.__imatmul__(x), np.linalg.inv, lambda x: x.sum(0)])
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
                pb.gemm(x, x, backend={backend!r}), pb.sum([x, x], backend={backend.replace("blas", "auto")!r})
        pb.gemm([[1]], [[1]], backend="blas")
        for _ in range(2):
            threading.Thread(target=compute, daemon=True).start()
        time.sleep(0.1)
        print("done")
    """
    assert [script(code) for _ in range(3)] == ["done\n"] * 3


@pytest.mark.parametrize("cut", [lambda y, i: y[:, :, i : i + 1], lambda y, i: y[:, :, i :: y.shape[2]][::-1]])
def test_interleaved_targets_are_not_compared_in_pairs(monkeypatch, cut):
    compared, shares_memory = [], np.shares_memory
    monkeypatch.setattr(np, "shares_memory", lambda *pair: compared.append(1) or shares_memory(*pair))
    x, y = np.ones((3, 2, 2000)), np.zeros((3, 2, 2000))
    targets = [cut(y, i) for i in range(2000)]
    pb.split(x, 2000, 2, out=targets)
    assert y.all()
    assert len(compared) < 2000
    with pytest.raises(ValueError, match=r"out\[7\] and out\[1999\] overlap"):
        pb.split(x, 2000, 2, out=[*targets[:-1], targets[7]])


class Unexportable:
    """Like a pyarrow array of bools, or one with nulls."""

    def __dlpack__(self, **_):
        raise TypeError("Bit-packed boolean data type not supported by DLPack.")

    def __array__(self, dtype=None, copy=None):
        return np.ones(2, bool)


class OldExporter:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_dlpack_is_not_the_only_way_in_nor_an_unchecked_way_out():
    assert pb.concat([Unexportable(), Unexportable()]).tolist() == [True] * 4
    x = np.ones(3)
    assert pb.sum([OldExporter(x), x]).tolist() == [2] * 3
    with pytest.raises(ValueError, match="read-only"):
        pb.fill(OldExporter(x), 0)
    assert x.all()


@pytest.mark.slow
@pytest.mark.skipif(library.VERSION != "3.2.0", reason="oneDNN is not bundled")
def test_another_libdnnl_does_not_stand_in_for_ours(tmp_path):
    (tmp_path / "other.c").write_text("int other;")
    subprocess.check_call(["cc", "-shared", "-Wl,-soname,libdnnl.so.3", "-o", "other.so", "other.c"], cwd=tmp_path)
    first = f"import ctypes; ctypes.CDLL({str(tmp_path / 'other.so')!r})"
    assert script("print(pb.sum([np.ones(1, 'f4')], backend='onednn'))", first=first) == "[1.]\n"


@pytest.mark.slow
def test_a_scipy_with_64_bit_integers_gets_them():
    code = """
        from scipy.linalg import cython_blas
        seen, wide = [], ctypes.POINTER(ctypes.c_int64)
        @ctypes.CFUNCTYPE(None, wide, ctypes.c_void_p, ctypes.c_void_p, wide, ctypes.c_void_p, wide)
        def daxpy(n, alpha, x, x_step, y, y_step):
            seen.extend([n[0], x_step[0], y_step[0]])
        new = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(("PyCapsule_New", ctypes.pythonapi))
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


@pytest.mark.slow
def test_run_keeps_the_path_that_python_would_make(tmp_path):
    (tmp_path / "app.py").write_text("import sys; print(sys.path)")
    plain, ours = (
        python(*launcher, tmp_path / "app.py", PYTHONPATH=str(tmp_path / "lib")).stdout
        for launcher in ((), ("-m", "pyblasdnn", "run"))
    )
    assert ours == plain
    assert str(tmp_path / "lib") in ours
