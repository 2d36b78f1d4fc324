import os

import pytest

from pyblasdnn._runtime import scratch
from support import python


def test_this_build_checks_its_invariants():
    if not scratch.check_invariant(True):
        assert "PYBLASDNN_TEST_BUILD" not in os.environ
        pytest.skip("this is no test build")
    done = python(
        "-c", "from pyblasdnn._runtime import scratch; scratch.check_invariant(False)", check=False
    )
    assert done.returncode < 0
    assert "an invariant does not hold" in done.stderr
