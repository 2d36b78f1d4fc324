"""The `moves` part of the patch."""

import numpy as np
import pytest

import pyblasdnn as pb
from support import assert_unchanged, taking, values

X, STACK = values((500, 400), "f8"), values((2000, 3, 3), "f8") + 9 * np.eye(3)


def test_any_order_accepts_a_strided_array():
    strided = X[:, ::2]
    with pb.patch():
        assert np.asarray(strided, order="A") is np.array(strided, order="A", copy=None) is strided


CUBE = values((300, 1, 400), "f8")


@pytest.mark.parametrize(
    "convert",
    [
        lambda: np.array(CUBE, copy=np._CopyMode.IF_NEEDED, dtype="f4"),
        lambda: np.array(CUBE, copy=np._CopyMode.ALWAYS, ndmin=0, subok=False),
        lambda: np.asarray(CUBE, "f4", device="cpu", copy=True),
    ],
)
def test_copies_in_the_style_of_the_array_api_are_taken(convert):
    assert_unchanged(convert)
    with taking():
        convert()
