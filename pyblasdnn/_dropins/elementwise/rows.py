"""The rows for ufuncs, `where`, casts and extremes.

Extremes share their attempts with the sums, and casts with the copies.
"""

from functools import partial

from pyblasdnn._dropins.elementwise import attempts, ufunc_names, vector_loops
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import each_of, setting
from pyblasdnn._dropins.moves import attempts as moves
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.sums import attempts as sums

# What a ufunc takes for each byte of an item, beyond moving it, in nanoseconds.
CHEAP_COST = 0
MIDDLING_COST = 0.03
TRANSCENDENTAL_COST = 0.45
COSTLY_COST = 0.9


ROWS = [
    Row(
        name="maximum.reduce",
        catches="numpy:maximum.reduce",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Reduce",
        attempt=sums.maximum_reduce,
        starts_at=sums.EXTREME_SIZE,
        examples=[
            Example("np.maximum.reduce(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.maximum.reduce(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.maximum.reduce(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
        traced_as="max",
    ),
    Row(
        name="minimum.reduce",
        catches="numpy:minimum.reduce",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Reduce",
        attempt=sums.minimum_reduce,
        starts_at=sums.EXTREME_SIZE,
        examples=[
            Example("np.minimum.reduce(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.minimum.reduce(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.minimum.reduce(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
        traced_as="min",
    ),
    Row(
        name="max",
        catches=Through("maximum.reduce"),
        examples=[
            Example("np.max(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.max(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.max(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
    ),
    Row(
        name="min",
        catches=Through("minimum.reduce"),
        examples=[
            Example("np.min(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.min(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.min(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
    ),
    Row(
        name="maximum.accumulate",
        catches="numpy:maximum.accumulate",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Accumulate",
        attempt=sums.maximum_accumulate,
        starts_at=sums.SCAN_SIZE,
        examples=[
            Example("np.maximum.accumulate(a, axis=0)", (12, 50, 9), dtypes="fdli"),
            Example("np.maximum.accumulate(a, axis=2)", (12, 50, 9), dtypes="fdli"),
        ],
    ),
    Row(
        name="minimum.accumulate",
        catches="numpy:minimum.accumulate",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Accumulate",
        attempt=sums.minimum_accumulate,
        starts_at=sums.SCAN_SIZE,
        examples=[
            Example("np.minimum.accumulate(a, axis=0)", (12, 50, 9), dtypes="fdli"),
            Example("np.minimum.accumulate(a, axis=2)", (12, 50, 9), dtypes="fdli"),
        ],
    ),
    Row(
        name="ndarray.argmax",
        catches="numpy:ndarray.argmax",
        matches="numpy/_core/src/multiarray/calculation.c:_PyArray_ArgMinMaxCommon",
        attempt=sums.argmax,
        starts_at=sums.PLACE_SIZE,
        examples=[
            Example("np.argmax(a, axis=0)", (40, 150), dtypes="fdlB"),
            Example("np.argmax(a, axis=1)", (40, 150), dtypes="fdlB"),
            Example("np.argmax(a, axis=None)", (40, 150), dtypes="fdlB"),
        ],
    ),
    Row(
        name="ndarray.argmin",
        catches="numpy:ndarray.argmin",
        matches="numpy/_core/src/multiarray/calculation.c:_PyArray_ArgMinMaxCommon",
        attempt=sums.argmin,
        starts_at=sums.PLACE_SIZE,
        examples=[
            Example("np.argmin(a, axis=0)", (40, 150), dtypes="fdlB"),
            Example("np.argmin(a, axis=1)", (40, 150), dtypes="fdlB"),
            Example("np.argmin(a, axis=None)", (40, 150), dtypes="fdlB"),
        ],
    ),
    Row(
        name="any",
        catches="numpy:logical_or.reduce",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Reduce",
        attempt=sums.any_reduce,
        starts_at=sums.TRUTH_SIZE,
        examples=[
            Example("np.any(a, axis=0)", (12, 50, 9), dtypes="?"),
            Example("np.any(a, axis=2)", (12, 50, 9), dtypes="?"),
        ],
    ),
    Row(
        name="all",
        catches="numpy:logical_and.reduce",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Reduce",
        attempt=sums.all_reduce,
        starts_at=sums.TRUTH_SIZE,
        examples=[
            Example("np.all(a, axis=0)", (12, 50, 9), dtypes="?"),
            Example("np.all(a, axis=2)", (12, 50, 9), dtypes="?"),
        ],
    ),
    Row(
        name="ndarray.astype",
        catches="numpy:ndarray.astype",
        matches="numpy/_core/src/multiarray/methods.c:array_astype",
        attempt=moves.astype,
        starts_at=moves.COPY_SIZE,
        examples=[Example("a.real.astype('f8')", (30, 40), (30, 40), dtypes="fDB")],
    ),
    Row(
        name="cheap ufuncs",
        catches=each_of("numpy._core._multiarray_umath", ufunc_names.is_cheap),
        matches="numpy/_core/src/umath/ufunc_object.c:ufunc_generic_fastcall",
        attempt=partial(attempts.ufunc_call, CHEAP_COST),
        starts_at=attempts.ufunc_size(CHEAP_COST),
        examples=[Example("a + b", (60, 50), (50,))],
    ),
    Row(
        name="middling ufuncs",
        catches=each_of("numpy._core._multiarray_umath", ufunc_names.is_middling),
        matches="numpy/_core/src/umath/ufunc_object.c:ufunc_generic_fastcall",
        attempt=partial(attempts.ufunc_call, MIDDLING_COST),
        starts_at=attempts.ufunc_size(MIDDLING_COST),
        examples=[Example("a / b", (60, 50), (50,))],
    ),
    Row(
        name="transcendental ufuncs",
        catches=each_of("numpy._core._multiarray_umath", ufunc_names.is_transcendental),
        matches="numpy/_core/src/umath/ufunc_object.c:ufunc_generic_fastcall",
        attempt=partial(attempts.ufunc_call, TRANSCENDENTAL_COST),
        starts_at=attempts.ufunc_size(TRANSCENDENTAL_COST),
        examples=[Example("np.exp(a)", (60, 50), (50,))],
    ),
    Row(
        name="costly ufuncs",
        catches=each_of("numpy._core._multiarray_umath", ufunc_names.is_costly),
        matches="numpy/_core/src/umath/ufunc_object.c:ufunc_generic_fastcall",
        attempt=partial(attempts.ufunc_call, COSTLY_COST),
        starts_at=attempts.ufunc_size(COSTLY_COST),
        examples=[Example("np.hypot(a, b)", (60, 50), (50,))],
    ),
    Row(
        name="float64 functions",
        catches=setting(vector_loops),
        matches="numpy/_core/src/umath/loops_umath_fp.dispatch.c.src:NPY_CPU_DISPATCH_CURFX",
        examples=[
            Example("np.exp(40 * a)", (60, 50), dtypes="d"),
            Example("np.log(abs(a))", (60, 50), dtypes="d"),
            Example("np.power(abs(a), b)", (60, 50), (50,), dtypes="d"),
            Example("np.power(a, 3)", (60, 50), dtypes="d"),
            Example("np.sin(40 * a)", (60, 50), dtypes="d"),
            Example("np.cos(a)", (60, 50), dtypes="d"),
        ],
    ),
    Row(
        name="scipy.special ufuncs",
        catches=each_of("scipy.special._ufuncs", ufunc_names.is_safe_special),
        matches="numpy/_core/src/umath/ufunc_object.c:ufunc_generic_fastcall",
        attempt=partial(attempts.special_call, COSTLY_COST),
        starts_at=attempts.ufunc_size(COSTLY_COST),
        examples=[Example("scipy.special.erf(a)", (60, 50), (50,))],
    ),
    Row(
        name="where",
        catches="numpy:where",
        matches="numpy/_core/src/multiarray/multiarraymodule.c:PyArray_Where",
        attempt=attempts.where,
        starts_at=attempts.WHERE_SIZE,
        examples=[Example("np.where(a > b, a, b)", (60, 50), (50,), dtypes="fdB")],
    ),
]
