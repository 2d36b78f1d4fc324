from collections.abc import Callable
from typing import Any

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.filters.tuned import tuned
from pyblasdnn._dropins.hooks.catching import calls
from pyblasdnn._dropins.interceptor import items_of_argument
from pyblasdnn._dropins.row import Row, Through

HERE = "pyblasdnn._dropins.filters"
IMAGE, WINDOW, LINES = (19, 23), (3, 5), (6, 300)
SECTIONS = (
    "np.array([[0.3, 0.7, 0.1, 1, -0.3, 0.2], [1.1, -0.9, 0.3, 1, 0.1, 0.6], [1, 0.3, 0.7, 1, 0.3, 0.1]], a.dtype)"
)


def _has_rows_for_sosfilt(*arguments: Any) -> bool:
    x = arguments[1]
    return x.ndim == 2 and len(x) >= tuned.min_dropin_filter_lines


def _has_lines_for_lfilter(_b: Any, _a: Any, x: Any, axis: Any = -1, *_: object) -> bool:
    if type(axis) is not int or not -x.ndim <= axis < x.ndim:
        return True  # the attempt judges it
    return x.size >= tuned.min_dropin_filter_lines * x.shape[axis]


def _repays_correlate(a: Any, v: Any = None, *_: object) -> bool:
    return type(v) is type(a) and (v.size > 11 or a.size >= tuned.min_dropin_short_correlate_items)


HAS_LINES: dict[str, Callable[..., bool]] = {"sosfilt": _has_rows_for_sosfilt, "lfilter": _has_lines_for_lfilter}


def _ndimage(name: str, module: str, least: str, *uses: str, dtypes: str = "dfB", sized: int = 0) -> Row:
    examples = [Example(f"scipy.ndimage.{use}", IMAGE, WINDOW, dtypes=dtypes) for use in uses]
    size_test = items_of_argument(sized, f"min_dropin_{least}_items")
    return Row(f"ndimage.{name}", f"scipy.ndimage._nd_image:{name}", examples, f"{HERE}.{module}:{name}", size_test,
               proves_bits=module != "ranks")  # fmt: skip


def _signal(name: str, target: str, least: str, sized: int, *examples: Example) -> Row:
    size_test = items_of_argument(sized, f"min_dropin_{least}_items", HAS_LINES.get(name))
    return Row(
        f"signal.{name}", f"scipy.signal.{target}", examples, f"{HERE}.signals:{name}", size_test, proves_bits=True
    )


def _through(name: str, row: str, use: str) -> Row:
    return Row(name, Through(row), [Example(f"scipy.{name}({use})", IMAGE, WINDOW)])


ROWS = [
    _ndimage("correlate1d", "linear", "line_correlation", "correlate1d(a, b[0])", "gaussian_filter(a, 1, (0, 1))"),
    _ndimage("correlate", "linear", "filter", "correlate(a, b, mode='constant', cval=1)"),
    _ndimage("uniform_filter1d", "linear", "line_filter", "uniform_filter(a, (3, 6))"),
    _ndimage("spline_filter1d", "linear", "line_filter",
             *(f"spline_filter(a[:9, :7], {use}')"
               for use in ("3, mode='reflect", "4, mode='grid-wrap", "5, mode='mirror")),
             "spline_filter(a, 2)", dtypes="d"),
    _ndimage("min_or_max_filter1d", "ranks", "line_filter", "maximum_filter(a, (3, 17))", "grey_erosion(a, 5)"),
    _ndimage("min_or_max_filter", "ranks", "filter", "minimum_filter(a, footprint=b > b.mean())"),
    _ndimage("rank_filter", "ranks", "rank", "median_filter(a, 3)", "percentile_filter(a, 30, (4, 5))"),
    _ndimage("binary_erosion", "ranks", "line_filter", "binary_opening(a)", "binary_dilation(a, b, mask=a[::-1])",
             dtypes="?"),
    _ndimage("zoom_shift", "warps", "warp", "zoom(a, 1.3)", "shift(a, 2.7, order=1, mode='reflect')",
             "zoom(a, 0.7, order=1, mode='nearest', grid_mode=True)", dtypes="dB", sized=3),
    _ndimage("geometric_transform", "warps", "warp",
             "affine_transform(a, [[0.9, 0.3], [-0.3, 1.1]], 0.7, mode='mirror')",
             "map_coordinates(a, 7 * a[:2], order=1, mode='wrap')", dtypes="df", sized=5),
    _signal("convolve2d", "_sigtools:_convolve2d", "rank", 0, Example("scipy.signal.convolve2d(a, b)", IMAGE, WINDOW)),
    _signal("upfirdn", "_upfirdn_apply:_apply", "filter", 0, Example("scipy.signal.upfirdn(b, a, 3, 2)", LINES, (20,))),
    _signal("sosfilt", "_sosfilt:_sosfilt", "line_filter", 1, Example(f"scipy.signal.sosfilt({SECTIONS}, a)", LINES)),
    _signal("lfilter", "_sigtools:_linear_filter", "line_filter", 2,
            Example("scipy.signal.lfilter(b, np.array([3, 1, 0.7], a.dtype), a)", LINES, (4,))),
    _through("ndimage.gaussian_filter", "ndimage.correlate1d", "a, 2"),
    _through("ndimage.sobel", "ndimage.correlate1d", "a"),
    _through("ndimage.laplace", "ndimage.correlate1d", "a"),
    _through("ndimage.convolve", "ndimage.correlate", "a, b"),
    _through("ndimage.grey_closing", "ndimage.min_or_max_filter", "a, structure=b.round()"),
    _through("ndimage.rotate", "ndimage.geometric_transform", "a, 30"),
    _through("signal.correlate2d", "signal.convolve2d", "a, b, 'same', 'symm'"),
    _through("signal.resample_poly", "signal.upfirdn", "np.tile(a, 20), 2, 3, 1"),
    _through("signal.filtfilt", "signal.lfilter", "b[0], [2, 1], a"),
    Row("correlate", calls("numpy._core._multiarray_umath:correlate", "numpy._core._multiarray_umath:correlate2"),
        [Example(f"np.{use}", (900,), (14,)) for use in ("correlate(a, b, 'same')", "convolve(a, b)")],
        f"{HERE}.signals:correlate", items_of_argument(0, "min_dropin_correlate_items", _repays_correlate),
        rounds_differently=True, part="products"),
    Row("convolve", Through("correlate"), [Example("np.convolve(a, b, 'valid')", (900,), (5,))],
        rounds_differently=True, part="products"),
]  # fmt: skip
