"""Sum, concat and split from Cython, on tensors of one to six axes."""

import ctypes
import random

import numpy as np
import pytest

from exports import BAD_ARGUMENT, LAYOUTS, OK, UNSUPPORTED
from support import (
    ROOT,
    assert_guards_intact,
    assert_sum,
    held,
    needs_onednn,
    primitives_in,
    script,
    values,
)
from tensor_calls import concat, split, tensor, tensor_of, weighted_sum

MODULES = ["cython_api", pytest.param("cython_onednn", marks=needs_onednn)]


@pytest.mark.parametrize("module", MODULES)
@pytest.mark.parametrize("rank", range(1, 7))
def test_any_rank_and_layout(module, rank):
    for seed in range(40):
        draw = random.Random(seed)
        shape, axis = [draw.choice([1, 2, 3, 5]) for _ in range(rank)], draw.randrange(-rank, rank)
        terms = [held(values(shape, "f4", index), draw.choice(LAYOUTS)) for index in range(3)]
        total, scales = (
            held(np.zeros(shape, "f4"), draw.choice(LAYOUTS)),
            draw.choice([None, [1, -2, 0.5]]),
        )
        assert weighted_sum(module, terms, scales, total) == OK
        assert_sum(total, terms, scales)
        assert_guards_intact(total)

        whole = values(shape, draw.choice(["f4", "f8", "c16", "u1", "i2", "i8"]), seed)
        pieces = np.split(whole, sorted(draw.choices(range(shape[axis] + 1), k=2)), axis)
        parts = [held(np.zeros_like(each), draw.choice(LAYOUTS)) for each in pieces]
        joined = held(np.zeros_like(whole), draw.choice(LAYOUTS))
        assert split(module, held(whole, draw.choice(LAYOUTS)), axis, parts) == OK
        assert concat(module, parts, axis, joined) == OK
        assert all(map(np.array_equal, [joined, *parts], [whole, *pieces]))
        assert_guards_intact(joined)


@pytest.mark.parametrize("module", MODULES)
def test_bad_arguments_write_nothing(module):
    x, out = np.ones((2, 3, 4), "f4"), np.zeros((2, 6, 4), "f4")
    statuses = [
        concat(module, [x, x], 0, out),
        concat(module, [x, x], 3, out),
        concat(module, [x, x[..., 1:]], 1, out),
        concat(module, [x, x.astype("i4")], 1, out),
        concat(module, [x, x[0]], 1, out),
        concat(module, [], 1, out),
        split(module, x, 1, [out[:, :2], out[:, 2:4]]),
        weighted_sum(module, [x, x], None, out),
        weighted_sum(module, [x, x.transpose(0, 2, 1)], None, out[:, :3]),
        weighted_sum(module, [np.ones([1] * 9, "f4")], None, out.ravel()[:1].reshape([1] * 9)),
    ]
    assert statuses == [BAD_ARGUMENT] * len(statuses)
    assert not out.any()


def test_a_tensor_without_strides_is_in_c_order():
    x = np.zeros((2, 3, 4))
    made = tensor(x, 3, (ctypes.c_ssize_t * 3)(*x.shape), None)
    assert made.strides[:3] == tensor_of(x).strides[:3] == list(x.strides)


@needs_onednn
def test_onednn_sums_only_float():
    assert weighted_sum("cython_onednn", [np.ones((2, 2))], None, np.ones((2, 2))) == UNSUPPORTED


@needs_onednn
@pytest.mark.slow
def test_onednn_says_that_it_ran_on_each_rank():
    code = """
        from tensor_calls import concat, split, weighted_sum
        for rank in range(1, 7):
            x = np.ones([3] * rank, "f4")
            wide, axis = np.zeros(2 * x.size, "f4").reshape(*x.shape[:-1], -1), rank - 1
            print("status", weighted_sum("cython_onednn", [x, x], [1, 2], x.copy()), flush=True)
            print("status", concat("cython_onednn", [x, x], axis, wide), flush=True)
            print("status", split("cython_onednn", wide, axis, [x, x.copy()]), flush=True)
    """
    sections = script(code, ONEDNN_VERBOSE="1", PYTHONPATH=str(ROOT / "tests")).split("status 0\n")[
        :-1
    ]
    assert list(map(primitives_in, sections)) == [{"sum"}, {"concat"}, {"reorder"}] * 6
