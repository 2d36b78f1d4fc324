"""The patch leaves the process as it was: its hashes, libraries, signals, imports and exit."""

import os
import sys
import textwrap
import zipfile

import numpy as np
import pytest

import pyblasdnn as pb
from support import needs, needs_onednn, plain_and_patched, python, script
from system import IS_WINDOWS, compile_library, on_linux, on_posix

pytestmark = pytest.mark.slow
WORK = (
    "x = np.ones((600, 600)); (x @ x + x).sum(0), x.T.copy(), np.linalg.det(x.reshape(-1, 2, 2)); "
)
WORK += (
    "x.astype('i1') @ x.astype('i1'), x.astype('f2')[:200] @ x.astype('f2'), "
    "np.einsum('ij,jk', x, x)"
)


def assert_same_output(code, **options):
    plain, patched = plain_and_patched("-c", textwrap.dedent(code), **options)
    assert patched == plain != ""


def test_functions_keep_their_hashes():
    def listed():
        return [
            np.asarray,
            np.array,
            np.add.reduce,
            np.ndarray.copy,
            np.dot._implementation,
            array.dot,
            np.exp,
        ]

    array = np.ones(3)
    before = set(listed())
    with pb.patch():
        assert all(each in before for each in listed())
        during = set(listed())
    assert all(each in during for each in listed())


@needs("numba")
def test_numba_compiles_what_we_hook():
    code = """
        function = (
            lambda x: np.asarray(x).sum() + np.ascontiguousarray(x).max() + np.array([1.0])[0]
        )
        numba.njit(lambda: 0)()
        pb.patch()
        print(numba.njit(function)(np.arange(4.0)))
    """
    assert script(code, first="import numba") == "10.0\n"


@needs("astropy")
def test_units_are_kept_or_refused():
    code = """
        pb.patch()
        print(repr(np.asarray([1.0] * u.m, like=[1.0] * u.m).__class__.__name__) == before)
        for call in (pb.concat, pb.sum):
            try:
                call([[1.0] * u.m, [1.0] * u.km])
            except TypeError:
                print("refused")
    """
    first = "import numpy as np, astropy.units as u"
    first += "; before = repr(np.asarray([1.0] * u.m, like=[1.0] * u.m).__class__.__name__)"
    assert script(code, first=first).split() == ["True", "refused", "refused"]


@needs("gevent")
@pytest.mark.parametrize(
    "order", ["monkey.patch_all(); import numpy as np", "import numpy as np; monkey.patch_all()"]
)
def test_green_threads(order):
    code = f"""
        import gevent
        from gevent import monkey
        {order}
        import pyblasdnn as pb
        def work():
            with pb.patch(), pb.trace() as calls:
                {WORK}
                gevent.sleep(0)
            return calls[0].backend
        print([task.get() for task in [gevent.spawn(work) for _ in range(3)]])
    """
    done = python("-m", "pyblasdnn", "run", "-c", textwrap.dedent(code))
    assert (done.stdout, done.stderr) == (f"{['native'] * 3}\n", "")


def test_a_part_that_cannot_be_installed_stays_off():
    code = """
        del np.linalg._umath_linalg.det
        with pb.patch(), pb.trace() as calls:
            np.ones((300, 300)).sum(0)
            pb.show_config()
        print(calls[-1].backend)
    """
    printed = script(code)
    assert "linalg.det is off" in printed
    assert printed.endswith("native\n")


def test_data_is_written_at_exit(tmp_path):
    code = """
        import os, sys, numpy as np
        flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
        class Saver:
            x, write, file = (
                np.ones(100_000), os.write, os.open(sys.argv[1], flags)
            )
            def __del__(self):
                self.write(self.file, (self.x * 2).tobytes())
        sys.excepthook = lambda *_: None
        saver = Saver()
    """
    python("-m", "pyblasdnn", "run", "-c", textwrap.dedent(code), tmp_path / "saved")
    assert np.fromfile(tmp_path / "saved").tolist() == [2] * 100_000


def test_a_program_may_mock_numpys_names():
    assert_same_output("""
        import numpy as np
        from unittest import mock
        x = np.ones((600, 600))
        with (
            mock.patch("numpy.array") as array,
            mock.patch("numpy.empty_like"),
            mock.patch("numpy.asarray"),
        ):
            print((x * 2).sum(), x.T.copy().max(), (x + np.float64(1)).min(), array.called)
    """)


def test_a_loop_that_another_library_swaps_in_is_followed(tmp_path):
    """As mkl_umath does."""
    signature = "__declspec(dllexport) " * IS_WINDOWS
    signature += "void sevens(char **at, long long *n, long long *by)"
    body = "for (long i = 0; i < *n; i++) *(double *)(at[1] + i * by[1]) = 7;"
    (tmp_path / "loop.c").write_text(f"{signature} {{ {body} }}")
    compile_library(tmp_path / "loop.c", "loop.so")
    assert_same_output(f"""
        import ctypes as c, numpy as np
        pointer_in = c.PYFUNCTYPE(c.POINTER(c.c_void_p), c.py_object, c.c_char_p)(
            ("PyCapsule_GetPointer", c.pythonapi)
        )
        table = pointer_in(np._core._multiarray_umath._UFUNC_API, None)
        replace = c.PYFUNCTYPE(c.c_int, c.py_object, *[c.c_void_p] * 3)(table[30])
        loop, x = c.cast(c.CDLL({str(tmp_path / "loop.so")!r}).sevens, c.c_void_p), np.ones(500_000)
        for _ in range(3):
            print(np.cbrt(x).mean())
            replace(np.cbrt, loop, (c.c_int * 2)(x.dtype.num, x.dtype.num), c.byref(loop))
    """)


@on_linux("/proc")
def test_openmp_and_onednn_are_not_loaded():
    assert_same_output(
        f"""
        import os, numpy as np
        {WORK}
        print(
            [name in open("/proc/self/maps").read() for name in ("libgomp", "libdnnl")],
            os.sched_getaffinity(0),
        )
        """,
        OMP_PROC_BIND="true",
    )


@on_linux("/proc")
@needs_onednn
def test_loading_onednn_keeps_the_affinity():
    code = """
        before = os.sched_getaffinity(0)
        pb.gemm(np.ones((300, 300), "f4"), np.ones((300, 300), "f4"), backend="onednn")
        print(os.sched_getaffinity(0) == before, "dnnl.so" in open("/proc/self/maps").read())
    """
    assert script(code, first="import os", OMP_PROC_BIND="true") == "True True\n"


@needs("torch")
def test_a_limit_set_after_numpy_reaches_the_next_library():
    assert_same_output(
        "import os, numpy; os.environ['OMP_NUM_THREADS'] = '1'; import torch; "
        "print(torch.get_num_threads())"
    )


@on_posix("masks of signals")
def test_our_threads_take_no_signals():
    code = """
        import os, signal, time, numpy as np, pyblasdnn
        pyblasdnn.set_num_threads(2)
        arrays = [np.ones(2_000_000) + 1 for _ in range(10)]
        del arrays
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(0.2)
        print(signal.sigwait({signal.SIGTERM}))
    """
    assert_same_output(code, OPENBLAS_NUM_THREADS="1")


def test_patching_under_a_thread_limit_leaves_openblas_whole():
    code = """
        from scipy.linalg.blas import dgemm
        from threadpoolctl import threadpool_limits
        x = np.ones((900, 900))
        threadpool_limits(4)
        with threadpool_limits(1):
            handle = pb.patch(only=["pools"])
        print(dgemm(1, x, x).min(), (x @ x).min())
        handle.undo()
        print(dgemm(1, x, x).min())
    """
    assert script(code).split() == ["900.0"] * 3


def test_patching_beside_a_thread_that_has_no_frames():
    code = """
        import _thread, time
        x, out = np.ones((2500, 2500)), np.zeros((2500, 2500))
        _thread.start_new_thread(np.dot, (x, x, out))
        time.sleep(0.03)
        pb.patch(only=["pools"]).undo()
        while out.min() < 2500:
            time.sleep(0.05)
        print("done")
    """
    assert script(code, timeout=100) == "done\n"


def test_the_list_of_finders_is_untouched():
    assert_same_output("""
        import sys
        from sys import meta_path
        class AsksTheRest:
            def find_spec(self, name, path=None, target=None):
                return next(
                    filter(None, (x.find_spec(name, path) for x in sys.meta_path if x is not self)),
                    None,
                )
        print([getattr(finder, "__name__", type(finder).__name__) for finder in meta_path])
        meta_path.insert(0, AsksTheRest())
        import numpy
        print(meta_path is sys.meta_path, len(meta_path), meta_path[-1].find_spec.__qualname__)
    """)


def test_the_patch_imports_no_module_that_a_program_might_have_its_own_of():
    plain, patched = plain_and_patched(
        "-c", f"import sys, numpy as np; {WORK}; print(*sys.modules)"
    )
    added = {name.partition(".")[0] for name in set(patched.split()) - set(plain.split())}
    assert {name for name in added if "cython" not in name} - set(sys.builtin_module_names) <= {
        "pyblasdnn",
        "_pyblasdnn_startup",
        "sitecustomize",
    }


def test_a_folder_inside_a_zip_file_runs(tmp_path):
    with zipfile.ZipFile(tmp_path / "z.zip", "w") as archive:
        archive.writestr("sub/__main__.py", "print('ran')")
    assert plain_and_patched(tmp_path / "z.zip" / "sub") == ["ran\n"] * 2


@pytest.mark.parametrize("start", ["os.execv(sys.executable, command)", "subprocess.run(command)"])
def test_the_report_says_when_a_launcher_hides_us(tmp_path, start):
    (tmp_path / "sitecustomize.py").touch()
    launcher = f"""
        import os, subprocess, sys
        os.environ["PYTHONPATH"] = {str(tmp_path) + os.pathsep!r} + os.environ["PYTHONPATH"]
        command = [sys.executable, "-c", "import numpy"]
        {start}
    """
    said = python("-m", "pyblasdnn", "run", "--report", "-c", textwrap.dedent(launcher)).stderr
    assert f"the sitecustomize in {tmp_path} hides ours" in said
