"""An exception from a signal handler reaches the program, wherever it falls, and leaves the patch
as it was.
"""

import pytest

from pyblasdnn._dropins.parts import PARTS
from support import ROOT, python
from system import on_posix

pytestmark = [pytest.mark.slow, on_posix("interval timers")]


def interrupted(what):
    return python(ROOT / "tests" / "interrupts.py", what, PYTHONPATH=str(ROOT / "tests")).stdout


@pytest.mark.parametrize("part", [part for part in PARTS if part not in ("memory", "pools")])
def test_exceptions_at_random_moments_arrive_and_leave_nothing(part):
    assert interrupted(part) == "ok\n"


def test_an_interrupted_patch_or_undo_is_whole_or_gone():
    assert interrupted("patching") == "ok\n"
