"""FFTs, sparse products and distances, on seeded random calls."""

import operator

import numpy as np
import pytest
from scipy import fft, sparse
from scipy.spatial import distance

import pyblasdnn as pb
from calls import assert_same_on_random_calls, assert_small_peak
from support import taking

NORMS = [None, "ortho", "forward"]


def axes_and_length(draw, name, x):
    if name.endswith("n"):
        return {"axes": draw.choice([None, draw.sample(range(x.ndim), draw.randint(1, x.ndim))])}
    return {"axis": draw.randrange(x.ndim), "n": draw.choice([None, None, 16, 37])}


def numpy_transform(draw):
    name = draw.choice(["fft", "ifft", "rfft", "irfft", "hfft", "fftn", "rfftn", "irfftn"])
    x = draw.array(draw.shape(2, 3), draw.choice("fd" if name[0] == "r" else "fdFD"))
    return getattr(np.fft, name), [x], {"norm": draw.choice(NORMS)} | axes_and_length(draw, name, x)


def scipy_transform(draw):
    name = draw.choice(
        ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct", "dst"]
    ) + draw.choice(["", "n"])
    x = draw.array(
        draw.shape(2, 4), draw.choice("fd" if name[0] == "r" or "ih" in name else "fdFD")
    )
    options = {"norm": draw.choice(NORMS), "overwrite_x": draw.random() < 0.3 and x.flags.writeable}
    if "fft" not in name:
        options["type"] = draw.randint(1, 4)
    return getattr(fft, name), [x], options | axes_and_length(draw, name, x)


def sparse_product(draw):
    code, (rows, depth) = draw.choice("fdFD"), draw.shape(2, 2)
    dense = np.where(
        draw.numbers.random((rows, depth)) < draw.choice([0.02, 0.3]),
        draw.values((rows, depth), code),
        0,
    )
    matrix = draw.choice([sparse.csr_array, sparse.csr_matrix, sparse.csc_array])(dense)
    if draw.random() < 0.5:
        matrix.indices, matrix.indptr = (
            matrix.indices.astype(np.int64),
            matrix.indptr.astype(np.int64),
        )
    cols = draw.choice([[], [], [1], [2], [3], [7], [16], [45], [131]])
    if draw.random() < 0.2:
        return operator.matmul, [draw.array([*cols, rows], code), matrix], {}
    return operator.matmul, [matrix, draw.array([depth, *cols], draw.choice(code * 5 + "fdl"))], {}


def distances(draw):
    (m, depth), n, code = draw.shape(2, 2), draw.randint(1, 90), draw.choice("dddfBl")
    x, y = draw.array((m, depth), code), draw.array((n, depth), draw.choice(code * 3 + "d"))
    metric = draw.choice(["euclidean", "sqeuclidean", "cityblock", "chebyshev"])
    if draw.random() < 0.5:
        return distance.pdist, [x, metric], {}
    return (
        distance.cdist,
        [x, y, metric],
        {"out": draw.array((m, n), "d")} if draw.random() < 0.3 else {},
    )


@pytest.mark.parametrize("maker", [numpy_transform, scipy_transform])
def test_transforms_keep_their_bits(maker):
    assert_same_on_random_calls(maker, "fft", "fft")


def test_sparse_products_keep_their_bits(level):
    assert_same_on_random_calls(sparse_product, "sparse", level)


def test_distances_keep_their_bits(level):
    assert_same_on_random_calls(distances, "distances", level)


@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "call", ["fft.irfft2(a + 0j)", "np.fft.fft2(a)", "distance.pdist(a.reshape(6000, -1)[:, :9])"]
)
def test_they_need_no_more_memory_than_the_original(call):
    assert_small_peak(
        "from scipy import fft; from scipy.spatial import distance; a = np.ones((3000, 3000))", call
    )


def test_ufuncs_that_share_their_loops_are_hooked_once_and_let_go():
    x = np.ones((64, 1024), complex)
    for _ in range(2):
        with taking(), pb.trace() as calls:
            np.fft.ifft(np.fft.fft(x))
        with pb.trace() as later:
            np.fft.ifft(np.fft.fft(x))
        assert ([call.op for call in calls].count("fft"), later) == (2, [])
