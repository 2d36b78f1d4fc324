"""The rows for sums, products and their running forms along axes."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.sums import attempts

ROWS = [
    Row(
        name="add.reduce",
        catches="numpy:add.reduce",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Reduce",
        attempt=attempts.add_reduce,
        starts_at=attempts.SUM_SIZE,
        examples=[
            Example("np.add.reduce(a, axis=0)", (40, 150), dtypes="fdDlB?"),
            Example("np.add.reduce(a, axis=1)", (40, 150), dtypes="fdDlB?"),
            Example("np.add.reduce(a, axis=None)", (40, 150), dtypes="fdDlB?"),
        ],
        traced_as="sum",
    ),
    Row(
        name="sum",
        catches=Through("add.reduce"),
        matches="numpy/_core/fromnumeric.py:sum",
        attempt=attempts.sum,
        starts_at=attempts.SUM_SIZE,
        examples=[
            Example("np.sum(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.sum(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.sum(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
        in_namespace=True,
    ),
    Row(
        name="mean",
        catches=Through("add.reduce"),
        matches="numpy/_core/_methods.py:_mean",
        attempt=attempts.mean,
        starts_at=attempts.SUM_SIZE,
        examples=[
            Example("np.mean(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.mean(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.mean(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
        in_namespace=True,
    ),
    Row(
        name="var",
        catches=Through("add.reduce"),
        matches="numpy/_core/_methods.py:_var",
        attempt=attempts.var,
        starts_at=attempts.SUM_SIZE,
        examples=[
            Example("np.var(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.var(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.var(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
        in_namespace=True,
    ),
    Row(
        name="std",
        catches=Through("add.reduce"),
        matches="numpy/_core/_methods.py:_std",
        attempt=attempts.std,
        starts_at=attempts.SUM_SIZE,
        examples=[
            Example("np.std(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.std(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.std(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
        in_namespace=True,
    ),
    Row(
        name="average",
        catches=Through("add.reduce"),
        matches="numpy/lib/_function_base_impl.py:average",
        attempt=attempts.average,
        starts_at=attempts.SUM_SIZE,
        examples=[
            Example("np.average(a, axis=0)", (40, 150), dtypes="fdl"),
            Example("np.average(a, axis=1)", (40, 150), dtypes="fdl"),
            Example("np.average(a, axis=None)", (40, 150), dtypes="fdl"),
        ],
        in_namespace=True,
    ),
    Row(
        name="linalg.norm",
        catches=Through("add.reduce"),
        examples=[Example("np.linalg.norm(a, axis=1)", (40, 150))],
    ),
    Row(
        name="multiply.reduce",
        catches="numpy:multiply.reduce",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Reduce",
        attempt=attempts.multiply_reduce,
        starts_at=attempts.SUM_SIZE,
        examples=[
            Example("np.multiply.reduce(a, axis=0)", (12, 50, 9), dtypes="fdl"),
            Example("np.multiply.reduce(a, axis=2)", (12, 50, 9), dtypes="fdl"),
        ],
        traced_as="prod",
    ),
    Row(
        name="prod",
        catches=Through("multiply.reduce"),
        examples=[
            Example("np.prod(a, axis=0)", (12, 50, 9), dtypes="fdl"),
            Example("np.prod(a, axis=2)", (12, 50, 9), dtypes="fdl"),
        ],
    ),
    Row(
        name="add.accumulate",
        catches="numpy:add.accumulate",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Accumulate",
        attempt=attempts.add_accumulate,
        starts_at=attempts.SCAN_SIZE,
        examples=[
            Example("np.add.accumulate(a, axis=0)", (12, 50, 9), dtypes="fdli"),
            Example("np.add.accumulate(a, axis=2)", (12, 50, 9), dtypes="fdli"),
        ],
        traced_as="cumsum",
    ),
    Row(
        name="multiply.accumulate",
        catches="numpy:multiply.accumulate",
        matches="numpy/_core/src/umath/ufunc_object.c:PyUFunc_Accumulate",
        attempt=attempts.multiply_accumulate,
        starts_at=attempts.SCAN_SIZE,
        examples=[
            Example("np.multiply.accumulate(a, axis=0)", (12, 50, 9), dtypes="fdli"),
            Example("np.multiply.accumulate(a, axis=2)", (12, 50, 9), dtypes="fdli"),
        ],
        traced_as="cumprod",
    ),
    Row(
        name="cumsum",
        catches=Through("add.accumulate"),
        examples=[
            Example("np.cumsum(a, axis=0)", (40, 150), dtypes="fdB?"),
            Example("np.cumsum(a, axis=1)", (40, 150), dtypes="fdB?"),
            Example("np.cumsum(a, axis=None)", (40, 150), dtypes="fdB?"),
        ],
    ),
    Row(
        name="cumprod",
        catches=Through("multiply.accumulate"),
        examples=[
            Example("np.cumprod(a, axis=0)", (12, 50, 9), dtypes="fdl"),
            Example("np.cumprod(a, axis=2)", (12, 50, 9), dtypes="fdl"),
        ],
    ),
]
