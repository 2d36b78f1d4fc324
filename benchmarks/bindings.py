"""Times calls from Cython beside SciPy's cython_blas, scikit-learn's wrappers and cython-blis,
alone and in a prange.

Each contender's statements are compiled into a module of loops. The operands are float64: square
matrices a, b and c in C order, f and g in Fortran order, and vectors x and y. Each matrix starts as
the identity, so that solving in place changes nothing.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples" / "cython"
CASES = [
    *[(routine, 64) for routine in ("axpy", "dot", "nrm2", "scal")],
    *[(routine, 16) for routine in ("gemv", "ger", "symv", "trsv", "syrk", "trsm")],
    *[("gemm", 3), ("gemm", 32), ("potrf", 8), ("posv", 8), ("gesv", 8)],
]
SMALL_SIDES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
TURN_SECONDS = 0.002

# For each contender: what it cimports, and its statement for each routine.
SCIPY = {
    "axpy": "blas.daxpy(&n, &tiny, px, &one, py, &one)",
    "dot": "py[0] = tiny * blas.ddot(&n, px, &one, px, &one)",
    "nrm2": "py[0] = blas.dnrm2(&n, px, &one)",
    "scal": "blas.dscal(&n, &minus, px, &one)",
    "gemv": "blas.dgemv('T', &n, &n, &unit, pa, &n, px, &one, &zero, py, &one)",
    "gemv.T": "blas.dgemv('N', &n, &n, &unit, pa, &n, px, &one, &zero, py, &one)",
    "ger": "blas.dger(&n, &n, &tiny, py, &one, px, &one, pa, &n)",
    "symv": "blas.dsymv('U', &n, &unit, pa, &n, px, &one, &zero, py, &one)",
    "trsv": "blas.dtrsv('U', 'T', 'N', &n, pa, &n, px, &one)",
    "syrk": "blas.dsyrk('U', 'T', &n, &n, &unit, pa, &n, &zero, pc, &n)",
    "trsm": "blas.dtrsm('R', 'U', 'N', 'N', &n, &n, &unit, pa, &n, pb, &n)",
    "gemm": "blas.dgemm('N', 'N', &n, &n, &n, &unit, pb, &n, pa, &n, &zero, pc, &n)",
    "potrf": "lapack.dpotrf('U', &n, pa, &n, &info)",
    "posv": "lapack.dposv('U', &n, &n, pa, &n, &g[0, 0], &n, &info)",
    "gesv": "lapack.dgesv(&n, &n, &f[0, 0], &n, &pivots[0], &g[0, 0], &n, &info)",
}
SKLEARN = {
    "axpy": "blas._axpy(n, tiny, px, 1, py, 1)",
    "dot": "py[0] = tiny * blas._dot(n, px, 1, px, 1)",
    "nrm2": "py[0] = blas._nrm2(n, px, 1)",
    "scal": "blas._scal(n, minus, px, 1)",
    "gemv": "blas._gemv(blas.RowMajor, blas.NoTrans, n, n, unit, pa, n, px, 1, zero, py, 1)",
    "ger": "blas._ger(blas.RowMajor, n, n, tiny, px, 1, py, 1, pa, n)",
    "gemm": "blas._gemm(blas.RowMajor, blas.NoTrans, blas.NoTrans, n, n, n, unit, "
    "pa, n, pb, n, zero, pc, n)",
}
BLIS = {
    "axpy": "blis.axpyv(blis.NO_CONJUGATE, n, tiny, px, 1, py, 1)",
    "dot": "py[0] = tiny * blis.dotv(blis.NO_CONJUGATE, blis.NO_CONJUGATE, n, px, px, 1, 1)",
    "gemv": "blis.gemv(blis.NO_TRANSPOSE, blis.NO_CONJUGATE, n, n, unit, pa, n, "
    "1, px, 1, zero, py, 1)",
    "ger": "blis.ger(blis.NO_CONJUGATE, blis.NO_CONJUGATE, n, n, tiny, px, 1, py, 1, pa, n, 1)",
    "gemm": "blis.gemm(blis.NO_TRANSPOSE, blis.NO_TRANSPOSE, n, n, n, unit, pa, n, 1, "
    "pb, n, 1, zero, pc, n, 1)",
}
ON_POINTERS = {
    "axpy": "blas.cblas_axpy(n, tiny, px, 1, py, 1)",
    "gemv": "blas.cblas_gemv(blas.ROW_MAJOR, blas.NO_TRANS, n, n, unit, pa, n, px, 1, zero, py, 1)",
    "gemv.T": "blas.cblas_gemv(blas.ROW_MAJOR, blas.TRANS, n, n, unit, pa, n, px, 1, zero, py, 1)",
    "gemm": "blas.cblas_gemm(blas.ROW_MAJOR, blas.NO_TRANS, blas.NO_TRANS, n, n, n, "
    "unit, pa, n, pb, n, zero, pc, n)",
}
BLAS_ON_POINTERS = ON_POINTERS | {
    "dot": "py[0] = tiny * blas.cblas_dot(n, px, 1, px, 1)",
    "nrm2": "py[0] = blas.cblas_nrm2(n, px, 1)",
    "scal": "blas.cblas_scal(n, minus, px, 1)",
    "ger": "blas.cblas_ger(blas.ROW_MAJOR, n, n, tiny, px, 1, py, 1, pa, n)",
    "symv": "blas.cblas_symv(blas.ROW_MAJOR, blas.LOWER, n, unit, pa, n, px, 1, zero, py, 1)",
    "trsv": "blas.cblas_trsv(blas.ROW_MAJOR, blas.LOWER, blas.NO_TRANS, "
    "blas.NON_UNIT, n, pa, n, px, 1)",
    "syrk": "blas.cblas_syrk(blas.ROW_MAJOR, blas.LOWER, blas.NO_TRANS, n, n, "
    "unit, pa, n, zero, pc, n)",
    "trsm": "blas.cblas_trsm(blas.ROW_MAJOR, blas.LEFT, blas.LOWER, blas.NO_TRANS, "
    "blas.NON_UNIT, n, n, unit, "
    "pa, n, pb, n)",
}
ON_VIEWS = {
    "axpy": "blas.daxpy(tiny, x, y)",
    "gemv": "blas.dgemv(blas.NO_TRANS, 1, a, x, 0, y)",
    "gemv.T": "blas.dgemv(blas.TRANS, 1, a, x, 0, y)",
    "gemm": "blas.dgemm(blas.NO_TRANS, blas.NO_TRANS, 1, a, b, 0, c)",
}
BLAS_ON_VIEWS = ON_VIEWS | {
    "dot": "py[0] = tiny * blas.ddot(x, x)",
    "nrm2": "py[0] = blas.dnrm2(x)",
    "scal": "blas.dscal(-1, x)",
    "ger": "blas.dger(tiny, x, y, a)",
    "symv": "blas.dsymv(blas.LOWER, 1, a, x, 0, y)",
    "trsv": "blas.dtrsv(blas.LOWER, blas.NO_TRANS, blas.NON_UNIT, a, x)",
    "syrk": "blas.dsyrk(blas.LOWER, blas.NO_TRANS, 1, a, 0, c)",
    "trsm": "blas.dtrsm(blas.LEFT, blas.LOWER, blas.NO_TRANS, blas.NON_UNIT, 1, a, b)",
    "potrf": "lapack.dpotrf(lapack.LOWER, a)",
    "posv": "lapack.dposv(lapack.LOWER, a, g)",
    "gesv": "lapack.dgesv(f, pivots, g)",
}
OUR_LIBRARIES = "from pyblasdnn cimport cython_blas as blas, cython_lapack as lapack"
OUR_API = "from pyblasdnn cimport cython_api as blas"
CONTENDERS = {
    "scipy": ("from scipy.linalg cimport cython_blas as blas, cython_lapack as lapack", SCIPY),
    "sklearn": ("from sklearn.utils cimport _cython_blas as blas", SKLEARN),
    "blis": ("from blis cimport cy as blis", BLIS),
    "blas_pointers": (OUR_LIBRARIES, BLAS_ON_POINTERS),
    "blas_views": (OUR_LIBRARIES, BLAS_ON_VIEWS),
    "api_pointers": (OUR_API, ON_POINTERS),
    "api_views": (OUR_API, ON_VIEWS),
}
# The nanoseconds that each of ours may take beyond SciPy's.
ALLOWANCES = {"blas_pointers": 15, "blas_views": 30, "api_pointers": 15, "api_views": 30}

MODULE = """# cython: boundscheck=False, wraparound=False
from cython.parallel cimport prange
{cimports}

cdef void repeat(
    int routine, Py_ssize_t repeats, double[:, ::1] a, double[:, ::1] b, double[:, ::1] c,
    double[::1, :] f,
    double[::1, :] g, double[::1] x, double[::1] y, int[::1] pivots,
) noexcept nogil:
    cdef int n = a.shape[0], one = 1, info
    cdef double unit = 1, zero = 0, minus = -1, tiny = 1e-30
    cdef double *pa = &a[0, 0]
    cdef double *pb = &b[0, 0]
    cdef double *pc = &c[0, 0]
    cdef double *px = &x[0]
    cdef double *py = &y[0]
    cdef Py_ssize_t i
{loops}

def run(int routine, Py_ssize_t repeats, double[:, :, :, ::1] by_rows,
        double[::1, :, :, :] by_columns,
        double[:, :, ::1] vectors, int[:, ::1] pivots):
    cdef int t, threads = by_rows.shape[0]
    for t in prange(threads, nogil=True, num_threads=threads):
        repeat(routine, repeats, by_rows[t, 0], by_rows[t, 1], by_rows[t, 2],
               by_columns[:, :, 0, t],
               by_columns[:, :, 1, t], vectors[t, 0], vectors[t, 1], pivots[t])
"""
LOOP = """    if routine == {index}:
        for i in range(repeats):
            {statement}
"""
BUILD = """
import glob, numpy
from Cython.Build import cythonize
from setuptools import setup
modules = cythonize(glob.glob("*.pyx"), nthreads=2)
setup(ext_modules=modules, include_dirs=[numpy.get_include()], py_modules=[])
"""


def _installed_contenders() -> list[str]:
    return [name for name in CONTENDERS if name not in ("sklearn", "blis") or find_spec(name)]


def _build(folder: Path) -> None:
    """The loops of each contender, and each example on our bindings and on SciPy's pointers."""
    for name in _installed_contenders():
        cimports, statements = CONTENDERS[name]
        loops = [
            LOOP.format(index=index, statement=each)
            for index, each in enumerate(statements.values())
        ]
        (folder / f"loops_{name}.pyx").write_text(
            MODULE.format(cimports=cimports, loops="".join(loops))
        )
    shutil.copy(HERE / "scipy_pointers.pxd", folder)
    for path in EXAMPLES.glob("*.pyx"):
        shutil.copy(path, folder)
        on_scipy = re.sub(r"from pyblasdnn cimport \w+", "cimport scipy_pointers", path.read_text())
        (folder / f"{path.stem}_on_scipy.pyx").write_text(on_scipy)
    settings = os.environ | {"CFLAGS": "-O2 -fopenmp", "LDFLAGS": "-fopenmp"}
    command = [sys.executable, "-P", "-c", BUILD, "build_ext", "--inplace", "--parallel", "2"]
    subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)


def _seconds(call: Callable[[], object]) -> float:
    started = perf_counter()
    call()
    return perf_counter() - started


def _padded(shape: tuple[int, ...], dtype: Any = float) -> Any:
    """An aligned array with a spare page along its second axis, so that threads, along the first,
    share no line.
    """
    threads, count, *rest = shape
    count += 4096 // (int(np.prod(rest)) * np.dtype(dtype).itemsize) + 1
    size = threads * count * int(np.prod(rest))
    memory = np.zeros(size + 64, dtype)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][:size].reshape(
        threads, count, *rest
    )


def _nanoseconds(routine: str, side: int, threads: int, rounds: int) -> dict[str, float]:
    """Each contender's time for one call.

    They take short turns, and the median of the differences counts.
    """
    by_rows, by_columns = _padded((threads, 3, side, side)), _padded((threads, 2, side, side))
    vectors, pivots = _padded((threads, 2, side)), _padded((threads, side), np.intc)
    by_rows[...] = by_columns[...] = np.eye(side)
    vectors[...] = 1
    runs = {
        name: partial(import_module(f"loops_{name}").run, list(CONTENDERS[name][1]).index(routine))
        for name in _installed_contenders()
        if routine in CONTENDERS[name][1]
    }

    def each_call(name: str, repeats: int) -> float:
        return (
            _seconds(lambda: runs[name](repeats, by_rows, by_columns.T, vectors, pivots)) / repeats
        )

    repeats = 1 + int(TURN_SECONDS / min(each_call("scipy", 200) for _ in range(3)))
    turns = [{name: 1e9 * each_call(name, repeats) for name in runs} for _ in range(3 * rounds)]
    scipy = median(turn["scipy"] for turn in turns)
    return {name: scipy + median(turn[name] - turn["scipy"] for turn in turns) for name in runs}


def _call_rows(rounds: int) -> Iterator[list[str]]:
    for threads, place in ((1, ""), (os.cpu_count() or 1, ", in a prange")):
        for routine, side in CASES:
            times = _nanoseconds(routine, side, threads, rounds)
            is_met = all(
                times.get(name, 0) <= times["scipy"] + more for name, more in ALLOWANCES.items()
            )
            cells = [f"{times[name]:.0f}" if name in times else "" for name in CONTENDERS]
            yield [f"{routine} of {side}{place}", *cells, "met" if is_met else "MISSED"]


def _gain_rows(rounds: int) -> Iterator[list[str]]:
    for routine in ("gemm", "gemv", "gemv.T"):
        times = [_nanoseconds(routine, side, 1, rounds) for side in SMALL_SIDES]
        for name in ("api_pointers", "api_views"):
            gains = [each["scipy"] / each[name] for each in times]
            verdict = "met" if geometric_mean(gains) >= 1.5 else "MISSED"
            yield [
                f"{routine}, {name}",
                *(f"{each:.2f}" for each in (*gains, geometric_mean(gains))),
                verdict,
            ]


def _example_rows(rounds: int) -> Iterator[list[str]]:
    problems = runpy.run_path(str(EXAMPLES / "problems.py"))
    for name, function, problem in (
        ("als", "fit", "plays"),
        ("lasso", "fit", "regression"),
        ("kalman", "filter", "tracking"),
    ):
        arguments = problems[problem]()
        ours, theirs = (
            partial(getattr(import_module(each), function), *arguments)
            for each in (name, f"{name}_on_scipy")
        )
        np.testing.assert_allclose(ours()[-1], theirs()[-1], rtol=1e-6, atol=1e-9)
        turns = [(_seconds(theirs), _seconds(ours)) for _ in range(5 * rounds)]
        gain = median(scipy / own for scipy, own in turns)
        milliseconds = [f"{1e3 * median(side):.2f}" for side in zip(*turns, strict=True)]
        yield [name, *milliseconds, f"{gain:.2f}", "met" if gain >= 0.97 else "MISSED"]


def measure_built(rounds: int) -> list[list[Any]]:
    """Tables, as pairs of headings and rows."""
    return [
        [["From Cython, in ns", *CONTENDERS, "Within 15 or 30 ns"], list(_call_rows(rounds))],
        [
            ["Gain over SciPy, by side", *map(str, SMALL_SIDES), "Mean", ">= 1.5"],
            list(_gain_rows(rounds)),
        ],
        [
            ["Cython example", "SciPy's ms", "Our ms", "Gain", ">= 0.97"],
            list(_example_rows(rounds)),
        ],
    ]


def measure(rounds: int) -> list[list[Any]]:
    with TemporaryDirectory() as folder:
        _build(Path(folder))
        sys.path.insert(0, folder)
        return measure_built(rounds)
