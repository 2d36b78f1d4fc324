"""Attempts at `unique`, `isin`, `lexsort` and a stable `argsort`, whose results have no freedom."""

from collections.abc import Sequence
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import array, integer, require, require_no_nan_or_negative_zero
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import INVERSE_OF_ROWS_IS_FLAT, UNIQUE_HASHES
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.sorting import orders, tables, tuned
from pyblasdnn._dropins.sorting.keys import Keys
from pyblasdnn._dropins.type_codes import INTEGERS

REALS = INTEGERS + "fd"
MOST_COLUMNS = 1024
MOST_KEY_BITS = 8192  # each word of them is a level of recursion

# What a trace says of each way.
WORDS = "words", "each key is packed with its index, and sorted in vectors"
TABLE = "table", "each value has its place in a table"


def _keys(columns: Sequence[ndarray]) -> Keys:
    """Return the keys of some columns, the first of which counts most."""
    require(len(columns) <= MOST_COLUMNS, Declined.LIMITS)
    keys = Keys(columns)
    require(keys.width <= MOST_KEY_BITS, Declined.LIMITS)
    return keys


def stable_order(columns: Sequence[ndarray]) -> Any:
    """Find the order of rows, by their first column and then by each next one."""
    return taken(orders.stable_order(_keys(columns)), *WORDS, columns[0].dtype)


def lexsort(keys: Any, axis: Any = -1) -> Any:
    """Find the order of rows by several vectors, of which the last counts most."""
    require(type(keys) in (tuple, list, ndarray), Declined.NOT_NDARRAY)
    require(len(keys) <= MOST_COLUMNS, Declined.LIMITS)
    columns = [array(key, REALS) for key in reversed(keys)]
    require(all(x.shape == (columns[0].size,) for x in columns), Declined.SHAPES)
    require(type(axis) is int and axis in (0, -1), Declined.ARGUMENTS)
    return stable_order(columns)


def _suits_table(keys: Keys) -> bool:
    """Whether a table with an entry for each possible row is small beside the rows."""
    most_entries = min(8 * keys.length, tuned.most_table_entries.value)
    return 1 << keys.width <= most_entries and keys.length < 1 << 32


def _distinct_by_sort(items: ndarray) -> ndarray:
    """Return the distinct values of a vector, in order."""
    ordered = np.sort(items)
    is_new = np.empty(len(items), bool)
    is_new[0] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return ordered[is_new]


def unique(
    ar: Any,
    return_index: Any = False,
    return_inverse: Any = False,
    return_counts: Any = False,
    axis: Any = None,
    *,
    equal_nan: Any = True,
) -> Any:
    """Find the distinct integers of an array, or its distinct rows along an axis."""
    wanted = [return_index, return_inverse, return_counts]
    require(all(type(flag) is bool for flag in (*wanted, equal_nan)), Declined.ARGUMENTS)
    if axis is None:
        rows = array(ar, INTEGERS).reshape(-1)
    else:
        along = integer(axis, -array(ar, REALS).ndim, ar.ndim - 1)
        require(INVERSE_OF_ROWS_IS_FLAT or not return_inverse, Declined.OPTION)
        require(ar.size <= MOST_COLUMNS * ar.shape[along], Declined.LIMITS)
        require_no_nan_or_negative_zero(ar)
        rows = np.moveaxis(ar, along, 0)
    keys = _keys(list(rows.reshape(len(rows), -1).T))

    if _suits_table(keys):
        kernel = TABLE
        firsts, inverse, counts = tables.groups_by_table(keys, return_inverse)
    elif rows.ndim == 1 and not return_index and not return_inverse:
        # NumPy itself sorts for counts. For values alone it hashes, which is slower.
        require(UNIQUE_HASHES and not return_counts and rows.itemsize > 2, Declined.NO_FASTER)
        return taken(_distinct_by_sort(rows), "sort", "a sort, in place of a hash table", ar.dtype)
    else:
        kernel = WORDS
        firsts, inverse, counts = orders.groups_by_order(keys, return_inverse)

    values = rows.take(firsts, 0)
    if axis is not None:
        values = np.moveaxis(values, 0, along)
    elif inverse is not None:
        inverse = inverse.reshape(ar.shape)
    options = zip((firsts, inverse, counts), wanted, strict=True)
    extras = [each for each, is_wanted in options if is_wanted]
    return taken((values, *extras) if extras else values, *kernel, ar.dtype)


def isin(element: Any, test_elements: Any, *, invert: Any = False) -> Any:
    """Find which integers of one array are in another."""
    items = array(element, INTEGERS)
    require(type(invert) is bool, Declined.ARGUMENTS)
    members = array(test_elements, INTEGERS)
    require((items.dtype == np.uint64) == (members.dtype == np.uint64), Declined.MIXED_DTYPES)
    result = empty(items.shape, np.dtype(bool))
    tables.find_members(items.reshape(-1), members.reshape(-1), result, invert)
    return taken(result, *TABLE, items.dtype)
