"""`pyblasdnn run --report`."""

import re
import threading
import weakref
from collections import Counter

import numpy as np
import pytest

from pyblasdnn._cli.report import ticker
from support import python
from system import forks

pytestmark = pytest.mark.slow


def report(folder, code, *arguments):
    (folder / "main.py").write_text(code)
    return python(
        "-m", "pyblasdnn", "run", "--report", "main.py", *arguments, cwd=folder, check=False
    )


def for_a_while(*lines, first=""):
    """A program that repeats some lines, from the fourth on, for half a second of CPU time."""
    start = f"import time, numpy as np; {first}\nstop = time.thread_time() + 0.5\n"
    return start + "while time.thread_time() < stop:\n" + "".join(f"    {x}\n" for x in lines)


def headline(text):
    """The shares that are taken, imports, and not reached."""
    pattern = r"Total time .*: (\d+)% in .* took, (\d+)% in start-up.* (\d+)% not reached"
    return [int(share) for share in re.search(pattern, text).groups()]


def shares(text, title):
    """A table's shares, added up by the first words of its rows."""
    table = text.partition(f"{title}\n")[2].partition("\n\n")[0]
    found = Counter()
    for share, name in re.findall(r"([\d.]+)%  (\S+)", table):
        found[name] += float(share)
    return found


@pytest.mark.parametrize(
    "line", ["np.random.standard_normal(4_000_000)", "np.resize(x, 6_000_000)"]
)
def test_time_in_calls_that_we_take_is_not_also_called_unreached(tmp_path, line):
    said = report(tmp_path, for_a_while(line, first="x = np.ones(500_000)")).stderr
    taken = shares(said, "Top lines taken")["main.py:4"]
    assert abs(headline(said)[0] - taken) < 5
    assert taken > shares(said, "Top lines not reached")["main.py:4"]


def test_time_in_shortcuts_is_taken(tmp_path):
    code = "import numpy as np; x = np.ones(4000)\nfor _ in range(150_000): x.std()"
    said = report(tmp_path, code).stderr
    assert shares(said, "Top lines taken")["main.py:2"] > 10


def test_it_gives_shares_sites_shapes_and_reasons(tmp_path):
    code = for_a_while("x @ x", first="import sys; x = np.ones((700, 700))")
    code += "x.astype('m8[s]').sum()\nprint(__name__, *sys.argv[1:]); sys.exit(3)"
    done = report(tmp_path, code, "--report", "x")
    assert (done.returncode, done.stdout) == (3, "__main__ --report x\n")
    taken, importing, left = headline(done.stderr)
    assert 98 <= taken + importing + left <= 102
    assert abs(shares(done.stderr, "Top lines taken")["main.py:4"] - taken) < 3
    assert abs(shares(done.stderr, "Top lines not reached")["(start-up"] - importing) < 1
    assert re.search(r"matmul +float64 +700x700, 700x700 .* native", done.stderr)
    assert re.search(
        r"sum +timedelta64\S* +700x700 +1 .*main.py:5 +this dtype is not acc", done.stderr
    )
    assert "<lambda>" not in done.stderr


def test_an_operator_that_holds_the_gil_gets_its_own_share(tmp_path):
    # With no system call in the loop, at which a busy machine would let the sampler in.
    code = "import numpy; n = 7**2000\nfor _ in range(50_000):\n    n * n\n    len('')\n"
    found = shares(report(tmp_path, code).stderr, "Top lines not reached")
    assert found["main.py:3"] > found.get("main.py:4", 0) + found.get("main.py:2", 0)


def test_it_claims_no_saving_that_it_has_not_measured(tmp_path):
    done = report(tmp_path, "import numpy as np\nfor _ in range(101): np.ones(1_250_000)")
    assert "`memory` reused 1 GB of freed arrays. `pyblasdnn compare --only memory`" in done.stderr


@pytest.mark.parametrize("method", [pytest.param("fork", marks=forks), "spawn"])
def test_workers_are_in_it(tmp_path, method):
    (tmp_path / "work.py").write_text(for_a_while("x @ x", first="x = np.ones((300, 300))"))
    code = (
        "import multiprocessing, numpy, runpy\n"
        "def work(_): runpy.run_path('work.py')\n"
        "if __name__ == '__main__':\n"
        f"    with multiprocessing.get_context({method!r}).Pool(2) as pool: pool.map(work, [0, 1])"
    )
    said = report(tmp_path, code).stderr
    assert re.search(r"of work in [23] processes", said)
    assert next(iter(shares(said, "Top lines taken"))) == "work.py:4"


def test_it_points_out_float32_that_becomes_float64(tmp_path):
    code = (
        "import numpy as np; x = np.ones((900, 900), 'f4')\n"
        "x * 2.0, x @ x\n"
        "x * np.float64(2)\n"
        "x @ np.ones((900, 9))\n"
    )
    table = report(tmp_path, code).stderr.partition("float32 turned into float64\n")[2]
    assert re.findall(r"main.py:(\d) +(\w+) +float32 900x900", table) == [
        ("3", "multiply"),
        ("4", "matmul"),
    ]


def test_its_reasons_are_the_real_ones(tmp_path):
    code = (
        "import numpy as np; from scipy import ndimage; x = np.ones((900, 900))\n"
        "np.pad(x, 3), np.pad(x, 3, 'reflect'), ndimage.shift(x, 0.5, order=2)"
    )
    said = report(tmp_path, code).stderr
    assert re.search(r"zoom_shift .* an option that our kernel does not have", said)
    assert "subclass" not in said
    assert "invalid" not in said


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            "tree.query_ball_point(points, 0.1, return_length=True)",
            r"query_ball_point .*workers=-1",
        ),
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
    assert "Executor" in call or "main.py:4" in "".join(lines.splitlines()[1:3])  # or imports
    assert re.search(expected, calls.splitlines()[1]), calls


def test_many_brief_calls_are_counted_from_a_sample(tmp_path):
    done = report(
        tmp_path,
        "import numpy as np\nx = np.ones((100, 2, 4))\ny = np.ones((4, "
        "8))\nfor _ in range(50_000): x @ y",
    )
    count = re.search(r"matmul +float64 +100x2x4, 4x8 +([\d,]+)", done.stderr)[1]
    assert 45_000 < int(count.replace(",", "")) < 55_000


@forks
def test_a_program_sees_no_thread_and_may_fork(tmp_path):
    code = (
        "import os, sys, threading, warnings, numpy\nwarnings.simplefilter('error')\n"
        "if not os.fork(): print(threading.active_count(), flush=True); os._exit(0)\n"
        "os.wait(); print(threading.active_count())"
    )
    done = report(tmp_path, code)
    assert (done.stdout, done.stderr.count("pyblasdnn report")) == ("1\n1\n", 1)


def test_a_sample_keeps_no_array_alive():
    """Or else the program's next array could not take its buffer."""

    def sampled():
        array = np.ones(3)
        return weakref.ref(array), ticker.current_stacks()

    reference, stacks = sampled()
    assert reference() is None
    assert stacks[threading.get_ident()].f_code.co_name == "sampled"
