"""Each reason for declining a call is true of that call."""

import numpy as np
import pytest
from scipy import ndimage

import pyblasdnn as pb
from pyblasdnn._dropins.declined import Declined
from support import threads

A, LONG = np.ones((600, 600)), np.ones(100_000)


@pytest.mark.parametrize(
    ("call", "count", "reason"),
    [
        (lambda: np.dot(A[:2, :2], A[:2, :2]), 2, Declined.TOO_SMALL),
        (lambda: np.dot(LONG, LONG), 2, Declined.NO_FASTER),
        (lambda: np.dot(A.T[:200], A[:, :200]), 2, Declined.NO_FASTER),
        (lambda: np.interp(LONG[:5000], np.arange(2.0, 9), LONG[:7]), 2, Declined.NO_FASTER),
        (lambda: np.dot(A.view(np.recarray), A), 2, Declined.NOT_NDARRAY),
        (lambda: np.dot(A[:90].tolist(), A), 2, Declined.NOT_NDARRAY),
        (lambda: np.ones((9000, 2, 2), "i1") @ np.ones((9000, 2, 2), "i1"), 2, Declined.NO_FASTER),
        (lambda: np.ones((2, 9000), "i1") @ np.ones((9000, 2), "i1"), 2, Declined.NO_FASTER),
        (lambda: A.copy(), 1, Declined.NO_FASTER),
        (lambda: A + A, 1, Declined.ONE_THREAD),
        (lambda: A.sum(0, initial=1), 2, Declined.ARGUMENTS),
        (lambda: A.astype(">f8").sum(), 2, Declined.UNALIGNED),
        (lambda: np.copyto(A[1:], A[:-1]), 2, Declined.OVERLAP),
        (lambda: np.searchsorted(np.array([2.0, 1]), LONG), 2, Declined.UNSORTED),
        (lambda: np.convolve(LONG, LONG[:3000]), 2, Declined.LIMITS),
        (lambda: ndimage.maximum_filter1d(A * np.nan, 3), 2, Declined.SPECIAL_VALUES),
    ],
)
def test_the_reason_fits(call, count, reason):
    with threads(count), pb.patch(skip=["pools"]), pb.trace() as calls:
        call()
    assert calls[-1].reason == reason.value
