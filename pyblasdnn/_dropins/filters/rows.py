"""The rows for the filters and warps of `scipy.ndimage` and `scipy.signal`."""

from typing import Any

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.filters import tuned
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row, Through

SECTIONS = [
    [0.3, 0.7, 0.1, 1, -0.3, 0.2],
    [1.1, -0.9, 0.3, 1, 0.1, 0.6],
    [1, 0.3, 0.7, 1, 0.3, 0.1],
]


def _has_rows_for_sosfilt(*arguments: Any) -> bool:
    """Whether there are channels enough to fill a vector."""
    x = arguments[1]
    return x.ndim == 2 and len(x) >= tuned.min_dropin_filter_lines.value


def _has_lines_for_lfilter(_b: Any, _a: Any, x: Any, axis: Any = -1, *_: object) -> bool:
    """Whether there are channels enough to fill a vector."""
    if type(axis) is not int or not -x.ndim <= axis < x.ndim:
        return True  # the attempt judges it
    return x.size >= tuned.min_dropin_filter_lines.value * x.shape[axis]


ROWS = [
    Row(
        name="ndimage.correlate1d",
        catches="scipy.ndimage._nd_image:correlate1d",
        matches="scipy/ndimage/src/ni_filters.c:NI_Correlate1D",
        attempt="filters.linear:correlate1d",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_line_correlation_items),
        examples=[
            Example("scipy.ndimage.correlate1d(a, b[0])", (19, 23), (3, 5), dtypes="dfB"),
            Example("scipy.ndimage.gaussian_filter(a, 1, (0, 1))", (19, 23), (3, 5), dtypes="dfB"),
        ],
        proves_bits=True,
        if_bits_differ="filters.shared:correlate1d",
    ),
    Row(
        name="ndimage.correlate",
        catches="scipy.ndimage._nd_image:correlate",
        matches="scipy/ndimage/src/ni_filters.c:NI_Correlate",
        attempt="filters.linear:correlate",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_window_items),
        examples=[
            Example(
                "scipy.ndimage.correlate(a, b, mode='constant', cval=1)",
                (19, 23),
                (3, 5),
                dtypes="dfB",
            )
        ],
        proves_bits=True,
        if_bits_differ="filters.shared:correlate",
    ),
    Row(
        name="ndimage.uniform_filter1d",
        catches="scipy.ndimage._nd_image:uniform_filter1d",
        matches="scipy/ndimage/src/ni_filters.c:NI_UniformFilter1D",
        attempt="filters.linear:uniform_filter1d",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_line_filter_items),
        also_needs=[tuned.min_dropin_filter_lines],
        examples=[
            Example("scipy.ndimage.uniform_filter(a, (3, 6))", (19, 23), (3, 5), dtypes="dfB")
        ],
        proves_bits=True,
        if_bits_differ="filters.shared:uniform_filter1d",
    ),
    Row(
        name="ndimage.spline_filter1d",
        catches="scipy.ndimage._nd_image:spline_filter1d",
        matches="scipy/ndimage/src/ni_interpolation.c:NI_SplineFilter1D",
        attempt="filters.linear:spline_filter1d",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_line_filter_items),
        also_needs=[tuned.min_dropin_filter_lines],
        examples=[
            Example(
                "scipy.ndimage.spline_filter(a[:9, :7], 3, mode='reflect')",
                (19, 23),
                (3, 5),
                dtypes="d",
            ),
            Example(
                "scipy.ndimage.spline_filter(a[:9, :7], 4, mode='grid-wrap')",
                (19, 23),
                (3, 5),
                dtypes="d",
            ),
            Example(
                "scipy.ndimage.spline_filter(a[:9, :7], 5, mode='mirror')",
                (19, 23),
                (3, 5),
                dtypes="d",
            ),
            Example("scipy.ndimage.spline_filter(a, 2)", (19, 23), (3, 5), dtypes="d"),
            # After zeros, the result shows a pole's power. MinGW's `pow` multiplies that out.
            Example(
                "scipy.ndimage.spline_filter1d(np.pad(a, [(0, 0), (12, 0)]), 5)",
                (19, 2),
                dtypes="d",
            ),
        ],
        proves_bits=True,
        if_bits_differ="filters.shared:spline_filter1d",
    ),
    Row(
        name="ndimage.min_or_max_filter1d",
        catches="scipy.ndimage._nd_image:min_or_max_filter1d",
        matches="scipy/ndimage/src/ni_filters.c:NI_MinOrMaxFilter1D",
        attempt="filters.ranks:min_or_max_filter1d",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_line_filter_items),
        examples=[
            Example("scipy.ndimage.maximum_filter(a, (3, 17))", (19, 23), (3, 5), dtypes="dfB"),
            Example("scipy.ndimage.grey_erosion(a, 5)", (19, 23), (3, 5), dtypes="dfB"),
        ],
    ),
    Row(
        name="ndimage.min_or_max_filter",
        catches="scipy.ndimage._nd_image:min_or_max_filter",
        matches="scipy/ndimage/src/ni_filters.c:NI_MinOrMaxFilter",
        attempt="filters.ranks:min_or_max_filter",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_window_items),
        examples=[
            Example(
                "scipy.ndimage.minimum_filter(a, footprint=b > b.mean())",
                (19, 23),
                (3, 5),
                dtypes="dfB",
            )
        ],
    ),
    Row(
        name="ndimage.rank_filter",
        catches="scipy.ndimage._nd_image:rank_filter",
        matches="scipy/ndimage/src/ni_filters.c:NI_RankFilter",
        attempt="filters.ranks:rank_filter",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_rank_items),
        examples=[
            Example("scipy.ndimage.median_filter(a, 3)", (19, 23), (3, 5), dtypes="dfB"),
            Example(
                "scipy.ndimage.percentile_filter(a, 30, (4, 5))", (19, 23), (3, 5), dtypes="dfB"
            ),
        ],
    ),
    Row(
        name="ndimage.binary_erosion",
        catches="scipy.ndimage._nd_image:binary_erosion",
        matches="scipy/ndimage/src/ni_morphology.c:NI_BinaryErosion",
        attempt="filters.ranks:binary_erosion",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_erosion_items),
        examples=[
            Example("scipy.ndimage.binary_opening(a)", (19, 23), (3, 5), dtypes="?"),
            Example(
                "scipy.ndimage.binary_dilation(a, b, mask=a[::-1])", (19, 23), (3, 5), dtypes="?"
            ),
        ],
    ),
    Row(
        name="ndimage.zoom_shift",
        catches="scipy.ndimage._nd_image:zoom_shift",
        matches="scipy/ndimage/src/ni_interpolation.c:NI_ZoomShift",
        attempt="filters.warps:zoom_shift",
        starts_at=Items(argument=3, at_least=tuned.min_dropin_warp_items),
        examples=[
            Example("scipy.ndimage.zoom(a, 1.3)", (19, 23), (3, 5), dtypes="dB"),
            Example(
                "scipy.ndimage.shift(a, 2.7, order=1, mode='reflect')",
                (19, 23),
                (3, 5),
                dtypes="dB",
            ),
            Example(
                "scipy.ndimage.zoom(a, 0.7, order=1, mode='nearest', grid_mode=True)",
                (19, 23),
                (3, 5),
                dtypes="dB",
            ),
        ],
        proves_bits=True,
    ),
    Row(
        name="ndimage.geometric_transform",
        catches="scipy.ndimage._nd_image:geometric_transform",
        matches="scipy/ndimage/src/ni_interpolation.c:NI_GeometricTransform",
        attempt="filters.warps:geometric_transform",
        starts_at=Items(argument=5, at_least=tuned.min_dropin_warp_items),
        examples=[
            Example(
                "scipy.ndimage.affine_transform(a, [[0.9, 0.3], [-0.3, 1.1]], 0.7, mode='mirror')",
                (19, 23),
                (3, 5),
                dtypes="df",
            ),
            Example(
                "scipy.ndimage.map_coordinates(a, 7 * a[:2], order=1, mode='wrap')",
                (19, 23),
                (3, 5),
                dtypes="df",
            ),
        ],
        proves_bits=True,
        if_bits_differ="filters.shared:geometric_transform",
    ),
    Row(
        name="signal.convolve2d",
        catches="scipy.signal._sigtools:_convolve2d",
        matches="scipy/signal/_firfilter.cc:pylab_convolve_2d",
        attempt="filters.signals:convolve2d",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_convolve2d_items),
        examples=[Example("scipy.signal.convolve2d(a, b)", (19, 23), (3, 5))],
        proves_bits=True,
    ),
    Row(
        name="signal.upfirdn",
        catches="scipy.signal._upfirdn_apply:_apply",
        matches="scipy/signal/_upfirdn_apply.pyx:_apply_impl",
        attempt="filters.signals:upfirdn",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_resampled_items),
        examples=[Example("scipy.signal.upfirdn(b, a, 3, 2)", (6, 300), (20,))],
        proves_bits=True,
        if_bits_differ="filters.shared:upfirdn",
    ),
    Row(
        name="signal.sosfilt",
        catches="scipy.signal._sosfilt:_sosfilt",
        matches="scipy/signal/_sosfilt.pyx:_sosfilt_float",
        attempt="filters.signals:sosfilt",
        starts_at=Items(
            argument=1,
            at_least=tuned.min_dropin_recursive_filter_items,
            where=_has_rows_for_sosfilt,
        ),
        also_needs=[tuned.min_dropin_filter_lines],
        examples=[Example(f"scipy.signal.sosfilt(np.array({SECTIONS}, a.dtype), a)", (6, 300))],
        proves_bits=True,
        if_bits_differ="filters.shared:sosfilt",
    ),
    Row(
        name="signal.lfilter",
        catches="scipy.signal._sigtools:_linear_filter",
        matches="scipy/signal/_lfilter.cc:filt",
        attempt="filters.signals:lfilter",
        starts_at=Items(
            argument=2,
            at_least=tuned.min_dropin_recursive_filter_items,
            where=_has_lines_for_lfilter,
        ),
        also_needs=[tuned.min_dropin_filter_lines],
        examples=[
            Example("scipy.signal.lfilter(b, np.array([3, 1, 0.7], a.dtype), a)", (6, 300), (4,))
        ],
        proves_bits=True,
        if_bits_differ="filters.shared:lfilter",
    ),
    Row(
        name="ndimage.gaussian_filter",
        catches=Through("ndimage.correlate1d"),
        examples=[Example("scipy.ndimage.gaussian_filter(a, 2)", (19, 23), (3, 5))],
    ),
    Row(
        name="ndimage.sobel",
        catches=Through("ndimage.correlate1d"),
        examples=[Example("scipy.ndimage.sobel(a)", (19, 23), (3, 5))],
    ),
    Row(
        name="ndimage.laplace",
        catches=Through("ndimage.correlate1d"),
        examples=[Example("scipy.ndimage.laplace(a)", (19, 23), (3, 5))],
    ),
    Row(
        name="ndimage.convolve",
        catches=Through("ndimage.correlate"),
        examples=[Example("scipy.ndimage.convolve(a, b)", (19, 23), (3, 5))],
    ),
    Row(
        name="ndimage.grey_closing",
        catches=Through("ndimage.min_or_max_filter"),
        examples=[Example("scipy.ndimage.grey_closing(a, structure=b.round())", (19, 23), (3, 5))],
    ),
    Row(
        name="ndimage.rotate",
        catches=Through("ndimage.geometric_transform"),
        examples=[Example("scipy.ndimage.rotate(a, 30)", (19, 23), (3, 5))],
    ),
    Row(
        name="signal.correlate2d",
        catches=Through("signal.convolve2d"),
        examples=[Example("scipy.signal.correlate2d(a, b, 'same', 'symm')", (19, 23), (3, 5))],
    ),
    Row(
        name="signal.resample_poly",
        catches=Through("signal.upfirdn"),
        examples=[Example("scipy.signal.resample_poly(np.tile(a, 20), 2, 3, 1)", (19, 23), (3, 5))],
    ),
    Row(
        name="signal.filtfilt",
        catches=Through("signal.lfilter"),
        examples=[Example("scipy.signal.filtfilt(b[0], [2, 1], a)", (19, 23), (3, 5))],
    ),
]
