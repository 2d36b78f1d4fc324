"""Draws have NumPy's values, and leave the generator as NumPy's do."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.random import MT19937, PCG64, Generator, Philox, RandomState

import pyblasdnn as pb
from pyblasdnn._engine import tuning
from support import WRITEABLE_LAYOUTS, assert_guards_intact, failed_proofs, held, outcome, threads

SOURCES = {
    "Generator": lambda: Generator(PCG64(1)),
    "RandomState": lambda: RandomState(1),
    "Generator on MT19937": lambda: Generator(MT19937(1)),
    "RandomState on PCG64": lambda: RandomState(PCG64(1)),
}
each_source = pytest.mark.parametrize("source", SOURCES)


def state_of(generator):
    if isinstance(generator, RandomState):
        return pickle.dumps(generator.get_state(legacy=False))
    return pickle.dumps(generator.bit_generator.state)


def integers_call(chance, is_legacy):
    limits = np.iinfo(chance.choice("bBhHiIlL"))
    width = chance.randint(1, limits.bits)
    count = chance.choice([2**width, 2**width - 1, 2 ** (width - 1) + 1, 3 * 2**width // 4 + 1])
    low = chance.randint(limits.min, limits.max + 1 - count)
    if is_legacy:
        return f"g.randint({low}, {low + count}, n, '{limits.dtype}')"
    return f"g.integers({low}, {low + count - 1}, size=n, dtype=np.{limits.dtype}, endpoint=True)"


def any_call(chance, is_legacy):
    calls = ["g.random(n)", "g.uniform(-3, 0.1, n)", "g.standard_normal(n)", "g.permutation(n)"]
    calls += ["g.normal(2, 0.3, size=(n, 1))", "g.choice(1000, n)", "g.standard_normal()"]
    calls += [integers_call(chance, is_legacy) for _ in range(4)]
    if is_legacy:
        calls += ["g.rand(n, 2)", "g.randn(n)", "g.randint(9)"]
    else:
        calls += ["g.random(n, 'f4')", "g.standard_normal(n, np.float32)", "g.integers(9)"]
        calls += ["g.random(out=np.empty((n, 2), order='F'))"]
    return chance.choice(calls)


def history(source, seed):
    """The result of each of some calls, and the state after it."""
    chance = random.Random(seed)
    generator = SOURCES[source]()
    for _ in range(120):
        call = any_call(chance, isinstance(generator, RandomState))
        n = chance.choice([2, 700, 3000, 9000]) + chance.randrange(600)
        result = eval(call, {"np": np, "g": generator, "n": n})
        yield call, n, outcome(lambda result=result: result), state_of(generator)


@each_source
@pytest.mark.parametrize("count", [1, 2, 8])
def test_mixed_calls_give_the_same_values_and_states(source, count, level):
    expected = list(history(source, count))
    small_tasks = {"min_dropin_draws": 0, "min_parallel_draws": 0, "random_task_draws": 37}
    with threads(count), tuning.overridden(**small_tasks), pb.patch(only=["random"]):
        with pb.trace() as calls:
            for ours, theirs in zip(history(source, count), expected, strict=True):
                assert ours == theirs, ours[:2]
        assert sum(call.backend == "native" for call in calls) > 40 or failed_proofs()


@each_source
@pytest.mark.parametrize("call", ["random", "standard_normal", "permutation"])
def test_a_long_draw(source, call):
    plain, patched = SOURCES[source](), SOURCES[source]()
    expected = getattr(plain, call)(2_000_001)
    with threads(3), pb.patch(only=["random"]):
        assert getattr(patched, call)(2_000_001).tobytes() == expected.tobytes()
    assert state_of(patched) == state_of(plain)


@each_source
@pytest.mark.parametrize("call", ["random", "standard_normal"])
def test_threads_that_share_a_generator_each_get_one_stretch_of_it(source, call):
    plain, shared = SOURCES[source](), SOURCES[source]()
    expected = [getattr(plain, call)(40_001).tobytes() for _ in range(24)]
    with threads(2), pb.patch(only=["random"]), ThreadPoolExecutor(4) as pool:
        results = [x.tobytes() for x in pool.map(getattr(shared, call), [40_001] * 24)]
    assert sorted(results) == sorted(expected)
    assert state_of(shared) == state_of(plain)


@each_source
@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
@pytest.mark.parametrize(
    ("shape", "dtype"), [(900, "u1"), (900, "f4"), ((900, 7), "i2"), (900, "D")]
)
def test_a_shuffle_in_place(source, layout, shape, dtype):
    items = np.arange(np.prod(shape)).astype(dtype).reshape(shape)
    expected, ours = held(items, layout), held(items, layout)
    SOURCES[source]().shuffle(expected)
    with pb.patch(only=["random"]):
        SOURCES[source]().shuffle(ours)
    np.testing.assert_array_equal(ours, expected)
    assert_guards_intact(ours)


@each_source
@pytest.mark.parametrize(
    "call",
    [
        "g.random((-5000, -1))",
        "g.random(2**61)",
        "g.random((2**40, 2**40))",
        "g.random(5000, 'i8')",
        "g.random(5000, out=np.empty(4000))",
        "g.random(out=np.empty(9000)[::2])",
        "g.standard_normal(out=np.empty(5000, 'f4'))",
        "g.normal(0, -1, 5000)",
        "g.normal(0, -0.0, 5000)",
        "g.normal(np.nan, np.inf, 5000)",
        "g.normal(np.arange(5000), 1, 5000)",
        "g.uniform(1, 0, 5000)",
        "g.uniform(-1e308, 1e308, 5000)",
        "integers(5, 5, 5000)",
        "integers(5, 6, 5000)",
        "integers(-1, 5, 5000, 'u4')",
        "integers(0, 257, 5000, 'u1')",
        "integers(0, 2, 5000, bool)",
        "integers(0, 2.5, 5000)",
        "integers(np.int8(-3), np.uint64(9), 5000, int)",
        "integers(0, 9, 5000, np.dtype('>i4'))",
        "g.shuffle(np.broadcast_to(1, 5000))",
    ],
)
def test_odd_and_bad_calls_are_the_originals(source, call):
    def observed():
        generator = SOURCES[source]()
        integers = getattr(generator, "integers", None) or generator.randint
        names = {"np": np, "g": generator, "integers": integers}
        return outcome(lambda: eval(call, names)), state_of(generator)

    expected = observed()
    with pb.patch(only=["random"]):
        assert observed() == expected


def test_the_functions_of_the_module_are_taken():
    def draws():
        np.random.seed(3)
        return [np.random.randn(5001), np.random.rand(5001), np.random.randint(9, size=5001)]

    expected = draws()
    with pb.patch(only=["random"]), pb.trace() as calls:
        np.testing.assert_array_equal(draws(), expected)
    assert [call.backend for call in calls] == ["native"] * 3 or failed_proofs()


def test_another_bit_generator_is_left_alone():
    expected = Generator(Philox(1)).random(5000)
    with pb.patch(only=["random"]), pb.trace() as calls:
        np.testing.assert_array_equal(Generator(Philox(1)).random(5000), expected)
    assert [call.backend for call in calls] == ["numpy"]
