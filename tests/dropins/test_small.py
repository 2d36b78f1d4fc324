"""The part `small`: what its shortcuts give, and what they leave as it was."""

import cProfile
import gc
import pstats
import sys
import threading
import tracemalloc
import warnings

import numpy as np
import pytest

import pyblasdnn as pb
import small_expressions
from pyblasdnn._dropins.hooks.calls import count_shortcuts


@pytest.fixture
def patched():
    with pb.patch(only=["small"]):
        yield


def shortcuts_in(function):
    before = count_shortcuts()
    function()
    return count_shortcuts() - before


@pytest.mark.parametrize("first", range(0, 16_000, 4000))
def test_seeded_small_expressions(first):
    taken, differences = small_expressions.run_batch(range(first, first + 4000))
    assert differences == []
    assert taken > 1000


def test_shortcuts_go_with_their_part():
    a = np.ones(5)
    with pb.patch():
        assert shortcuts_in(lambda: (a + a).sum()) == 2
    with pb.patch(skip=["small"]):
        assert shortcuts_in(lambda: (a + a).sum()) == 0
    assert shortcuts_in(lambda: (a + a).sum()) == 0


def test_a_bound_method_takes_its_shortcut(patched):
    total = np.arange(5.0).sum
    assert shortcuts_in(total) == 1
    assert total() == 10


def test_an_error_in_place_is_reported_once_after_the_write(patched):
    a = np.array([1.0, 0.0])
    with np.errstate(divide="raise", invalid="ignore"), pytest.raises(FloatingPointError):
        a /= np.array([0.0, 2.0])
    assert a.tolist() == [np.inf, 0]


def test_an_error_reaches_the_programs_handler(patched):
    heard = []
    with np.errstate(all="call", call=lambda *error: heard.append(error)):
        assert shortcuts_in(lambda: np.log(np.zeros(3))) == 1
    assert heard == [("divide by zero", 1)]


def test_an_array_that_numpy_warns_of_writing_still_warns(patched):
    wide, _ = np.broadcast_arrays(np.ones((1, 3)), np.ones((1, 1, 3)))
    with pytest.warns(DeprecationWarning):
        wide += 1


def test_sums_follow_the_buffer_size():
    a = np.random.default_rng(0).integers(1 << 60, size=3000)
    with np.errstate():
        np.setbufsize(64)
        expected = a.mean()
        with pb.patch(only=["small"]):
            assert a.mean() == expected


def test_metadata_is_kept():
    a = np.ones(3, np.dtype(float, metadata={"unit": "m"}))
    expected = (a + a).dtype.metadata
    with pb.patch(only=["small"]):
        assert (a + a).dtype.metadata == expected


def test_an_explicit_byte_order_is_kept(patched):
    a = np.ones(3, np.dtype(float).newbyteorder("<"))
    assert np.zeros_like(a).dtype.byteorder == np.roll(a, 1).dtype.byteorder == "<"


def test_a_dtype_with_no_number_is_left(patched):
    scaled = np._core._multiarray_umath._get_sfloat_dtype()(2.0)
    a = np.ones(3).view(scaled)
    assert a.dtype.num == -1
    assert shortcuts_in(lambda: (a + a, np.logical_and(a, a), np.roll(a, 1))) == 0


def everyday_calls(a, whole, square, out):
    """Twenty calls that are taken, and some that are not or that fail."""
    np.multiply(a + 1, whole, out=out)
    np.where(a > 0, a, 0.5).sum() + a.mean() * np.std(square, axis=0).max()
    np.linalg.solve(square, a.dot(np.linalg.inv(square) @ square))
    np.roll(np.outer(a, a), 1, 0), np.clip(a, 0, 1), np.cross(a, a), np.argmax(a), np.stack([a, a])
    np.diff(a), np.linalg.norm(a), np.linalg.det(square)
    np.add(a, [1, 2, 3])
    try:
        with np.errstate(all="raise"):
            a / 0
    except FloatingPointError:
        pass


@pytest.mark.measures_memory
def test_a_million_calls_leak_nothing(patched):
    operands = (np.ones(3), np.arange(3), np.eye(3), np.empty(3))
    watched = (*operands, operands[0].dtype, operands[1].dtype, np.add, NotImplemented)
    assert shortcuts_in(lambda: everyday_calls(*operands)) >= 20
    tracemalloc.start()
    try:
        levels = []
        for repeats in (100, 50_000):
            for _ in range(repeats):
                everyday_calls(*operands)
            gc.collect()
            levels.append(([*map(sys.getrefcount, watched)], tracemalloc.get_traced_memory()[0]))
    finally:
        tracemalloc.stop()
    (references_before, bytes_before), (references_after, bytes_after) = levels
    assert references_after == references_before
    assert bytes_after - bytes_before < 20_000


@pytest.mark.measures_memory
def test_numpy_still_reuses_its_temporaries():
    a = np.ones(100_000)

    def peak():
        tracemalloc.start()
        try:
            (a + a) * 2.0 + a
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    plain = peak()
    with pb.patch(only=["small"]):
        assert shortcuts_in(peak) == 3
        assert peak() < plain + a.nbytes / 2


def test_cprofile_sees_the_methods(patched):
    a = np.ones(5)
    with cProfile.Profile() as profile:
        total = a.sum()
    assert total == 5
    assert (
        "<method 'sum' of 'numpy.ndarray' objects>"
        in pstats.Stats(profile).get_stats_profile().func_profiles
    )


def test_threads_fill_one_table_at_once(patched):
    wrong = []

    def work():
        for dtype in "bBhHiIlLfdFD" * 20:
            a = np.ones(600, dtype)
            if (a + a).sum() != 1200:
                wrong.append(dtype)

    workers = [threading.Thread(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert wrong == []


def test_a_warning_names_the_programs_line(patched):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert shortcuts_in(lambda: np.ones(2) / 0) == 1
    assert [each.filename for each in caught] == [__file__]
