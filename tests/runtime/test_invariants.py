import os
import signal

import pytest

from pyblasdnn._runtime import scratch
from support import python

WINDOWS_ABORT = 0xC0000409


def test_this_build_checks_its_invariants():
    if not scratch.check_invariant(True):
        assert "PYBLASDNN_TEST_BUILD" not in os.environ
        pytest.skip("this is no test build")
    done = python(
        "-c", "from pyblasdnn._runtime import scratch; scratch.check_invariant(False)", check=False
    )
    assert done.returncode in (-signal.SIGABRT, WINDOWS_ABORT)
    assert "an invariant does not hold" in done.stderr
