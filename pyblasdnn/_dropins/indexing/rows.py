from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import calls
from pyblasdnn._dropins.indexing import attempts
from pyblasdnn._dropins.indexing.attempts import NONZERO_SIZE, READ_SIZE, TAKE_SIZE, WRITE_SIZE
from pyblasdnn._dropins.interceptor import items_of_argument
from pyblasdnn._dropins.row import Row, Through

INDICES = "(7 * b[0].real).astype(int) % 61 - 30"
KEYS = items_of_argument(1, "min_dropin_searched_keys")


def _examples(*uses: str, dtypes: str = "dfBD") -> list[Example]:
    return [Example(use, (40, 70), (40, 70), dtypes=dtypes) for use in uses]


ROWS = [
    Row("ndarray.__getitem__", "numpy:ndarray.__getitem__",
        _examples("a[a > b]", f"a[{INDICES}]", f"a[::2, {INDICES}]", f"a[{INDICES}, -({INDICES})]",
                  "a[:, a[0] > b[0]]"),
        attempts.getitem, READ_SIZE, traced_as="getitem"),
    Row("ndarray.__setitem__", "numpy:ndarray.__setitem__",
        _examples("setitem(a, a > b, 1)", "setitem(a, a > b, b[a > b])", "setitem(a, np.s_[1:, ::2], b[1:, :35])"),
        attempts.setitem, WRITE_SIZE, traced_as="setitem"),
    Row("ndarray.take", "numpy:ndarray.take", _examples(*(f"a.take({INDICES}, {axis})" for axis in (0, 1, None))),
        attempts.take, TAKE_SIZE),
    Row("ndarray.compress", "numpy:ndarray.compress", _examples("a.compress(a[0] > b[0], 1)"), attempts.compress,
        TAKE_SIZE),
    Row("ndarray.nonzero", calls("numpy:ndarray.nonzero", "numpy:where"),
        _examples("(a > b).nonzero()", "np.where(a // 2)", dtypes="dB"), attempts.nonzero, NONZERO_SIZE),
    Row("bincount", "numpy:bincount", _examples("np.bincount(a[0])", "np.bincount(a[0], b[0] / 7, 300)", dtypes="B"),
        attempts.bincount, items_of_argument(0, "min_dropin_counted_items")),
    Row("ndarray.searchsorted", "numpy:ndarray.searchsorted",
        _examples("np.sort(a[0]).searchsorted(b)", "np.sort(a[0]).searchsorted(a, 'right')", dtypes="dfBl"),
        attempts.searchsorted, KEYS),
    Row("interp", "numpy._core._multiarray_umath:interp", _examples("np.interp(a, np.sort(b[0]), b[1])", dtypes="df"),
        attempts.interp, items_of_argument(0, "min_dropin_interpolated_keys"), proves_bits=True),
    Row("take_along_axis", Through("ndarray.__getitem__"), _examples("np.take_along_axis(a, b.argsort(), 1)")),
    Row("flatnonzero", Through("ndarray.nonzero"), _examples("np.flatnonzero(a > b)")),
    Row("digitize", Through("ndarray.searchsorted"), _examples("np.digitize(a, np.sort(b[0]))", dtypes="d")),
]  # fmt: skip
