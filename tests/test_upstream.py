"""NumPy's and SciPy's own installed tests, run against the drop-ins."""

import json
import os

import pytest

from support import ROOT, python

SUITES = {
    "numpy": (
        [f"numpy._core.tests.test_{name}" for name in ("multiarray", "numeric", "einsum", "shape_base", "ufunc")]
        + [f"numpy.lib.tests.test_{name}" for name in ("shape_base", "function_base")],
        "(matmul or dot or einsum or concatenate or stack or average or test_sum or test_mean)"
        " and not huge and not big_stride and not large_concatenate and not 2gb",
        ["matmul", "dot", "concatenate", "stack", "hstack", "vstack", "column_stack"],
        ["tensordot", "sum", "average"],
    ),
    "scipy": (
        ["scipy.linalg.tests.test_blas", "scipy.linalg.tests.test_fblas"],
        "gemm or gemv or axpy or get_blas_funcs",
        [prefix + routine for prefix in "sdcz" for routine in ("gemm", "gemv", "axpy")],
        [],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("thresholds", [[], ["--no-thresholds"]], ids=["as_shipped", "no_thresholds"])
@pytest.mark.parametrize("suite", SUITES)
def test_upstream_suite_passes_on_our_kernels(tmp_path, suite, thresholds):
    modules, selection, always_hit, hit_without_thresholds = SUITES[suite]
    python(
        "-m", "pytest", "-q", "-p", "upstream_plugin", "-p", "no:cacheprovider", "-c", os.devnull,
        f"--hits={tmp_path / 'hits.json'}", *thresholds, "-k", selection, "--pyargs", *modules,
        cwd=tmp_path, timeout=1800, PYTHONPATH=str(ROOT / "tests"),
    )  # fmt: skip
    hits = json.loads((tmp_path / "hits.json").read_text())
    assert all(hits.get(name) for name in always_hit + hit_without_thresholds * bool(thresholds)), hits
