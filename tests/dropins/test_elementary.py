"""Our loops for exp, log, pow, sin and cos in float64."""

import numpy as np
import pytest

import elementary
import pyblasdnn as pb
from pyblasdnn._dropins.elementwise.vector_loops import functions_in_vectors
from support import WRITEABLE_LAYOUTS, assert_guards_intact, held, threads

each_function = pytest.mark.parametrize("name", elementary.MAKERS)


@each_function
def test_bits_and_warnings_are_numpys(name, level, team):
    rng = np.random.default_rng(0)
    with pb.patch(only=["elementwise", "small"]):
        expected_in_vectors = functions_in_vectors()
        for n in (31, 33, 64, 513, 1027, 30_001):
            for operands in elementary.cases(name, rng, n):
                elementary.check(name, operands)
        assert functions_in_vectors() == expected_in_vectors  # no proof has failed


@each_function
def test_one_odd_value_gives_its_own_warning_and_no_other(name, level):
    ufunc = getattr(np, name)
    with pb.patch(only=["elementwise", "small"]):
        for value in [*elementary.ODD, *np.negative(elementary.ODD), 1e-200, 1e-30]:
            for place in range(ufunc.nin):
                operands = [np.linspace(0.9, 1.1, 67) for _ in range(ufunc.nin)]
                operands[place][65] = value
                elementary.check(name, operands)


@each_function
@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
@pytest.mark.parametrize("shape", [(1500,), (130, 170)])
def test_in_place_and_strided(name, layout, shape):
    ufunc = getattr(np, name)
    operands = np.random.default_rng(0).uniform(0.1, 3, (ufunc.nin, *shape))
    expected = ufunc(*(held(x, layout) for x in operands))
    for place in range(ufunc.nin):
        laid_out = [held(x, layout) for x in operands]
        with threads(2), pb.patch(only=["elementwise", "small"]):
            ufunc(*laid_out, out=laid_out[place])
        np.testing.assert_array_equal(laid_out[place], expected)
        assert_guards_intact(laid_out[place])


@each_function
def test_the_kernel_runs_on_one_thread(name):
    ufunc = getattr(np, name)
    operands = [np.linspace(1, 2, 50_000)] * ufunc.nin
    with threads(1), pb.patch(only=["elementwise"]), pb.trace() as calls:
        if name not in functions_in_vectors():
            pytest.skip("NumPy's loop does not call a libm that we know")
        ufunc(*operands)
        assert name in functions_in_vectors()
    assert [call.kernel for call in calls] == ["elementary"]
