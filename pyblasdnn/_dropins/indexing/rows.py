"""The rows for subscripts, masks, counts and searches."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import calls, method_of_each
from pyblasdnn._dropins.indexing import attempts, tuned
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row, Through

INDICES = "(7 * b[0].real).astype(int) % 61 - 30"  # from -30 to 30


ROWS = [
    Row(
        name="ndarray.__getitem__",
        catches="numpy:ndarray.__getitem__",
        matches="numpy/_core/src/multiarray/mapping.c:array_subscript",
        attempt=attempts.getitem,
        starts_at=attempts.READ_SIZE,
        examples=[
            Example("a[a > b]", (40, 70), (40, 70), dtypes="dfBD"),
            Example(f"a[{INDICES}]", (40, 70), (40, 70), dtypes="dfBD"),
            Example(f"a[::2, {INDICES}]", (40, 70), (40, 70), dtypes="dfBD"),
            Example(f"a[{INDICES}, -({INDICES})]", (40, 70), (40, 70), dtypes="dfBD"),
            Example("a[:, a[0] > b[0]]", (40, 70), (40, 70), dtypes="dfBD"),
        ],
        traced_as="getitem",
    ),
    Row(
        name="ndarray.__setitem__",
        catches="numpy:ndarray.__setitem__",
        matches="numpy/_core/src/multiarray/mapping.c:array_assign_subscript",
        attempt=attempts.setitem,
        starts_at=attempts.WRITE_SIZE,
        examples=[
            Example("setitem(a, a > b, 1)", (40, 70), (40, 70), dtypes="dfBD"),
            Example("setitem(a, a > b, b[a > b])", (40, 70), (40, 70), dtypes="dfBD"),
            Example("setitem(a, np.s_[1:, ::2], b[1:, :35])", (40, 70), (40, 70), dtypes="dfBD"),
        ],
        traced_as="setitem",
    ),
    Row(
        name="ndarray.take",
        catches="numpy:ndarray.take",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_TakeFrom",
        attempt=attempts.take,
        starts_at=attempts.TAKE_SIZE,
        examples=[
            Example(f"a.take({INDICES}, 0)", (40, 70), (40, 70), dtypes="dfBD"),
            Example(f"a.take({INDICES}, 1)", (40, 70), (40, 70), dtypes="dfBD"),
            Example(f"a.take({INDICES}, None)", (40, 70), (40, 70), dtypes="dfBD"),
        ],
    ),
    Row(
        name="ndarray.compress",
        catches="numpy:ndarray.compress",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_Compress",
        attempt=attempts.compress,
        starts_at=attempts.TAKE_SIZE,
        examples=[Example("a.compress(a[0] > b[0], 1)", (40, 70), (40, 70), dtypes="dfBD")],
    ),
    Row(
        name="ndarray.nonzero",
        catches=calls("numpy:ndarray.nonzero", "numpy:where"),
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_Nonzero",
        attempt=attempts.nonzero,
        starts_at=attempts.NONZERO_SIZE,
        examples=[
            Example("(a > b).nonzero()", (40, 70), (40, 70), dtypes="dB"),
            Example("np.where(a // 2)", (40, 70), (40, 70), dtypes="dB"),
        ],
    ),
    Row(
        name="bincount",
        catches="numpy:bincount",
        matches="numpy/_core/src/multiarray/compiled_base.c:arr_bincount",
        attempt=attempts.bincount,
        starts_at=Items(argument=0, at_least=tuned.min_dropin_counted_items),
        examples=[
            Example("np.bincount(a[0])", (40, 70), (40, 70), dtypes="B"),
            Example("np.bincount(a[0], b[0] / 7, 300)", (40, 70), (40, 70), dtypes="B"),
        ],
    ),
    Row(
        name="ndarray.searchsorted",
        catches="numpy:ndarray.searchsorted",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_SearchSorted",
        attempt=attempts.searchsorted,
        starts_at=Items(argument=1, at_least=tuned.min_dropin_searched_keys),
        examples=[
            Example("np.sort(a[0]).searchsorted(b)", (40, 70), (40, 70), dtypes="dfBl"),
            Example("np.sort(a[0]).searchsorted(a, 'right')", (40, 70), (40, 70), dtypes="dfBl"),
        ],
    ),
    Row(
        name="interp",
        catches="numpy._core._multiarray_umath:interp",
        matches="numpy/_core/src/multiarray/compiled_base.c:arr_interp",
        attempt=attempts.interp,
        starts_at=Items(argument=0, at_least=tuned.min_dropin_interpolated_keys),
        examples=[Example("np.interp(a, np.sort(b[0]), b[1])", (40, 70), (40, 70), dtypes="df")],
        proves_bits=True,
    ),
    Row(
        name="ufunc.at",
        catches=method_of_each("at", "add", "subtract", "multiply", "maximum", "minimum"),
        matches="numpy/_core/src/umath/ufunc_object.c:ufunc_at",
        attempt="indexing.scatters:at",
        starts_at=attempts.SCATTER_SIZE,
        examples=[
            Example(f"np.add.at(a, {INDICES}, b.T)", (40, 9), (9, 70), dtypes="dflB"),
            Example(f"np.subtract.at(a, {INDICES}, b[:, 0])", (40, 9), (9, 70), dtypes="dfl"),
            Example(f"np.multiply.at(a, {INDICES}, b.T)", (40, 9), (9, 70), dtypes="dfl"),
            Example(f"np.maximum.at(a, {INDICES}, b.T)", (40, 9), (9, 70), dtypes="dfl"),
            Example(f"np.minimum.at(a, {INDICES}, b.T)", (40, 9), (9, 70), dtypes="dfl"),
        ],
    ),
    Row(
        name="take_along_axis",
        catches=Through("ndarray.__getitem__"),
        examples=[
            Example("np.take_along_axis(a, b.argsort(), 1)", (40, 70), (40, 70), dtypes="dfBD")
        ],
    ),
    Row(
        name="flatnonzero",
        catches=Through("ndarray.nonzero"),
        examples=[Example("np.flatnonzero(a > b)", (40, 70), (40, 70), dtypes="dfBD")],
    ),
    Row(
        name="digitize",
        catches=Through("ndarray.searchsorted"),
        examples=[Example("np.digitize(a, np.sort(b[0]))", (40, 70), (40, 70), dtypes="d")],
    ),
]
