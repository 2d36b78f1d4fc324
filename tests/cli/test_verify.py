"""`pyblasdnn run --verify`."""

import re

import numpy as np
import pytest

from pyblasdnn._dropins.verifying import promise
from pyblasdnn._dropins.verifying.copies import copied
from support import ROOT, python, values
from system import forks

# The network then leaves each line as it was.
BREAKS_SORT = """import numpy as np
from pyblasdnn._dropins.sorting import attempts
attempts.selection_network = lambda *_: np.zeros((0, 2), np.int32)
def work():
    a = np.tile(np.float32([3, 1, 2]), (9000, 1))
    a.sort()
    print(a[0], flush=True)
"""


def verify(folder, code, **environment):
    (folder / "main.py").write_text(code)
    return python(
        "-m", "pyblasdnn", "run", "--verify", "main.py", cwd=folder, check=False, **environment
    )


@pytest.mark.slow
def test_every_rows_examples_keep_the_promise(tmp_path):
    code = """
import warnings, numpy
from pyblasdnn._dropins.registry import ROWS
from support import PATCH_THRESHOLDS, held, threads, without_thresholds
warnings.simplefilter("ignore")
with threads(3), without_thresholds(*PATCH_THRESHOLDS):
    for example in (example for row in ROWS for example in row.examples):
        for dtype in example.dtypes:
            example.run(dtype), example.run(dtype, lambda x: held(x, "reversed"))
"""
    done = verify(tmp_path, code, PYTHONPATH=str(ROOT / "tests"))
    assert done.returncode == 0, done.stderr
    for op in (
        "matmul",
        "einsum",
        "inv",
        "fft",
        "setitem",
        "sort",
        "cumsum",
        "ndimage.correlate1d",
        "sparse.csr_matvec",
        "small",
    ):
        assert re.search(rf"\s{op} \d", done.stderr), op


@pytest.mark.slow
@pytest.mark.parametrize(
    "start",
    [
        "work()",
        pytest.param(
            "import multiprocessing as m; m.get_context('fork').Process(target=work).start()",
            marks=forks,
        ),
    ],
)
def test_a_wrong_attempt_is_caught_and_the_program_goes_on_with_it(tmp_path, start):
    done = verify(tmp_path, BREAKS_SORT + start)
    assert (done.returncode, done.stdout) == (3, "[3. 1. 2.]\n")
    assert (
        "MISMATCH at main.py:6: sort of float32 (9000, 3): 27,000 of 27,000 items differ"
        in done.stderr
    )


@pytest.mark.slow
def test_a_program_keeps_its_status_warnings_and_side_effects(tmp_path):
    code = """import sys, numpy as np
a, calls = np.ones((700, 700)), []
a += a
a @= a
np.apply_along_axis(lambda line: calls.append((a + a).size) or 0, 0, np.ones((300, 2)))
print(a[0, 0], len(calls), (a / 0)[0, 0])
sys.exit(7)"""
    done = verify(tmp_path, code)
    assert (done.returncode, done.stdout) == (7, "2800.0 2 inf\n")
    assert (
        done.stderr.count("RuntimeWarning") == done.stderr.count("main.py:6: RuntimeWarning") == 1
    )
    assert " 0 mismatched" in done.stderr


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize(
    "fault", [lambda x: 1.001 * x, lambda x: 0 * x, lambda x: np.nan * x], ids=["0.1%", "0", "NaN"]
)
def test_rounding_is_allowed_but_no_more(dtype, fault):
    a, b = abs(values((9, 300), dtype)).astype(dtype), abs(values((300, 9), dtype, 1)).astype(dtype)
    stack = values((5, 3, 3), dtype) + 9 * np.eye(3, dtype=dtype)
    for result, bound in (
        (a @ b, promise.product_bound(np.matmul, [a, b])),
        (np.linalg.inv(stack), promise.factoring_bound("inv", stack)),
    ):
        rounded, wrong = result * (1 + np.finfo(dtype).eps), result.copy()
        wrong[2] = fault(wrong[2])
        assert promise.difference(rounded, result)
        assert not promise.difference(rounded, result, bound)
        assert "items differ" in promise.difference(wrong, result, bound)


def test_copies_overlap_as_their_originals_do():
    a = np.arange(100.0)
    (first, second), options = copied(([a[1::2], a[:50]], {"out": a}))
    options["out"][3] = -1
    assert (first[1], second[3], a[3], first.strides) == (-1, -1, 3, (16,))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
@pytest.mark.parametrize("special", [np.inf, np.nan])
def test_items_that_are_not_finite_must_match(dtype, special):
    a, b = np.ones((4, 50), dtype), np.ones((50, 4), dtype)
    a[1, 3] = special
    stack = np.tile(np.eye(3, dtype=dtype), (4, 1, 1))
    stack[1, 0, 0] = np.nan
    with np.errstate(all="ignore"):
        for result, bound in (
            (a @ b, promise.product_bound(np.matmul, [a, b])),
            (np.linalg.inv(stack), promise.factoring_bound("inv", stack)),
        ):
            rounded, wrong = result.copy(), result.copy()
            rounded[0] *= 1 + np.finfo(dtype).eps
            wrong[1] = 7
            assert not promise.difference(rounded, result, bound)
            assert "items differ" in promise.difference(wrong, result, bound)


def test_a_float32_inverse_is_held_to_float64s_accuracy():
    stack = np.tile(np.float32([[1, 1], [1, 1.0001]]), (4, 1, 1))
    inverse = np.linalg.inv(stack)
    assert "items differ" in promise.difference(
        0 * inverse, inverse, promise.factoring_bound("inv", stack)
    )


@pytest.mark.slow
def test_a_warning_that_the_original_does_not_give_is_a_mismatch(tmp_path):
    code = """import warnings, numpy as np
from pyblasdnn._dropins.sorting import attempts
attempts.taken = lambda result, *details: warnings.warn("ours") or result
np.ones((9000, 3)).sort()
"""
    done = verify(tmp_path, code)
    assert done.returncode == 3
    assert "warned 'ours', and the original does not" in done.stderr


def test_a_shortcut_that_differs_from_the_original_is_a_mismatch(tmp_path):
    code = """import numpy as np
np._core._methods.umr_sum = lambda *_: np.float64(7)
print(np.ones(5).sum())
"""
    done = verify(tmp_path, code)
    assert (done.returncode, done.stdout) == (3, "5.0\n")
    assert "MISMATCH" in done.stderr
