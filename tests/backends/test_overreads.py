"""No kernel reads beyond an operand.

The sanitizers miss a load that the compiler's vectoriser adds.
"""

import mmap

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._dropins.registry import ROWS
from support import PATCH_THRESHOLDS, assert_product, threads, values, without_thresholds
from system import forbid_reading

GUARD_BYTES = 1 << 20


def before_a_guard(x):
    """A copy whose last byte is the last before unreadable pages."""
    size = -(-x.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, size + GUARD_BYTES), np.uint8)
    forbid_reading(pages.ctypes.data + size, GUARD_BYTES)
    result = pages[size - x.nbytes : size].view(x.dtype).reshape(x.shape)
    result[...] = x
    return result


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i4"])
def test_products(level, dtype):
    for m, k, n in np.random.default_rng(0).choice([1, 2, 3, 4, 7, 8, 17, 40], (60, 3)):
        a, b = (before_a_guard(values(shape, dtype)) for shape in ((m, k, 33), (k, n, 33)))
        stacks = np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0)
        dense = [before_a_guard(x[-1]) for x in stacks]
        turned = [before_a_guard(x.T).T for x in dense]
        for left, right in (stacks, [x[-1] for x in stacks], dense, turned, (dense[0], turned[1])):
            with without_thresholds("min_dropin"):
                assert_product(pb.matmul(left, right), left, right)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(8, 600), (37, 33), (9000, 40)])
def test_products_across_a_stack(level, dtype, shape):
    a, b = (before_a_guard(np.ones(shape, dtype)) for _ in "ab")
    with without_thresholds("min_dropin"):
        assert (pb.numpy.einsum("ij,ij->j", a, b) == shape[0]).all()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_rows_examples(level):
    for example in (
        example for row in ROWS if not row.rounds_differently for example in row.examples
    ):
        for dtype in example.dtypes:
            expected = example.run(dtype)
            with (
                threads(2),
                without_thresholds(*PATCH_THRESHOLDS),
                pb.patch(skip=["products", "linalg", "pools"]),
            ):
                found = example.run(dtype, before_a_guard)
            assert [np.asarray(x).tobytes() for x in found] == [
                np.asarray(x).tobytes() for x in expected
            ]
