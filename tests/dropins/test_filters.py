"""SciPy's filters, on seeded random calls."""

import pytest

from calls import assert_same_on_random_calls, assert_small_peak
from filter_calls import (
    along_a_line,
    channels,
    convolution,
    morphology,
    separable,
    spline,
    warp,
    with_a_window,
)

MAKERS = [along_a_line, separable, with_a_window, morphology, warp, spline, convolution, channels]


@pytest.mark.parametrize("maker", MAKERS)
def test_random_calls_keep_scipys_bits(maker, level):
    assert_same_on_random_calls(maker, "filters", level)


@pytest.mark.parametrize("maker", MAKERS[:3])
def test_tiles_meet_without_seams(maker):
    assert_same_on_random_calls(
        maker, "filters", "tiles", stencil_tile_bytes=2048, recurrence_chunk_bytes=512
    )


@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "call",
    [
        "gaussian_filter(a, 3)",
        "median_filter(a, 3)",
        "uniform_filter(a.T, 5)",
        "rotate(a, 10, order=1)",
        "binary_opening(a)",
    ],
)
def test_a_filter_needs_no_more_memory_than_scipys(call):
    assert_small_peak(
        "from scipy import ndimage; a = np.ones((3000, 3000), 'f')", f"ndimage.{call}"
    )
