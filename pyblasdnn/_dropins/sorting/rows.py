"""The rows for sorts, partitions, medians and quantiles."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.sorting import set_sizes, sizes, tuned

WITH_NANS = "np.where(a > 2.9, np.nan, a)"


ROWS = [
    Row(
        name="ndarray.sort",
        catches="numpy:ndarray.sort",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_Sort",
        attempt="sorting.attempts:sort",
        starts_at=sizes.SORT_SIZE,
        examples=[
            Example("np.sort(a, axis=0)", (12, 620), dtypes="fdlB"),
            Example("np.sort(a, axis=1)", (12, 620), dtypes="fdlB"),
        ],
    ),
    Row(
        name="ndarray.argsort",
        catches="numpy:ndarray.argsort",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_ArgSort",
        attempt="sorting.attempts:argsort",
        starts_at=set_sizes.ARGSORT_SIZE,
        examples=[
            Example("np.argsort(a, kind='stable')", (3000,), dtypes="fdli"),
            Example("np.argsort(a, axis=0)", (12, 620), dtypes="fdlB"),
            Example("np.argsort(a, axis=1)", (12, 620), dtypes="fdlB"),
        ],
    ),
    Row(
        name="ndarray.partition",
        catches="numpy:ndarray.partition",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_Partition",
        attempt="sorting.attempts:partition",
        starts_at=sizes.selection_size(axis_place=1),
        also_needs=[tuned.min_dropin_shared_partition_items],
        examples=[
            Example("np.partition(a, 3, axis=0)", (12, 620), dtypes="fdlB"),
            Example("np.partition(a, 3, axis=1)", (12, 620), dtypes="fdlB"),
        ],
    ),
    Row(
        name="ndarray.argpartition",
        catches="numpy:ndarray.argpartition",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_ArgPartition",
        attempt="sorting.attempts:argpartition",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_argsort_items),
        examples=[
            Example("np.argpartition(a, [3, -2], axis=0)", (12, 620), dtypes="fdlB"),
            Example("np.argpartition(a, [3, -2], axis=1)", (12, 620), dtypes="fdlB"),
        ],
    ),
    Row(
        name="lexsort",
        catches="numpy:lexsort",
        matches="numpy/_core/src/multiarray/item_selection.c:PyArray_LexSort",
        attempt="sorting.sets:lexsort",
        starts_at=set_sizes.LEXSORT_SIZE,
        examples=[Example("np.lexsort((a, b // 2))", (3000,), (3000,), dtypes="fdlB")],
    ),
    Row(
        name="unique",
        catches="numpy:unique",
        matches="numpy/lib/_arraysetops_impl.py:unique",
        attempt="sorting.sets:unique",
        starts_at=set_sizes.UNIQUE_SIZE,
        examples=[
            Example("np.unique(a, True, True, True)", (40, 70), dtypes="lB"),
            Example("np.unique(a**7, True, True, True)", (40, 70), dtypes="li"),
            Example("np.unique(a // 2, True, False, True, axis=0)", (900, 3), dtypes="dflB"),
        ],
    ),
    Row(
        name="isin",
        catches="numpy:isin",
        matches="numpy/lib/_arraysetops_impl.py:_isin",
        attempt="sorting.sets:isin",
        starts_at=set_sizes.ISIN_SIZE,
        examples=[
            Example("np.isin(a, b)", (40, 70), (30,), dtypes="lB"),
            Example("np.isin(a**7, b**7, invert=True)", (40, 70), (30,), dtypes="li"),
        ],
    ),
    Row(
        name="median",
        catches="numpy:median",
        matches="numpy/lib/_function_base_impl.py:_median",
        attempt="sorting.quantiles:median",
        starts_at=sizes.selection_size(axis_place=0),
        examples=[
            Example("np.median(a, axis=0)", (12, 620), dtypes="fdlB"),
            Example("np.median(a, axis=1)", (12, 620), dtypes="fdlB"),
        ],
        traces_declined="none",
    ),
    Row(
        name="quantile",
        catches="numpy:quantile",
        matches="numpy/lib/_function_base_impl.py:_quantile",
        attempt="sorting.quantiles:quantile",
        starts_at=sizes.selection_size(axis_place=1),
        examples=[
            Example("np.quantile(a, [0.1, 0.5], axis=0)", (12, 620), dtypes="fdlB"),
            Example("np.quantile(a, [0.1, 0.5], axis=1)", (12, 620), dtypes="fdlB"),
        ],
        traces_declined="none",
    ),
    Row(
        name="percentile",
        catches="numpy:percentile",
        matches="numpy/lib/_function_base_impl.py:_quantile",
        attempt="sorting.quantiles:percentile",
        starts_at=sizes.selection_size(axis_place=1),
        examples=[
            Example("np.percentile(a, 30, axis=0)", (12, 620), dtypes="fdlB"),
            Example("np.percentile(a, 30, axis=1)", (12, 620), dtypes="fdlB"),
        ],
        traces_declined="none",
    ),
    Row(
        name="nanquantile",
        catches="numpy:apply_along_axis",
        matches="numpy/lib/_nanfunctions_impl.py:_nanquantile_1d",
        attempt="sorting.quantiles:apply_along_axis",
        starts_at=Items(argument=2, at_least=tuned.min_dropin_nan_form_items),
        examples=[
            Example(f"np.nanquantile({WITH_NANS}, 0.3, 1)", (12, 30)),
            Example(f"np.nanquantile({WITH_NANS}, [0.1, 0.7], 1)", (12, 30)),
        ],
        proves_bits=True,
    ),
    Row(
        name="nanpercentile",
        catches=Through("nanquantile"),
        examples=[
            Example(f"np.nanpercentile({WITH_NANS}[:, :30], 40, axis=0)", (12, 620)),
            Example(f"np.nanpercentile({WITH_NANS}[:, :30], 40, axis=1)", (12, 620)),
        ],
    ),
    Row(
        name="nanmedian",
        catches=Through("nanquantile"),
        examples=[
            Example(f"np.nanmedian({WITH_NANS}, axis=0)", (12, 620)),
            Example(f"np.nanmedian({WITH_NANS}, axis=1)", (12, 620)),
        ],
    ),
]
