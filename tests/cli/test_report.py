"""`pyblasdnn run --report`."""

import re
import threading
import weakref

import numpy as np
import pytest

from pyblasdnn._cli.report import ticker
from support import python

pytestmark = pytest.mark.slow


def report(folder, code, *arguments):
    (folder / "main.py").write_text(code)
    return python(
        "-m", "pyblasdnn", "run", "--report", "main.py", *arguments, cwd=folder, check=False
    )


def test_it_gives_shares_sites_and_reasons(tmp_path):
    code = (
        "import sys, numpy as np\n"
        "x = np.ones((700, 700))\n"
        "x @ x\n"
        "x.astype(np.longdouble).sum()\n"
        "print(__name__, *sys.argv[1:]); sys.exit(3)"
    )
    done = report(tmp_path, code, "--report", "x")
    assert (done.returncode, done.stdout) == (3, "__main__ --report x\n")
    shares = re.search(
        r"Total time [\d.]+ s: (\d+)% in .* took, (\d+)% in start-up.* (\d+)% not reached",
        done.stderr,
    )
    assert 98 <= sum(map(int, shares.groups())) <= 102
    assert re.search(r"[\d.]+%  main.py:3 +matmul", done.stderr)
    assert re.search(r"matmul +float64 +1 .* native", done.stderr)
    assert re.search(r"sum +float128 +1 .*main.py:4 +this dtype is not accelerated", done.stderr)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("tree.query(points, 8)", r"scipy.spatial.KDTree.query .*workers=-1"),
        ("sum(range(3_000_000))", r"%  sum\b"),  # which holds the GIL
        (
            "ThreadPoolExecutor().submit(np.linalg.eig, np.cov(points[:200])).result()",
            r"numpy.linalg.eig .*eigh",
        ),
    ],
)
def test_it_names_what_is_not_reached(tmp_path, call, expected):
    code = (
        "import time, numpy as np; from scipy.spatial import KDTree; "
        "from concurrent.futures import *\n"
        "points = np.random.default_rng(0).random((20_000, 3)); "
        "tree = KDTree(points); stop = time.time() + 1\n"
        "while time.time() < stop:\n"
        f"    {call}\n"
    )
    lines, calls = report(tmp_path, code).stderr.split("not reached\n")[1:3]
    assert "Executor" in call or "main.py:4" in lines.splitlines()[1]
    assert re.search(expected, calls.splitlines()[1]), calls


def test_it_says_what_memory_saved(tmp_path):
    done = report(tmp_path, "import numpy as np\nfor _ in range(101): np.ones(1_250_000)")
    assert re.search(
        r"`memory` reused 1 GB of freed arrays, which saved up to [\d.]+ s", done.stderr
    )


def test_many_brief_calls_are_counted_from_a_sample(tmp_path):
    done = report(
        tmp_path,
        "import numpy as np\nx = np.ones((100, 2, 4))\ny = np.ones((4, "
        "8))\nfor _ in range(50_000): x @ y",
    )
    assert 45_000 < int(re.search(r"in ([\d,]+) calls", done.stderr)[1].replace(",", "")) < 55_000


def test_a_program_sees_no_thread_and_may_fork(tmp_path):
    code = (
        "import os, sys, threading, warnings, numpy\nwarnings.simplefilter('error')\n"
        "if not os.fork(): print(sys.getswitchinterval(), flush=True); os._exit(0)\n"
        "os.wait(); print(threading.active_count())"
    )
    done = report(tmp_path, code)
    assert (done.stdout, done.stderr.count("pyblasdnn report")) == ("0.005\n1\n", 1)


def test_a_sample_keeps_no_array_alive():
    """Or else the program's next array could not take its buffer."""

    def sampled():
        array = np.ones(3)
        return weakref.ref(array), ticker.current_stacks()

    reference, stacks = sampled()
    assert reference() is None
    assert stacks[threading.get_ident()].f_code.co_name == "sampled"
