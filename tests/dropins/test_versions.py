"""The patch on the versions that are installed, and on ones that it does not know."""

import re
import subprocess
from importlib import import_module

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._dropins import patching
from support import failed_proofs, python, script, threads

UNKNOWN = {
    "numpy": "import numpy; numpy.__version__ = '2.99.0'",
    "scipy": "import scipy; scipy.__version__ = '1.99.0'",
}


def test_no_part_is_off_on_the_installed_versions():
    """In CI's run on the newest releases, this is what notices that there is a new one."""
    for name in ("fft", "ndimage", "signal", "sparse", "spatial", "special"):
        import_module(f"scipy.{name}")
    with pb.patch():
        assert "untested" not in patching.limitations()
        failed_proofs()  # asserts that there are none, but where multiply-adds are fused


@pytest.mark.parametrize("name", ["sum", "prod", "max", "amax", "min", "amin", "any", "all"])
def test_functions_that_hold_their_own_reduce_are_reached(name):
    x = np.ones((5000, 20), bool if name in ("any", "all") else float)
    with threads(2), pb.patch(), pb.trace() as calls:
        getattr(np, name)(x, axis=1)
    assert [call.backend for call in calls] == ["native"]


def test_undo_gives_back_both_transforms_that_share_a_table():
    x = np.ones((300, 300), complex)
    with threads(2):
        for _ in range(2):
            with pb.patch(), pb.trace() as during:
                np.fft.fft(x), np.fft.ifft(x)
            with pb.trace() as after:
                np.fft.fft(x), np.fft.ifft(x)
            assert ([call.backend for call in during], after) == (["native"] * 2, [])


@pytest.mark.slow
def test_numpys_transforms_are_hooked_when_they_load_after_the_patch():
    code = """
        pb.set_num_threads(2)
        with pb.patch(), pb.trace() as calls:
            np.fft.fft(np.ones((600, 600), complex))
        print([call.backend for call in calls if call.op == "fft"])
    """
    assert script(code) == "['native']\n"


@pytest.mark.slow
@pytest.mark.parametrize("package", ["numpy", "scipy"])
@pytest.mark.parametrize("action", ["default", "error", "always"])
def test_an_unknown_version_gives_one_warning_and_no_error(package, action):
    code = f"""{UNKNOWN[package]}
import pyblasdnn
for _ in range(2):
    with pyblasdnn.patch():
        import scipy.ndimage, scipy.sparse
"""
    # SciPy has a warning of its own for a NumPy that is too new.
    said = python("-W", action, "-W", "ignore::UserWarning", "-c", code).stderr
    assert re.fullmatch(
        rf"pyblasdnn.* {package} \d.99.0 is untested, so .* `pyblasdnn check` .*\n",
        said,
        re.IGNORECASE,
    )


@pytest.mark.slow
@pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) >= "2.2.0", reason="NumPy 2.2 has no legacy promotion"
)
def test_legacy_promotion_is_left_to_numpy():
    code = "pb.set_num_threads(2); pb.patch(); print((np.ones(10**6, 'u1') + np.int64(100)).dtype)"
    assert script(code, NPY_PROMOTION_STATE="legacy") == "uint8\n"


@pytest.mark.slow
@pytest.mark.parametrize("is_patched_inside", [False, True])
def test_a_sub_interpreter_runs_as_without_us(is_patched_inside):
    pytest.importorskip("_testcapi")

    def printed(first):
        work = (
            "import numpy as np; x = np.ones((1000, 1000)); "
            "print((np.sort(x + x) @ x).sum(), flush=True)"
        )
        outside, inside = ("pass", first) if is_patched_inside else (first, "pass")
        code = (
            f"import os, _testcapi; {outside}; "
            f"_testcapi.run_in_subinterp({f'{inside}; {work}'!r}); os._exit(0)"
        )
        try:
            return python("-c", code, timeout=60, check=False).stdout
        except subprocess.TimeoutExpired:  # as NumPy's own import does on Windows
            return ""

    expected = printed("import numpy")
    if not expected:
        pytest.skip("this NumPy does not load in a sub-interpreter")
    assert printed("import pyblasdnn; pyblasdnn.patch()") == expected == "2000000000.0\n"
