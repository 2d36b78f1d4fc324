"""The sizes from which docs/drop-ins.md says that calls are taken, each from both sides."""

import numpy as np
import pytest
from scipy import fft, ndimage, signal, sparse, spatial, stats
from scipy.spatial import distance

import pyblasdnn as pb
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._engine import tuning
from support import failed_proofs, threads, values

RNG = np.random.default_rng(0)
SOS = signal.butter(2, 0.2, output="sos")


def x(*shape, dtype="f8"):
    return values(shape, dtype)


def sparse_times(form, terms, *cols):
    """With 10 terms in each row."""
    rows = terms // 10
    matrix = sparse.coo_array(
        (x(terms), (np.arange(terms) // 10, np.arange(terms) % 10)), (rows, 10)
    )
    return matrix.asformat(form) @ x(10, *cols)


def to_csr(terms):
    places = np.arange(terms)
    return sparse.coo_array((x(terms), (places % 100, terms - places))).tocsr()


def density(points, places):
    return stats.gaussian_kde(x(points))(x(places))


def scatter(rows):
    np.add.at(x(9, 3), np.arange(rows) % 9, x(rows, 3))


def assign_to_slice(n):
    np.empty(2 * n)[:n] = x(n)


# By threshold: the name in a trace, the call, a size that is left, and a size that is taken.
CLAIMS = {
    "min_dropin_work": [("matmul", lambda n: x(16, 16) @ x(16, n), 15, 16)],
    "min_dropin_einsum_items": [("einsum", lambda n: np.einsum("ij,j", x(n, 64), x(64)), 383, 384)],
    "min_dropin_correlate_items": [
        ("correlate", lambda n: np.convolve(x(n), x(12)), 15_999, 16_000)
    ],
    "min_dropin_short_correlate_items": [
        ("correlate", lambda n: np.convolve(x(n), x(11)), 499_999, 500_000)
    ],
    "min_dropin_any_sum_items": [("sum", lambda n: x(n).sum(), 6143, 6144)],
    "min_dropin_sum_items": [("sum", lambda n: x(n, 8).sum(0), 255, 256)],
    "min_dropin_strided_sum_bytes": [("sum", lambda n: x(2 * n)[::2].sum(), 65_535, 65_536)],
    "min_dropin_scanned_items": [("cumsum", lambda n: x(n).cumsum(), 2047, 2048)],
    "min_dropin_integer_scan_bytes": [("cumsum", lambda n: np.arange(n).cumsum(), 65_535, 65_536)],
    "min_dropin_join_bytes": [
        ("concatenate", lambda n: np.concatenate([x(n, 32), x(n, 32)], 1), 8, 9)
    ],
    "min_dropin_bytes": [("copy", lambda n: x(n, 32).T.copy(), 256, 257)],
    "min_dropin_contiguous_bytes": [("copy", lambda n: x(n).copy(), 65_535, 65_536)],
    "min_elementwise_nanoseconds": [
        ("add", lambda n: np.add(x(n), x(n)), 65_000, 75_000),
        ("divide", lambda n: np.divide(x(n), x(n)), 40_000, 50_000),
        ("exp", lambda n: np.exp(x(n)), 7000, 8000),
    ],
    "min_elementwise_items": [("sin", lambda n: np.sin(x(n)), 4000, 4096)],
    "min_elementwise_iterated_items": [("sin", lambda n: np.sin(x(2 * n)[::2]), 12_287, 12_288)],
    "min_elementwise_condition_items": [
        ("where", lambda n: np.where(x(n) > 0, x(n), 0), 4095, 4096)
    ],
    "min_dropin_extreme_items": [("max", lambda n: x(n, 64).max(0), 255, 256)],
    "min_dropin_whole_extreme_bytes": [
        ("max", lambda n: x(n, 1024).max(1), 63, 64),
        ("max", lambda n: x(n, 1024).max(0), 63, 64),
        ("max", lambda n: x(n).max(), 65_535, 65_536),
    ],
    "min_dropin_placed_items": [("argmax", lambda n: x(n, 16).argmax(1), 1023, 1024)],
    "min_dropin_row_place_bytes": [("argmax", lambda n: x(n, 64).argmax(1), 1023, 1024)],
    "min_dropin_whole_place_bytes": [("argmax", lambda n: x(n).argmax(), 131_071, 131_072)],
    "min_dropin_truth_items": [
        ("any", lambda n: x(n, 8, dtype="?").any(1), 767, 768),
        ("any", lambda n: x(9000, n, dtype="?").any(1), 129, 128),
    ],
    "min_dropin_truth_bytes": [("any", lambda n: x(n, 1024, dtype="?").any(0), 511, 512)],
    "min_linalg_count": [("det", lambda n: np.linalg.det(x(n, 3, 3)), 3, 4)],
    "min_dropin_mask_items": [
        ("getitem", lambda n: x(n)[x(n) > 0], 8191, 8192),
        ("nonzero", lambda n: (x(n) > 0).nonzero(), 8191, 8192),
    ],
    "min_dropin_gathered_items": [
        ("getitem", lambda n: x(9, 9)[np.zeros(n, int), np.ones(n, int)], 8000, 8192)
    ],
    "min_dropin_taken_indices": [("take", lambda n: x(9).take(np.zeros(n, int)), 49_000, 50_000)],
    "min_dropin_gathered_bytes": [("getitem", lambda n: x(9, 1024)[np.zeros(n, int)], 63, 64)],
    "min_dropin_assigned_bytes": [("setitem", assign_to_slice, 65_535, 65_536)],
    "min_dropin_counted_items": [("bincount", lambda n: np.bincount(np.ones(n, int)), 8191, 8192)],
    "min_dropin_searched_keys": [
        ("searchsorted", lambda n: np.arange(9.0).searchsorted(x(n)), 2047, 2048)
    ],
    "min_dropin_interpolated_keys": [
        ("interp", lambda n: np.interp(x(n), np.linspace(-4, 4, 99), x(99)), 4095, 4096)
    ],
    "min_dropin_sorted_items": [
        ("sort", lambda n: x(n, 8).sort(), 1023, 1024),
        ("partition", lambda n: np.median(x(8, n), 0), 1023, 1024),
    ],
    "min_dropin_shared_sort_items": [("sort", lambda n: x(n, 500).sort(), 99, 100)],
    "min_dropin_repetitive_sort_items": [("sort", lambda n: x(n, 500).round().sort(), 799, 800)],
    "min_dropin_one_line_sort_bytes": [("sort", lambda n: x(n).sort(), 196_607, 196_608)],
    "min_dropin_argsort_items": [("argsort", lambda n: x(n, 500).argsort(), 99, 100)],
    "min_dropin_shared_partition_items": [
        ("partition", lambda n: x(n, 500).partition(9), 319, 320)
    ],
    "min_dropin_selected_items": [("partition", lambda n: np.median(x(n)), 49_999, 50_000)],
    "min_dropin_nan_form_items": [
        ("nanquantile", lambda n: np.nanquantile(x(n, 32), 0.3, 1), 63, 64)
    ],
    "min_dropin_rank_items": [
        ("ndimage.rank_filter", lambda n: ndimage.median_filter(x(n, 100), 3), 59, 60)
    ],
    "min_dropin_line_correlation_items": [
        ("ndimage.correlate1d", lambda n: ndimage.sobel(x(n, 400)), 199, 200)
    ],
    "min_dropin_window_items": [
        ("ndimage.correlate", lambda n: ndimage.correlate(x(n, 100), x(3, 3)), 239, 240)
    ],
    "min_dropin_line_filter_items": [
        ("ndimage.uniform_filter1d", lambda n: ndimage.uniform_filter1d(x(n, 100), 5), 319, 320)
    ],
    "min_dropin_filter_lines": [
        ("ndimage.uniform_filter1d", lambda n: ndimage.uniform_filter1d(x(n, 20_000), 5), 3, 4)
    ],
    "min_dropin_erosion_items": [
        ("ndimage.binary_erosion", lambda n: ndimage.binary_erosion(x(n, 100) > -2), 319, 320)
    ],
    "min_dropin_warp_items": [
        ("ndimage.zoom_shift", lambda n: ndimage.shift(x(n, 100), 0.5, order=1), 99, 100)
    ],
    "min_dropin_convolve2d_items": [
        ("signal.convolve2d", lambda n: signal.convolve2d(x(n, 100), x(3, 3)), 59, 60)
    ],
    "min_dropin_resampled_items": [
        ("signal.upfirdn", lambda n: signal.upfirdn(x(30), x(n), 2, 3), 23_999, 24_000)
    ],
    "min_dropin_recursive_filter_items": [
        ("signal.sosfilt", lambda n: signal.sosfilt(SOS, x(8, n)), 3999, 4000)
    ],
    "min_dropin_numpy_fft_items": [("fft", lambda n: np.fft.fft(x(n, 100, dtype="c16")), 159, 160)],
    "min_dropin_scipy_fft_items": [
        ("fft.c2c", lambda n: fft.fft(x(n, 100, dtype="c16")), 1599, 1600)
    ],
    "min_dropin_sparse_vector_items": [
        ("sparse.csr_matvec", lambda n: sparse_times("csr", n), 59_990, 60_000)
    ],
    "min_dropin_sparse_matrix_items": [
        ("sparse.csr_matvecs", lambda n: sparse_times("csr", n, 4), 15_990, 16_000)
    ],
    "min_dropin_by_columns_bytes": [
        ("sparse.csc_matvecs", lambda n: sparse_times("csc", 20_000, n), 31, 32)
    ],
    "min_dropin_distance_work": [("cdist", lambda n: distance.cdist(x(n, 6), x(100, 6)), 90, 110)],
    "min_dropin_distance_points": [("cdist", lambda n: distance.cdist(x(n, 6), x(9000, 6)), 7, 8)],
    "min_dropin_queries": [
        ("KDTree.query", lambda n: spatial.KDTree(x(9000, 2)).query(x(n, 2)), 1023, 1024)
    ],
    "min_dropin_density_pairs": [("gaussian_kde", lambda n: density(n, 100), 499, 500)],
    "min_dropin_density_places": [("gaussian_kde", lambda n: density(9000, n), 15, 16)],
    "min_dropin_converted_terms": [
        ("sparse.coo_tocsr", to_csr, 199_999, 200_000),
        ("sparse.csr_sort_indices", to_csr, 199_999, 200_000),
    ],
    "min_dropin_scattered_items": [("ufunc.at", scatter, 2730, 2731)],
    "min_dropin_ordered_items": [
        ("argsort", lambda n: x(n).argsort(kind="stable"), 8191, 8192),
        ("lexsort", lambda n: np.lexsort((x(n), x(n))), 8191, 8192),
    ],
    "min_dropin_set_items": [
        ("unique", lambda n: np.unique(x(n, dtype="u1")), 8191, 8192),
        ("isin", lambda n: np.isin(x(n, dtype="i8"), x(99, dtype="i8")), 8191, 8192),
    ],
    "min_dropin_members": [
        ("isin", lambda n: np.isin(np.arange(9000), 10**6 * np.arange(n)), 31, 32)
    ],
    "min_dropin_draws": [("Generator.random", lambda n: RNG.random(n), 2047, 2048)],
    "min_dropin_shuffled_items": [("Generator.shuffle", lambda n: RNG.permutation(n), 511, 512)],
}


def test_each_stated_size_is_tried():
    stated = [threshold for row in ROWS for threshold in row.thresholds]
    assert {name for name, each in tuning.numbers().items() if each in stated} == set(CLAIMS)


@pytest.mark.parametrize(
    ("threshold", "op", "call", "left", "taken"),
    [
        pytest.param(threshold, *claim, id=f"{claim[0]}-{threshold}-{claim[3]}")
        for threshold, claims in CLAIMS.items()
        for claim in claims
    ],
)
def test_a_call_is_taken_from_its_stated_size(threshold, op, call, left, taken):
    def is_taken(size):
        with threads(2), pb.patch(skip=["pools"]), pb.trace() as calls:
            call(size)
        return any(each.op == op and each.backend == "native" for each in calls)

    assert not is_taken(left)
    assert is_taken(taken) or op in failed_proofs()
    # It is this threshold that decides, and not another of the same value.
    with tuning.overridden(**{threshold: tuning.NEVER}):
        assert not is_taken(taken)
