"""The rows for sorts, partitions, medians and quantiles."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.sorting import sizes, tuned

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
        starts_at=Items(argument=0, at_least=tuned.min_dropin_argsort_items),
        examples=[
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
