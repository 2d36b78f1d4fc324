"""The sizes from which docs/drop-ins.md says that calls are taken, each from both sides."""

import numpy as np
import pytest
from scipy import fft, ndimage, sparse
from scipy.spatial import distance

import pyblasdnn as pb
from support import failed_proofs, threads, values


def x(*shape, dtype="f8"):
    return values(shape, dtype)


def sparse_times(form, terms, *cols):
    """With 10 terms in each row."""
    rows = terms // 10
    matrix = sparse.coo_array((x(terms), (np.arange(terms) // 10, np.arange(terms) % 10)), (rows, 10))
    return matrix.asformat(form) @ x(10, *cols)


# The name in a trace, the call, a size that is left, and a size that is taken.
CLAIMS = [
    ("sum", lambda n: x(n).sum(), 6143, 6144),
    ("sum", lambda n: x(n, 8).sum(0), 255, 256),
    ("sum", lambda n: x(2 * n)[::2].sum(), 65_535, 65_536),
    ("cumsum", lambda n: x(n).cumsum(), 2047, 2048),
    ("cumsum", lambda n: np.arange(n).cumsum(), 65_535, 65_536),
    ("concatenate", lambda n: np.concatenate([x(n, 32), x(n, 32)], 1), 8, 9),
    ("copy", lambda n: x(n, 32).T.copy(), 256, 257),
    ("copy", lambda n: x(n).copy(), 65_535, 65_536),
    ("add", lambda n: np.add(x(n), x(n)), 65_000, 75_000),
    ("divide", lambda n: np.divide(x(n), x(n)), 40_000, 50_000),
    ("exp", lambda n: np.exp(x(n)), 7000, 8000),
    ("sin", lambda n: np.sin(x(n)), 4000, 4096),
    ("max", lambda n: x(n, 64).max(0), 255, 256),
    ("max", lambda n: x(n, 1024).max(1), 63, 64),
    ("max", lambda n: x(n).max(), 65_535, 65_536),
    ("argmax", lambda n: x(n, 16).argmax(1), 1023, 1024),
    ("argmax", lambda n: x(n, 64).argmax(1), 1023, 1024),
    ("argmax", lambda n: x(n).argmax(), 131_071, 131_072),
    ("any", lambda n: x(n, 8, dtype="?").any(1), 767, 768),
    ("any", lambda n: x(9000, n, dtype="?").any(1), 129, 128),
    ("det", lambda n: np.linalg.det(x(n, 3, 3)), 3, 4),
    ("getitem", lambda n: x(n)[x(n) > 0], 8191, 8192),
    ("nonzero", lambda n: (x(n) > 0).nonzero(), 8191, 8192),
    ("getitem", lambda n: x(9, 9)[np.zeros(n, int), np.ones(n, int)], 8000, 8192),
    ("take", lambda n: x(9).take(np.zeros(n, int)), 49_000, 50_000),
    ("searchsorted", lambda n: np.arange(9.0).searchsorted(x(n)), 2047, 2048),
    ("interp", lambda n: np.interp(x(n), np.linspace(-4, 4, 99), x(99)), 4095, 4096),
    ("sort", lambda n: x(n, 8).sort(), 1023, 1024),
    ("sort", lambda n: x(n, 500).sort(), 99, 100),
    ("sort", lambda n: x(n, 500).round().sort(), 799, 800),
    ("sort", lambda n: x(n).sort(), 196_607, 196_608),
    ("argsort", lambda n: x(n, 500).argsort(), 99, 100),
    ("partition", lambda n: x(n, 500).partition(9), 319, 320),
    ("partition", lambda n: np.median(x(n)), 49_999, 50_000),
    ("partition", lambda n: np.median(x(8, n), 0), 1023, 1024),
    ("ndimage.rank_filter", lambda n: ndimage.median_filter(x(n, 100), 3), 59, 60),
    ("ndimage.correlate1d", lambda n: ndimage.sobel(x(n, 400)), 199, 200),
    ("correlate", lambda n: np.convolve(x(n), x(12)), 15_999, 16_000),
    ("correlate", lambda n: np.convolve(x(n), x(11)), 499_999, 500_000),
    ("fft", lambda n: np.fft.fft(x(n, 100, dtype="c16")), 159, 160),
    ("fft.c2c", lambda n: fft.fft(x(n, 100, dtype="c16")), 1599, 1600),
    ("sparse.csr_matvec", lambda n: sparse_times("csr", n), 59_990, 60_000),
    ("sparse.csr_matvecs", lambda n: sparse_times("csr", n, 4), 15_990, 16_000),
    ("sparse.csc_matvecs", lambda n: sparse_times("csc", 20_000, n), 31, 32),
    ("cdist", lambda n: distance.cdist(x(n, 6), x(100, 6)), 90, 110),
    ("cdist", lambda n: distance.cdist(x(n, 6), x(9000, 6)), 7, 8),
]


@pytest.mark.parametrize(("op", "call", "left", "taken"), CLAIMS, ids=[f"{each[0]}-{each[3]}" for each in CLAIMS])
def test_a_call_is_taken_from_its_stated_size(op, call, left, taken):
    def is_taken(size):
        with threads(2), pb.patch(skip=["pools"]), pb.trace() as calls:
            call(size)
        return any(each.op == op and each.backend == "native" for each in calls)

    assert not is_taken(left)
    assert is_taken(taken) or op in failed_proofs()
