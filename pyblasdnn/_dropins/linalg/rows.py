"""The rows for stacks of small matrices in `numpy.linalg`."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import Catcher, inner_loops
from pyblasdnn._dropins.hooks.inner_loops import LoopServer
from pyblasdnn._dropins.hooks.versions import NAMES_LOOPS_BY_SHAPE
from pyblasdnn._dropins.linalg import attempts, tuned
from pyblasdnn._dropins.row import Row

DEFINITE = "a + a.mT + 20 * np.eye(3, dtype=a.dtype)"


def _of_any_shape(name: str, server: LoopServer) -> list[Catcher]:
    """Catch a ufunc. NumPy 2.0 has one for wide matrices and one for tall, named at the `{}`."""
    infixes = ["_m", "_n"] if NAMES_LOOPS_BY_SHAPE else [""]
    targets = [f"numpy.linalg._umath_linalg:{name.format(infix)}" for infix in infixes]
    return [inner_loops(target, "dD", server) for target in targets]


ROWS = [
    Row(
        name="linalg.inv",
        catches=[
            inner_loops("numpy.linalg._umath_linalg:inv", "dD", attempts.INV_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:inv",
        also_needs=[tuned.min_linalg_count],
        examples=[Example(f"np.linalg.inv({DEFINITE})", (50, 3, 3))],
        rounds_differently=True,
    ),
    Row(
        name="linalg.solve",
        catches=[
            inner_loops("numpy.linalg._umath_linalg:solve", "dD", attempts.SOLVE_MATRIX_LOOP),
            inner_loops("numpy.linalg._umath_linalg:solve1", "dD", attempts.SOLVE_VECTOR_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:solve",
        also_needs=[tuned.min_linalg_count],
        examples=[Example(f"np.linalg.solve({DEFINITE}, a)", (50, 3, 3))],
        rounds_differently=True,
    ),
    Row(
        name="linalg.det",
        catches=[
            inner_loops("numpy.linalg._umath_linalg:det", "dD", attempts.DET_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:det",
        also_needs=[tuned.min_linalg_count],
        examples=[Example(f"np.linalg.det({DEFINITE})", (50, 3, 3))],
        rounds_differently=True,
    ),
    Row(
        name="linalg.slogdet",
        catches=[
            inner_loops("numpy.linalg._umath_linalg:slogdet", "dD", attempts.SLOGDET_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:slogdet",
        also_needs=[tuned.min_linalg_count],
        examples=[Example(f"np.linalg.slogdet({DEFINITE})", (50, 3, 3))],
        rounds_differently=True,
    ),
    Row(
        name="linalg.cholesky",
        catches=[
            inner_loops(
                "numpy.linalg._umath_linalg:cholesky_lo", "dD", attempts.CHOLESKY_LOWER_LOOP
            ),
            inner_loops(
                "numpy.linalg._umath_linalg:cholesky_up", "dD", attempts.CHOLESKY_UPPER_LOOP
            ),
        ],
        matches="numpy/linalg/umath_linalg.cpp:cholesky",
        also_needs=[tuned.min_linalg_count],
        examples=[Example(f"np.linalg.cholesky({DEFINITE})", (50, 3, 3))],
        rounds_differently=True,
    ),
    Row(
        name="linalg.eigh",
        catches=[
            inner_loops("numpy.linalg._umath_linalg:eigh_lo", "dD", attempts.EIGH_LOOP),
            inner_loops("numpy.linalg._umath_linalg:eigh_up", "dD", attempts.EIGH_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:eigh_wrapper",
        also_needs=[tuned.min_linalg_count],
        examples=[Example("np.linalg.eigh(a)", (50, 3, 3))],
    ),
    Row(
        name="linalg.eigvalsh",
        catches=[
            inner_loops("numpy.linalg._umath_linalg:eigvalsh_lo", "dD", attempts.EIGVALSH_LOOP),
            inner_loops("numpy.linalg._umath_linalg:eigvalsh_up", "dD", attempts.EIGVALSH_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:eigh_wrapper",
        also_needs=[tuned.min_linalg_count],
        examples=[Example("np.linalg.eigvalsh(a)", (50, 3, 3))],
    ),
    Row(
        name="linalg.svd",
        catches=[
            *_of_any_shape("svd{}", attempts.SINGULAR_VALUES_LOOP),
            *_of_any_shape("svd{}_s", attempts.SVD_LOOP),
            *_of_any_shape("svd{}_f", attempts.SVD_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:svd_wrapper",
        also_needs=[tuned.min_linalg_count],
        examples=[
            Example("np.linalg.svd(a)", (50, 3, 5), dtypes="dfD"),
            Example("np.linalg.svd(a, full_matrices=False)", (50, 5, 3), dtypes="dfD"),
            Example("np.linalg.svd(a, compute_uv=False)", (50, 5, 3), dtypes="dfD"),
        ],
    ),
    Row(
        name="linalg.qr",
        catches=[
            *_of_any_shape("qr_r_raw{}", attempts.REFLECTORS_LOOP),
            inner_loops("numpy.linalg._umath_linalg:qr_reduced", "dD", attempts.REDUCED_Q_LOOP),
            inner_loops("numpy.linalg._umath_linalg:qr_complete", "dD", attempts.COMPLETE_Q_LOOP),
        ],
        matches="numpy/linalg/umath_linalg.cpp:qr_r_raw",
        also_needs=[tuned.min_linalg_count],
        examples=[
            Example("np.linalg.qr(a)", (50, 3, 5), dtypes="dfD"),
            Example("np.linalg.qr(a, 'complete')", (50, 5, 3), dtypes="dfD"),
        ],
    ),
]
