"""The rows for small calls.

Each but the stacking functions is a shortcut, which gets whatever calls the other rows leave.
"""

from numpy import ndarray

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import shortcut_for, shortcut_for_each, shortcut_on
from pyblasdnn._dropins.moves import attempts as moves
from pyblasdnn._dropins.row import Row
from pyblasdnn._dropins.small import shortcuts

ROWS = [
    Row(
        name="small ufuncs",
        catches=shortcut_for_each(
            "numpy._core._multiarray_umath", shortcuts.is_elementwise, shortcuts.for_ufunc
        ),
        matches="numpy/_core/src/umath/ufunc_object.c:try_trivial_single_output_loop",
        examples=[
            Example("a + b", (4, 5), (5,), dtypes="fdlD"),
            Example("np.exp(a)", (4, 5)),
            Example("np.multiply(a, 2, out=b)", (4, 5), (4, 5), dtypes="fdl"),
            Example("a[1:, 1:] > b[:-1, :-1]", (4, 5), (4, 5), dtypes="fdl"),
        ],
        traced_as="small",
    ),
    Row(
        name="small sum",
        catches=shortcut_for(shortcuts.SUMS, "sum", "ndarray.sum"),
        matches="numpy/_core/_methods.py:_sum",
        examples=[
            Example("np.sum(a)", (4, 5), dtypes="fdlD?"),
            Example("a.sum(0)", (4, 5), dtypes="fdlD?"),
            Example("a.sum(axis=1, keepdims=True)", (4, 5), dtypes="fdlD?"),
        ],
        traced_as="small",
    ),
    Row(
        name="small max",
        catches=shortcut_for(shortcuts.MAXIMA, "max", "amax", "ndarray.max"),
        matches="numpy/_core/_methods.py:_amax",
        examples=[
            Example("np.max(a)", (4, 5), dtypes="fdl"),
            Example("a.max(0)", (4, 5), dtypes="fdl"),
            Example("a.max(axis=1, keepdims=True)", (4, 5), dtypes="fdl"),
        ],
        traced_as="small",
    ),
    Row(
        name="small min",
        catches=shortcut_for(shortcuts.MINIMA, "min", "amin", "ndarray.min"),
        matches="numpy/_core/_methods.py:_amin",
        examples=[
            Example("np.min(a)", (4, 5), dtypes="fdl"),
            Example("a.min(0)", (4, 5), dtypes="fdl"),
            Example("a.min(axis=1, keepdims=True)", (4, 5), dtypes="fdl"),
        ],
        traced_as="small",
    ),
    Row(
        name="small any",
        catches=shortcut_for(shortcuts.ANY_TRUE, "any", "ndarray.any"),
        matches="numpy/_core/_methods.py:_any",
        examples=[
            Example("np.any(a)", (4, 5), dtypes="?"),
            Example("a.any(0)", (4, 5), dtypes="?"),
            Example("a.any(axis=1, keepdims=True)", (4, 5), dtypes="?"),
        ],
        traced_as="small",
    ),
    Row(
        name="small all",
        catches=shortcut_for(shortcuts.ALL_TRUE, "all", "ndarray.all"),
        matches="numpy/_core/_methods.py:_all",
        examples=[
            Example("np.all(a)", (4, 5), dtypes="?"),
            Example("a.all(0)", (4, 5), dtypes="?"),
            Example("a.all(axis=1, keepdims=True)", (4, 5), dtypes="?"),
        ],
        traced_as="small",
    ),
    Row(
        name="small mean",
        catches=shortcut_for(shortcuts.MEANS, "mean", "ndarray.mean"),
        matches="numpy/_core/_methods.py:_mean",
        examples=[
            Example("np.mean(a)", (4, 5), dtypes="fdl"),
            Example("a.mean(0)", (4, 5), dtypes="fdl"),
            Example("a.mean(axis=1, keepdims=True)", (4, 5), dtypes="fdl"),
        ],
        traced_as="small",
    ),
    Row(
        name="small var",
        catches=shortcut_for(shortcuts.VARIANCES, "var", "ndarray.var"),
        matches="numpy/_core/_methods.py:_var",
        examples=[
            Example("np.var(a)", (4, 5), dtypes="fdl"),
            Example("a.var(0)", (4, 5), dtypes="fdl"),
            Example("a.var(axis=1, keepdims=True)", (4, 5), dtypes="fdl"),
        ],
        traced_as="small",
    ),
    Row(
        name="small std",
        catches=shortcut_for(shortcuts.DEVIATIONS, "std", "ndarray.std"),
        matches="numpy/_core/_methods.py:_std",
        examples=[
            Example("np.std(a)", (4, 5), dtypes="fdl"),
            Example("a.std(0)", (4, 5), dtypes="fdl"),
            Example("a.std(axis=1, keepdims=True)", (4, 5), dtypes="fdl"),
        ],
        traced_as="small",
    ),
    Row(
        name="small ufunc.reduce",
        catches=shortcut_for(shortcuts.UFUNC_REDUCTIONS, "ufunc.reduce"),
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Reduce",
        examples=[
            Example("np.add.reduce(a)", (4, 5), dtypes="fdl"),
            Example("np.maximum.reduce(a, 1)", (4, 5)),
        ],
        traced_as="small",
    ),
    Row(
        name="small linalg.norm",
        catches=shortcut_for(shortcuts.NORMS, "linalg.norm"),
        matches="numpy/linalg/_linalg.py:norm",
        examples=[
            Example("np.linalg.norm(a)", (4, 5)),
            Example("np.linalg.norm(a, axis=1)", (4, 5)),
        ],
        traced_as="small",
    ),
    Row(
        name="small matmul",
        catches=shortcut_for(shortcuts.MATMUL, "matmul"),
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_GeneralizedFunctionInternal",
        examples=[Example("a @ b", (4, 5), (5, 3), dtypes="fdlD"), Example("a @ b", (4, 5), (5,))],
        traced_as="small",
    ),
    Row(
        name="small dot",
        catches=shortcut_for(shortcuts.DOT, "dot", "ndarray.dot"),
        matches="numpy/_core/src/common/cblasfuncs.c:cblas_matrixproduct",
        examples=[
            Example("np.dot(a, b)", (5,), (5,), dtypes="fdD"),
            Example("a.dot(b)", (4, 5), (5, 3)),
        ],
        traced_as="small",
    ),
    Row(
        name="small linalg.inv",
        catches=shortcut_on(shortcuts.for_inv, ["linalg._umath_linalg.inv"], "linalg.inv"),
        matches="numpy/linalg/_linalg.py:inv",
        examples=[Example("np.linalg.inv(a)", (4, 4), dtypes="d")],
        traced_as="small",
    ),
    Row(
        name="small linalg.solve",
        catches=shortcut_on(
            shortcuts.for_solve,
            ["linalg._umath_linalg.solve1", "linalg._umath_linalg.solve"],
            "linalg.solve",
        ),
        matches="numpy/linalg/_linalg.py:solve",
        examples=[
            Example("np.linalg.solve(a, b)", (4, 4), (4,), dtypes="d"),
            Example("np.linalg.solve(a, b)", (4, 4), (4, 2), dtypes="d"),
        ],
        traced_as="small",
    ),
    Row(
        name="small linalg.det",
        catches=shortcut_on(shortcuts.for_det, ["linalg._umath_linalg.det"], "linalg.det"),
        matches="numpy/linalg/_linalg.py:det",
        examples=[Example("np.linalg.det(a)", (4, 4), dtypes="d")],
        traced_as="small",
    ),
    Row(
        name="small clip",
        catches=shortcut_on(shortcuts.for_clip, ["_core.umath.clip"], "clip", "ndarray.clip"),
        matches="numpy/_core/_methods.py:_clip",
        examples=[Example("np.clip(a, -1, 0.5)", (4, 5))],
        traced_as="small",
    ),
    Row(
        name="small where",
        catches=shortcut_for(shortcuts.WHERE, "where"),
        matches="numpy/_core/src/multiarray/multiarraymodule.c:PyArray_Where",
        examples=[
            Example("np.where(a, b, 0)", (4, 5), (4, 5), dtypes="?"),
            Example("np.where(a > b, a, b)", (4, 5), (5,)),
        ],
        traced_as="small",
    ),
    Row(
        name="small outer",
        catches=shortcut_for(shortcuts.OUTER, "outer"),
        matches="numpy/_core/numeric.py:outer",
        examples=[Example("np.outer(a, b)", (4,), (5,), dtypes="fdl")],
        traced_as="small",
    ),
    Row(
        name="small cross",
        catches=shortcut_for(shortcuts.CROSS, "cross"),
        matches="numpy/_core/numeric.py:cross",
        examples=[Example("np.cross(a, b)", (4, 3), (3,), dtypes="d")],
        traced_as="small",
    ),
    Row(
        name="small diff",
        catches=shortcut_for(shortcuts.DIFF, "diff"),
        matches="numpy/lib/_function_base_impl.py:diff",
        examples=[
            Example("np.diff(a)", (4, 5), dtypes="fdl"),
            Example("np.diff(a, axis=0)", (4, 5)),
        ],
        traced_as="small",
    ),
    Row(
        name="small roll",
        catches=shortcut_for(shortcuts.ROLL, "roll"),
        matches="numpy/_core/numeric.py:roll",
        examples=[
            Example("np.roll(a, 1, 1)", (4, 5), dtypes="fdB"),
            Example("np.roll(a, -3)", (4, 5)),
        ],
        traced_as="small",
    ),
    Row(
        name="small zeros_like",
        catches=shortcut_for(shortcuts.ZEROS_LIKE, "zeros_like"),
        matches="numpy/_core/numeric.py:zeros_like",
        examples=[Example("np.zeros_like(a)", (4, 5), dtypes="fdl?")],
        traced_as="small",
    ),
    Row(
        name="small ones_like",
        catches=shortcut_for(shortcuts.ONES_LIKE, "ones_like"),
        matches="numpy/_core/numeric.py:ones_like",
        examples=[Example("np.ones_like(a)", (4, 5), dtypes="fdl?")],
        traced_as="small",
    ),
    Row(
        name="small argmax",
        catches=shortcut_for(shortcuts.for_method(ndarray.argmax), "argmax"),
        matches="numpy/_core/fromnumeric.py:argmax",
        examples=[Example("np.argmax(a, 1)", (4, 5))],
        traced_as="small",
    ),
    Row(
        name="small argmin",
        catches=shortcut_for(shortcuts.for_method(ndarray.argmin), "argmin"),
        matches="numpy/_core/fromnumeric.py:argmin",
        examples=[Example("np.argmin(a)", (4, 5))],
        traced_as="small",
    ),
    Row(
        name="small argsort",
        catches=shortcut_for(shortcuts.for_method(ndarray.argsort), "argsort"),
        matches="numpy/_core/fromnumeric.py:argsort",
        examples=[Example("np.argsort(a, axis=0)", (4, 5))],
        traced_as="small",
    ),
    Row(
        name="small take",
        catches=shortcut_for(shortcuts.for_method(ndarray.take), "take"),
        matches="numpy/_core/fromnumeric.py:take",
        examples=[Example("np.take(a, 2, 0)", (4, 5))],
        traced_as="small",
    ),
    Row(
        name="small nonzero",
        catches=shortcut_for(shortcuts.for_method(ndarray.nonzero), "nonzero"),
        matches="numpy/_core/fromnumeric.py:nonzero",
        examples=[Example("np.nonzero(a)", (4, 5))],
        traced_as="small",
    ),
    Row(
        name="small ravel",
        catches=shortcut_for(shortcuts.for_method(ndarray.ravel), "ravel"),
        matches="numpy/_core/fromnumeric.py:ravel",
        examples=[Example("np.ravel(a)", (4, 5))],
        traced_as="small",
    ),
    Row(
        name="small stack",
        catches="numpy:stack",
        matches="numpy/_core/shape_base.py:stack",
        attempt=moves.stack,
        starts_at=moves.SMALL_JOIN_SIZE,
        examples=[Example("np.stack([a, b])", (5,), (5,), dtypes="fdB")],
        traced_as="stack",
        traces_declined="none",
    ),
    Row(
        name="small hstack",
        catches="numpy:hstack",
        matches="numpy/_core/shape_base.py:hstack",
        attempt=moves.hstack,
        starts_at=moves.SMALL_JOIN_SIZE,
        examples=[Example("np.hstack([a, b])", (5,), (5,), dtypes="fdB")],
        traced_as="hstack",
        traces_declined="none",
    ),
    Row(
        name="small vstack",
        catches="numpy:vstack",
        matches="numpy/_core/shape_base.py:vstack",
        attempt=moves.vstack,
        starts_at=moves.SMALL_JOIN_SIZE,
        examples=[Example("np.vstack([a, b])", (5,), (5,), dtypes="fdB")],
        traced_as="vstack",
        traces_declined="none",
    ),
    Row(
        name="small column_stack",
        catches="numpy:column_stack",
        matches="numpy/lib/_shape_base_impl.py:column_stack",
        attempt=moves.column_stack,
        starts_at=moves.SMALL_JOIN_SIZE,
        examples=[Example("np.column_stack([a, b])", (5,), (5,), dtypes="fdB")],
        traced_as="column_stack",
        traces_declined="none",
    ),
]
