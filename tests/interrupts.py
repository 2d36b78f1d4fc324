"""Raises from a signal handler at seeded random moments in one part's calls: python
tests/interrupts.py PART.
"""

import gc
import random
import signal
import sys
import time
from functools import partial
from itertools import cycle

import numpy as np

import pyblasdnn as pb
from pyblasdnn._dropins import patching
from pyblasdnn._dropins.hooks.calls import count_shortcuts
from pyblasdnn._dropins.interceptor import is_proving
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.row import Through
from support import PATCH_THRESHOLDS, failed_proofs, without_thresholds

# Besides Ctrl-C and a timeout, a kind that an attempt might take for an invalid call. NumPy's and
# SciPy's own code would swallow some others, such as TypeError.
KINDS = cycle([TimeoutError, KeyboardInterrupt, IndexError])
ROUNDS = 24
rng = random.Random(0)
raised = []


def on_alarm(_number, frame):
    # Python prints and drops an exception in a generator that is being discarded, whoever's it is.
    if frame.f_code.co_name != "<genexpr>":
        raised.append(next(KINDS)("from the handler"))
        raise raised[-1]


def seconds_of(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def was_caught_upstream(error):
    """Whether SciPy's own `except Exception` took it, as that of `csc_array` does without us."""
    catching_frame = error.__traceback__.tb_frame
    return catching_frame.f_globals.get("__name__", "").startswith("scipy.")


def interrupt(call, within_seconds):
    """Make the call with an alarm set.

    If that goes off, its own exception must come out. Returns whether it did.
    """
    raised.clear()
    arrived = None
    try:
        signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-6, within_seconds))
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
        # Runs the handler, if the alarm went off at the last moment.
        signal.pthread_sigmask(signal.SIG_BLOCK, [])
    except BaseException as error:
        arrived = error
    if not (raised and was_caught_upstream(raised[0])):
        assert arrived is (raised[0] if raised else None), (call, raised, arrived)
    return arrived is not None


def bits_of(results):
    return [np.asarray(x).tobytes() for x in results]


def state():
    """What an attempt might leave changed.

    A partition shows whether we think that its order is free.
    """
    lines = np.sin(np.arange(4000.0)).reshape(40, 100)
    return (
        np.geterr(),
        is_proving(),
        bits_of([np.partition(lines, [3, 50]), np.partition(lines.ravel(), [3, 50])]),
    )


def check_example(row, example):
    run = partial(example.run, example.dtypes[0])
    expected, before, seconds = bits_of(run()), state(), seconds_of(run)
    count = 0
    with pb.patch(only=[row.part]):
        for turn in range(ROUNDS):
            # The first calls run the proof, which takes many times as long.
            count += interrupt(run, seconds * (6 if turn < ROUNDS // 3 else 1))
            is_in_part = row.part in ("linalg", "random")
            if is_in_part or row.name == "nanmedian" or "filtfilt" in str(example):
                # NumPy enters `errstate` in these, and may stay there with or without us.
                # It does so to seed a generator, and filtfilt calls np.linalg.solve.
                np.seterr(**before[0])
            assert state() == before, example
        with pb.trace() as calls:
            results = run()
        shortcuts_before = count_shortcuts()
        run()
        took_shortcuts = count_shortcuts() > shortcuts_before
    assert row.rounds_differently or bits_of(results) == expected, example
    is_off = (row.catches.name if isinstance(row.catches, Through) else row.name) in failed_proofs()
    is_taken = took_shortcuts or any(call.backend == "native" for call in calls)
    assert is_off or is_taken, (example, calls)
    return count


def is_any_hook_on():
    x = np.ones((60, 60))
    with pb.trace() as calls:
        x @ x, x.sum(0), x.T.copy(), x + x, x[x > 0], np.sort(x), np.linalg.det(x.reshape(-1, 2, 2))
    return bool(calls)


def check_patching():
    seconds = 0.01  # the first patch makes every hook
    for turn in range(60):
        yield interrupt(pb.patch, seconds)
        for handle in list(patching._active):
            interrupt(handle.undo, seconds / 4)
            handle.undo()
        assert not is_any_hook_on()
        if turn > 10:
            seconds = seconds_of(lambda: pb.patch().undo())
    with pb.patch():
        assert is_any_hook_on()
    assert patching.limitations() == ""


def main(part):
    gc.disable()  # a finaliser, too, would drop the exception
    signal.signal(signal.SIGALRM, on_alarm)
    pb.set_num_threads(2)
    with without_thresholds(*PATCH_THRESHOLDS):
        if part == "patching":
            pb.patch(only=["sorting"]).undo()  # and so would Python's own `import`, in places
            counts = list(check_patching())
        else:
            counts = [
                check_example(row, example)
                for row in ROWS
                if row.part == part
                for example in row.examples
            ]
    assert sum(counts) > len(counts) // 8, counts
    print("ok")


if __name__ == "__main__":
    main(sys.argv[1])
