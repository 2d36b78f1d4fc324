"""NumPy's and SciPy's own installed tests, run against the drop-ins.

Those that fail without us do not count.
"""

import json
import os
from typing import NamedTuple

import pytest

from support import ROOT, python


class Suite(NamedTuple):
    through: str
    modules: list
    selection: str
    always_hit: list
    hit_without_thresholds: list


# These need many gigabytes, or minutes.
NOT_HUGE = (
    "not huge and not big_stride and not large_concatenate and not 2gb and not 4gb and not blas64"
)
CORE = "multiarray umath ufunc numeric einsum shape_base mem_overlap"
SUITES = {
    "patch": Suite(
        "patch",
        [
            *(f"numpy._core.tests.test_{name}" for name in CORE.split()),
            "numpy.linalg.tests.test_linalg",
        ],
        NOT_HUGE,
        ["matmul", "dot", "sum", "add"],
        [
            "einsum",
            "inner",
            "vecdot",
            "concatenate",
            "copy",
            "reshape",
            "ravel",
            "array",
            "astype",
            "where",
            "max",
            "exp",
            "inv",
            "det",
        ],
    ),
    "indexing": Suite(
        "patch",
        [f"numpy._core.tests.test_{name}" for name in ("indexing", "indexerrors", "item_selection")]
        + [
            f"numpy.lib.tests.test_{name}"
            for name in ("function_base", "nanfunctions", "histograms", "arraysetops")
        ]
        + ["numpy.fft"],
        NOT_HUGE,
        ["getitem"],
        [
            "setitem",
            "take",
            "nonzero",
            "bincount",
            "searchsorted",
            "interp",
            "partition",
            "cumsum",
            "fft",
        ],
    ),
    "filters": Suite(
        "patch",
        [
            f"scipy.ndimage.tests.test_{name}"
            for name in ("filters", "morphology", "interpolation", "splines")
        ]
        + [f"scipy.signal.tests.test_{name}" for name in ("upfirdn", "signaltools")],
        NOT_HUGE,
        ["sum"],  # their images are smaller than our thresholds
        [
            f"ndimage.{name}"
            for name in (
                "correlate",
                "rank_filter",
                "binary_erosion",
                "zoom_shift",
                "spline_filter1d",
            )
        ]
        + ["ndimage.correlate1d"]
        + [f"signal.{name}" for name in ("convolve2d", "upfirdn", "sosfilt", "lfilter")],
    ),
    "transforms": Suite(
        "patch",
        [
            "scipy.fft.tests",
            "scipy.sparse.tests.test_base",
            "scipy.spatial.tests.test_distance",
            "scipy.sparse.linalg._isolve.tests.test_lgmres",
        ],
        "not test_base or matvec or matmat or matmul or test_dot or test_mul_ or rmul",
        [],
        [
            "fft.c2c",
            "fft.r2c",
            "fft.dct",
            "sparse.csr_matvec",
            "sparse.csr_matvecs",
            "cdist",
            "pdist",
        ],
    ),
    "namespace": Suite(
        "namespace",
        [
            f"numpy._core.tests.test_{name}"
            for name in ("multiarray", "numeric", "einsum", "shape_base", "ufunc")
        ]
        + [f"numpy.lib.tests.test_{name}" for name in ("shape_base", "function_base")],
        "(matmul or dot or einsum or concatenate or stack or average or test_sum "
        f"or test_mean) and {NOT_HUGE}",
        ["dot", "concatenate", "stack", "hstack", "vstack", "column_stack"],
        ["matmul", "tensordot", "sum", "average"],
    ),
    "scipy": Suite(
        "namespace",
        ["scipy.linalg.tests.test_blas", "scipy.linalg.tests.test_fblas"],
        "gemm or gemv or axpy or get_blas_funcs",
        [prefix + routine for prefix in "sdcz" for routine in ("gemm", "gemv", "axpy")],
        [],
    ),
}
# Each test that cannot pass, by a part of its name, with the reason.
EXCUSED_IN_NAMESPACE = {
    "test_c_func_dispatcher_text_signature": "expects __wrapped__ to be NumPy's C function; "
    "ours is its dispatcher",
}
EXCUSED_WITHOUT_THRESHOLDS = {}


def run_suite(folder, *arguments):
    python(
        "-m",
        "pytest",
        "-q",
        "-p",
        "upstream_plugin",
        "-p",
        "no:cacheprovider",
        "-c",
        os.devnull,
        "--tb=line",
        "--capture=sys",  # files for each test's output are slow under Wine
        f"--results={folder / 'results.json'}",
        "-m",
        "not slow",
        *arguments,
        cwd=folder,
        timeout=3000,
        check=False,
        PYTHONPATH=str(ROOT / "tests"),
    )
    results = json.loads((folder / "results.json").read_text())
    (folder / "results.json").unlink()
    return results["hits"], results["outcomes"]


@pytest.mark.slow
@pytest.mark.upstream
@pytest.mark.parametrize("options", [[], ["--no-thresholds"]], ids=["as_shipped", "no_thresholds"])
@pytest.mark.parametrize("name", SUITES)
def test_upstream_suite_passes_on_our_kernels(tmp_path, name, options):
    suite = SUITES[name]
    modules = ["--pyargs", *suite.modules]
    hits, outcomes = run_suite(
        tmp_path, f"--through={suite.through}", *options, "-k", suite.selection, *modules
    )
    assert all(
        hits.get(op) for op in suite.always_hit + suite.hit_without_thresholds * bool(options)
    ), hits
    excused = [
        *(EXCUSED_IN_NAMESPACE if suite.through == "namespace" else ()),
        *(EXCUSED_WITHOUT_THRESHOLDS if options else ()),
    ]
    failed = {
        test: text
        for test, text in outcomes.items()
        if text != "passed" and not any(map(test.__contains__, excused))
    }
    assert len(outcomes) > 50 + len(failed)
    if failed:
        functions = {test.rpartition("::")[2].partition("[")[0] or "collected" for test in failed}
        _, plain = run_suite(tmp_path, "--through=nothing", "-k", " or ".join(functions), *modules)
        assert not {
            test: text for test, text in failed.items() if plain.get(test, "passed") == "passed"
        }
