"""Where the original would be quicker, we leave the call to it, or do no more work than it does.

Nothing is timed.
"""

import os
import sys
import threading
import time

import numpy as np
import pytest
from scipy import fft, ndimage, sparse
from scipy.spatial import distance

import pyblasdnn as pb
from data_kinds import KINDS, values_of_kind
from pyblasdnn._dropins import floats
from pyblasdnn._dropins.declined import Declined
from support import IS_FREE_THREADED, assert_unchanged, script, taking, threads, values
from system import PIN_TO_ONE_CPU, on_linux

X = values((500, 500), "f8")
RAIN = np.where(X > 1.3, X, 0).ravel()
SLOPE = np.arange(10_000.0).reshape(100, 100)


def last_record(call, count=2):
    with threads(count), pb.patch(skip=["pools"]), pb.trace() as calls:
        call()
    return calls[-1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u1", "u4"])
@pytest.mark.parametrize(
    ("shape", "axis"), [((200_001,), None), ((30, 4000), 1), ((3001, 40), 0), ((300, 400), 0)]
)
def test_quantiles_of_every_kind_of_data(kind, dtype, shape, axis, level):
    a = values_of_kind(kind, np.prod(shape), dtype, 0).reshape(shape)
    assert_unchanged(lambda: np.median(a, axis))
    assert_unchanged(lambda: np.percentile(a, [0.01, 5, 50, 99.999, 100], axis))


def test_a_median_of_repeated_values_needs_no_partition_of_numpys():
    with threads(2), pb.patch(), pb.trace() as calls:
        np.median(RAIN)
    assert [call.kernel for call in calls if call.op == "partition"] == ["selection"]


@pytest.mark.parametrize(
    ("call", "count"),
    [
        (lambda: RAIN.copy().sort(kind="quicksort"), 2),
        (lambda: np.interp(SLOPE.ravel().repeat(20), np.linspace(0, 1e4, 50), X[0, :50]), 1),
        (lambda: ndimage.median_filter(SLOPE, 31), 1),
        (lambda: ndimage.shift(X, 450, order=1, mode="nearest"), 2),
        (lambda: ndimage.binary_erosion(X > -5, np.ones((21, 21)), mask=X > 3), 2),
    ],
)
def test_calls_that_the_original_is_quick_on_are_left(call, count):
    assert last_record(call, count).reason == Declined.NO_FASTER.value


@pytest.mark.parametrize(
    ("part", "call"),
    [
        ("sorting", lambda: np.sort(RAIN)),
        ("sorting", lambda: np.unique(RAIN)),
        ("sorting", lambda: np.sort(RAIN.reshape(500, 500))),
        ("distances", lambda: distance.cdist(RAIN.reshape(50, -1)[:9], RAIN.reshape(50, -1)[:9])),
        ("distances", lambda: distance.pdist(RAIN.reshape(50, -1)[:17])),
    ],
)
def test_repeated_values_and_a_few_long_points_are_not_attempted(part, call):
    with threads(2), pb.patch(only=[part]), pb.trace() as calls:
        call()
    assert calls == []


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_a_sparse_matrix_of_mostly_empty_rows_is_left(form):
    places = np.random.default_rng(0).integers([[50], [100]], size=(2, 20_000)) * [[1000], [1]]
    matrix = sparse.coo_array((np.ones(20_000), places), (50_000, 100)).asformat(form)
    matrix = sparse.hstack([matrix] * 5).asformat(form)
    assert last_record(lambda: matrix @ X[:, :32].copy()).reason == Declined.EMPTY_ROWS.value


@pytest.mark.parametrize(
    "call",
    [
        lambda: RAIN.take(np.arange(-900_000, 900_000, 7), mode="wrap"),
        lambda: np.bincount(np.arange(RAIN.size) % 100, np.where(RAIN > 3, np.nan, RAIN)),
        lambda: np.exp(-300 * abs(X)).astype("f4"),
    ],
)
def test_work_is_not_done_twice(call):
    assert last_record(call).backend == "native"
    assert_unchanged(call)


@pytest.mark.parametrize("place", [0, 5, 20_000, 149_999, 249_999])
@pytest.mark.parametrize("step", [1, 2])
def test_argmax_stops_at_the_first_nan(place, step):
    a = np.repeat(X.ravel(), step)[::step]
    a[[place, -1]] = np.nan
    with taking():
        assert (a.argmax(), a.argmin()) == (place, place)


def test_a_sum_of_slices_keeps_numpys_choice_between_two_nans():
    a = np.where(X > 2, np.nan, X)
    b = np.where(X > 1, -np.nan, X)
    assert_unchanged(lambda: a[:-2, 1:-1] + b[:-2, 1:-1])
    assert_unchanged(
        lambda: np.multiply(b[:-2, 1:-1], a[:-2, 1:-1], out=np.empty((498, 498), order="F"))
    )
    assert_unchanged(lambda: a.copy()[:-2, 1:-1].__iadd__(b[:-2, 1:-1]))


def test_a_sum_of_slices_does_not_search_its_operands():
    before = floats.searched_bytes()
    with taking():
        X[:-2, 1:-1] + X[2:, 1:-1]
    assert floats.searched_bytes() == before


@pytest.mark.parametrize("density", [0.01, 0.5, 0.999])
@pytest.mark.parametrize("function", [ndimage.binary_erosion, ndimage.binary_dilation])
def test_morphology_that_stops_early(density, function, level):
    mask = np.random.default_rng(0).random((200, 300)) < density
    disk = np.hypot(*np.mgrid[-6:7, -6:7]) < 6.5
    assert_unchanged(lambda: function(mask, disk))
    assert_unchanged(
        lambda: function(mask, disk[3:-3], iterations=3, brute_force=True, mask=X[:200, :300] > 0)
    )


@pytest.mark.skipif(IS_FREE_THREADED, reason="there is no GIL to wait for")
@pytest.mark.parametrize("call", [np.sort, np.argsort, lambda x: np.partition(x, 9), fft.rfft2])
def test_tasks_that_call_python_are_not_run_beside_a_busy_thread(call):
    assert last_record(lambda: call(X)).backend == "native"
    is_busy, done = threading.Event(), threading.Event()

    def count():
        while not done.is_set():
            if time.thread_time() > 0.05:
                is_busy.set()

    thread = threading.Thread(target=count)
    thread.start()
    try:
        is_busy.wait()
        assert last_record(lambda: call(X)).reason == Declined.BUSY_THREAD.value
    finally:
        done.set()
        thread.join()
    assert last_record(lambda: call(X)).backend == "native"


WORKER_TIME = """
    import os, time
    def workers_share(step, seconds):
        "The CPU time of the other threads over this one's, while it takes steps for so long."
        own, total = time.thread_time(), time.process_time()
        while time.thread_time() < own + seconds:
            step()
        return (time.process_time() - total) / (time.thread_time() - own) - 1
"""


@pytest.mark.slow
@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two CPUs")
def test_workers_do_not_spin_between_brief_calls_that_are_far_apart():
    code = f"""{WORKER_TIME}
    pb.set_num_threads(2)
    pb.patch()
    x = np.ones(10_000)
    def step():
        np.exp(x)
        until = time.thread_time() + 0.002
        while time.thread_time() < until:
            pass
    workers_share(step, 0.05)
    print(workers_share(step, 0.4))
    """
    assert float(script(code, OPENBLAS_NUM_THREADS="1")) < 0.2


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS pins no thread")
@pytest.mark.slow
def test_a_team_that_gets_no_core_stops_being_used():
    """Two threads on one core, which the team cannot know, are as a process on every core."""
    code = f"""
        import os, threading, time
        from pyblasdnn._dropins.python_tasks import on_team
        from pyblasdnn._runtime import team
        {PIN_TO_ONE_CPU}
        x, members = np.ones(20_000), set()
        def task(_):
            members.add(threading.get_ident())
            np.sin(x)
        deadline, was_alone = time.monotonic() + 60, False
        while not was_alone and time.monotonic() < deadline:
            members.clear()
            was_crowded = team.is_crowded()
            on_team(task, 8, 2)
            was_alone = was_crowded and team.is_crowded()
        print(was_alone, len(members))
        time.sleep(2)
        print(team.is_crowded())
    """
    assert script(code, OPENBLAS_NUM_THREADS="1") == "True 1\nFalse\n"


@on_linux("a count of voluntary switches")
@pytest.mark.slow
def test_a_worker_that_waits_for_something_else_is_not_crowded():
    """A process that is stopped now and then loses its time in the same way."""
    code = """
        import time
        from pyblasdnn._dropins.python_tasks import on_team
        from pyblasdnn._runtime import team
        verdicts = set()
        for _ in range(30):
            on_team(lambda _: time.sleep(0.01), 4, 2)
            verdicts.add(team.is_crowded())
        print(verdicts)
    """
    assert script(code, OPENBLAS_NUM_THREADS="1", OMP_WAIT_POLICY="passive") == "{False}\n"


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axis", [0, 1, 2, (0, 2)])
def test_a_sum_with_a_nan_searches_only_the_terms_of_that_result(order, axis):
    a = values((40, 50, 60), "f8").copy(order)
    a[7, 8, 9] = np.nan
    before = floats.searched_bytes()
    with taking():
        total = a.sum(axis)
    assert floats.searched_bytes() - before == a.nbytes / total.size
    for other in [(8, 8, 9), (7, 9, 9), (7, 8, 10), (39, 49, 59)]:
        a[other] = -np.nan
        assert_unchanged(lambda: a.sum(axis))
