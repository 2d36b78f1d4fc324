from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import items_of_argument
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.sorting.networks import SORT_SIZE, selection_size

HERE = "pyblasdnn._dropins.sorting"
SHARED_SIZE = items_of_argument(0, "min_dropin_shared_sort_items")
GAPS = "np.where(a > 2.9, np.nan, a)"


def _examples(function: str, arguments: str = "a", dtypes: str = "fdlB") -> list[Example]:
    return [Example(f"np.{function}({arguments}, axis={axis})", (12, 620), dtypes=dtypes) for axis in (0, 1)]


ROWS = [
    Row("ndarray.sort", "numpy:ndarray.sort", _examples("sort"), f"{HERE}.attempts:sort", SORT_SIZE),
    Row("ndarray.argsort", "numpy:ndarray.argsort", _examples("argsort"), f"{HERE}.attempts:argsort", SHARED_SIZE),
    Row("ndarray.partition", "numpy:ndarray.partition", _examples("partition", "a, 3"), f"{HERE}.attempts:partition",
        selection_size(1)),
    Row("ndarray.argpartition", "numpy:ndarray.argpartition", _examples("argpartition", "a, [3, -2]"),
        f"{HERE}.attempts:argpartition", SHARED_SIZE),
    *(Row(name, f"numpy:{name}", _examples(name, arguments), f"{HERE}.quantiles:{name}",
          selection_size(arguments != "a"), traces_declined="none")
      for name, arguments in (("median", "a"), ("quantile", "a, [0.1, 0.5]"), ("percentile", "a, 30"))),
    Row("nanquantile", "numpy:apply_along_axis",
        [Example(f"np.nanquantile({GAPS}, {q}, 1)", (12, 30)) for q in ("0.3", "[0.1, 0.7]")],
        f"{HERE}.quantiles:apply_along_axis", items_of_argument(2, "min_dropin_nan_form_items"), proves_bits=True),
    Row("nanpercentile", Through("nanquantile"), _examples("nanpercentile", f"{GAPS}[:, :30], 40", "fd")),
    Row("nanmedian", Through("nanquantile"), _examples("nanmedian", GAPS, "fd")),
]  # fmt: skip
