"""Attempts at the methods that sort and partition.

Ties keep NumPy's order, unless no program can tell them apart.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from numpy import ndarray

from pyblasdnn._backends.native.kernels import LEVELS
from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    has_nan_or_negative_zero,
    integer,
    require,
    require_gain,
    require_idle_threads,
)
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.networks import selection_network
from pyblasdnn._dropins.python_tasks import on_team
from pyblasdnn._dropins.sorting import groups, networks, selection, sets, sizes, tuned
from pyblasdnn._dropins.sorting.disposable import is_disposable
from pyblasdnn._dropins.type_codes import INT64, INTEGERS_32, INTEGERS_64, NUMBERS
from pyblasdnn._engine import tuned as engine_tuned
from pyblasdnn._runtime.team import get_num_threads

EXCHANGED = "bBhHfd" + INTEGERS_32 + INT64
# What NumPy both sorts and partitions in vectors.
IN_VECTORS = "fd" + INTEGERS_32 + INTEGERS_64 if "avx2" in LEVELS else ""
MOST_PARTITIONS = 8
CACHE_LINE = 64
INDEX_BYTES = 8

# What a trace says of each way.
SHARED = "numpy_on_team", "NumPy's own routine, shared out"
NETWORK = "network", "each lane takes a line"
SELECTION = "selection", "only the ranks that are read are put in place"


def _axis(a: ndarray, axis: Any) -> int:
    """Return the axis, counted from 0, if its lines have several items."""
    require(type(axis) is not bool, Declined.ARGUMENTS)  # which some of the methods refuse
    along = integer(axis, -a.ndim, a.ndim - 1) % a.ndim
    require(a.shape[along] > 1, Declined.NO_FASTER)
    return along


def _sort_options(kind: Any, order: Any, stable: Any) -> dict[str, Any]:
    """Return the keywords with which NumPy's routine sorts as was asked."""
    require(order is None, Declined.OPTION)
    require(isinstance(stable, bool | None), Declined.ARGUMENTS)
    if kind is not None:
        require(type(kind) is str and stable is None, Declined.ARGUMENTS)
        require(kind in ("quicksort", "mergesort", "stable"), Declined.OPTION)
    return {"kind": kind, "stable": stable}


def _ranks(kth: Any, length: int, kind: Any, order: Any) -> tuple[int, ...]:
    """Return the distinct ranks that a partition asks for, in rising order."""
    require(type(kind) is str and kind == "introselect" and order is None, Declined.OPTION)
    if type(kth) is np.ndarray and kth.dtype == np.intp and kth.ndim < 2:
        listed = kth.reshape(-1).tolist()
    elif type(kth) in (list, tuple):
        listed = kth
    else:
        listed = [kth]
    require(len(listed), Declined.EMPTY)
    require(all(type(each) in (int, np.intp) for each in listed), Declined.ARGUMENTS)
    return tuple(sorted({integer(each, -length, length - 1) % length for each in listed}))


def _suits_network(a: ndarray, axis: int, longest: int) -> bool:
    """Whether the lines are many, and no longer than `longest`."""
    length = a.shape[axis]
    return (
        a.dtype.char in EXCHANGED
        and length <= longest
        and a.size // length >= tuned.min_dropin_network_lines.value
    )


def _share(
    routine: Callable[[ndarray], Any],
    a: ndarray,
    axis: int,
    result: ndarray | None = None,
    is_stable: bool = False,
) -> None:
    """Run one of NumPy's routines on groups of lines, where that gains."""
    require(a.size > a.shape[axis], Declined.NO_FASTER)
    require_gain(get_num_threads() > 1, Declined.ONE_THREAD)
    require_gain(groups.threads_for(a) > 1, Declined.TOO_SMALL)
    if result is None:
        # Where lines are interleaved, threads would write in each other's cache lines.
        require_gain(not a.itemsize < abs(a.strides[axis]) < 2 * CACHE_LINE, Declined.NO_FASTER)
    require_idle_threads()

    # For each item of its group, a thread may hold a dense copy, an index, and as much again for a
    # stable sort.
    item_bytes = 0 if a.strides[axis] == a.itemsize else a.itemsize
    whole_bytes = a.nbytes
    if result is not None:
        item_bytes += 2 * INDEX_BYTES if is_stable else INDEX_BYTES
        whole_bytes += result.nbytes
    elif is_stable:
        item_bytes += a.itemsize
    threads = groups.threads_with_room(a, axis, item_bytes, whole_bytes)
    require(threads > 1, Declined.PEAK)
    groups.on_groups(routine, a, axis, result, threads)


def _place(lines: ndarray, ranks: Sequence[int], start: int, stop: int) -> None:
    """Put ranks in place between two indices, one at a time: only then does NumPy use vectors."""
    if ranks:
        middle = min(range(len(ranks)), key=lambda index: abs(2 * ranks[index] - start - stop))
        lines[..., start:stop].partition(ranks[middle] - start)
        _place(lines, ranks[:middle], start, ranks[middle])
        _place(lines, ranks[middle + 1 :], ranks[middle] + 1, stop)


def _sort_in_parts(line: ndarray, threads: int) -> None:
    """Partition one line into a part for each thread, and sort those side by side."""
    ends = [len(line) * index // threads for index in range(threads + 1)]
    parts = [line[slice(*pair)] for pair in pairwise(ends)]
    on_team(lambda _: _place(line, ends[1:-1], 0, len(line)), 1, 1)
    on_team(lambda index: parts[index].sort(), threads, threads)


def _is_stable(kind: Any, stable: Any) -> bool:
    return bool(stable) or kind in ("mergesort", "stable")


def sort(
    self: Any, /, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
) -> Any:
    """Sort in place: short lines by a network, one long line in parts, and others in groups."""
    a = array(self, NUMBERS, is_written=True)
    axis = _axis(a, axis)
    options = _sort_options(kind, order, stable)
    length = a.shape[axis]
    if _suits_network(
        a, axis, tuned.longest_sorted_by_network.value
    ) and not has_nan_or_negative_zero(a):
        networks.exchange(a, axis, selection_network(length, tuple(range(length))))
        return taken(None, *NETWORK, a.dtype)

    threads = min(groups.threads_for(a), MOST_PARTITIONS)
    is_one_run = a.size == length and a.flags.c_contiguous and a.dtype.char in IN_VECTORS
    if is_one_run and threads > 1 and not _is_stable(kind, stable):
        require_idle_threads()
        require(not sizes.is_repetitive(a.reshape(-1)), Declined.NO_FASTER)
        require(not has_nan_or_negative_zero(a), Declined.SPECIAL_VALUES)
        _sort_in_parts(a.reshape(-1), threads)
    else:
        _share(lambda lines: lines.sort(**options), a, axis, None, _is_stable(kind, stable))
    return taken(None, *SHARED, a.dtype)


def _suits_selection(a: ndarray, axis: int) -> bool:
    """Whether a line, widened if its items are short, takes little memory beside the array."""
    widened_sizes = {"b": 4, "B": 4, "h": 4, "H": 4, "I": 8}
    widened_bytes = a.shape[axis] * widened_sizes.get(a.dtype.char, 0)
    return a.dtype.char in EXCHANGED and widened_bytes <= engine_tuned.spare_working_bytes.value


def partition(
    self: Any, /, kth: Any, axis: Any = -1, kind: Any = "introselect", order: Any = None
) -> Any:
    """Partition in place.

    Only the copy that a median or a quantile makes may take our own order.
    """
    is_free = is_disposable(self)
    if not is_free and (
        self.ndim == 1 or self.size < tuned.min_dropin_shared_partition_items.value
    ):
        return Declined.NO_FASTER
    a = array(self, NUMBERS, is_written=True)
    axis = _axis(a, axis)
    ranks = _ranks(kth, a.shape[axis], kind, order)
    if not (is_free and _suits_selection(a, axis)):
        _share(lambda lines: lines.partition(kth), a, axis)
        return taken(None, *SHARED, a.dtype)
    if _suits_network(a, axis, tuned.longest_ranked_by_network.value):
        networks.exchange(a, axis, selection_network(a.shape[axis], ranks))
        return taken(None, *NETWORK, a.dtype)
    selection.put_ranks(a, axis, ranks)
    return taken(None, *SELECTION, a.dtype)


def argsort(
    self: Any, /, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
) -> Any:
    """Find the order of each line: the stable one of a vector, or NumPy's own on the team."""
    a = array(self, NUMBERS)
    require(axis is not None, Declined.NO_FASTER)
    options = _sort_options(kind, order, stable)
    axis = _axis(a, axis)
    if a.ndim == 1:
        require(_is_stable(kind, stable), Declined.NO_FASTER)
        return sets.stable_order([array(a, sets.REALS)])
    result = empty(a.shape, np.dtype(np.intp))
    _share(lambda lines: lines.argsort(**options), a, axis, result, _is_stable(kind, stable))
    return taken(result, *SHARED, a.dtype)


def argpartition(
    self: Any, /, kth: Any, axis: Any = -1, kind: Any = "introselect", order: Any = None
) -> Any:
    """Find the order that partitions each line, by NumPy's routine on the team."""
    a = array(self, NUMBERS)
    require(a.ndim > 1 and axis is not None, Declined.NO_FASTER)
    axis = _axis(a, axis)
    _ranks(kth, a.shape[axis], kind, order)
    result = empty(a.shape, np.dtype(np.intp))
    _share(lambda lines: lines.argpartition(kth), a, axis, result)
    return taken(result, *SHARED, a.dtype)
