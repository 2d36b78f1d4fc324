"""Attempts at the methods that sort and partition. Ties keep NumPy's order, unless no program can tell them apart."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from numpy import ndarray

from pyblasdnn._backends.native.kernels import LEVELS
from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import array, attempt, integer, require, require_gain, require_idle_threads
from pyblasdnn._dropins.common import clock_if_traced, empty, floats_in, on_team, record_taken, selection_network
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.sorting import groups, networks, selection
from pyblasdnn._dropins.sorting.disposable import is_disposable
from pyblasdnn._dropins.sorting.tuned import tuned
from pyblasdnn._runtime.team import get_num_threads

NUMBERS = "?bBhHiIlLefdFD"
EXCHANGED = "bBhHiIlfd"
IN_VECTORS = "iIlLfd" if "avx2" in LEVELS else ""  # what NumPy both sorts and partitions so
MOST_PARTITIONS = 8
CACHE_LINE = 64
INDEX_BYTES = 8
SHARED = "numpy_on_team", "NumPy's own routine, shared out"
NETWORK = "network", "each lane takes a line"
SELECTION = "selection", "only the ranks that are read are put in place"


def _axis(a: ndarray, axis: Any) -> int:
    require(type(axis) is not bool)  # which some of the methods refuse
    along = integer(axis, -a.ndim, a.ndim - 1) % a.ndim
    require(a.shape[along] > 1, Declined.NO_FASTER)
    return along


def _sort_options(kind: Any, order: Any, stable: Any) -> dict[str, Any]:
    require(order is None and isinstance(stable, bool | None))
    require(kind is None or (type(kind) is str and kind in ("quicksort", "mergesort", "stable") and stable is None))
    return {"kind": kind, "stable": stable}


def _ranks(kth: Any, length: int, kind: Any, order: Any) -> tuple[int, ...]:
    require(type(kind) is str and kind == "introselect" and order is None)
    is_vector = type(kth) is np.ndarray and kth.dtype == np.intp and kth.ndim < 2
    listed = kth.reshape(-1).tolist() if is_vector else kth if type(kth) in (list, tuple) else [kth]
    require(len(listed) and all(type(each) in (int, np.intp) for each in listed))
    return tuple(sorted({integer(each, -length, length - 1) % length for each in listed}))


def _has_one_order(a: ndarray) -> bool:
    """Whether equal items have equal bits, so that every way of sorting gives the same array."""
    _, nans, has_negative_zero = floats_in(a)
    return not nans and not has_negative_zero


def _suits_network(a: ndarray, axis: int, longest: int) -> bool:
    length = a.shape[axis]
    return a.dtype.char in EXCHANGED and length <= longest and a.size // length >= tuned.min_dropin_network_lines


def _share(
    routine: Callable[[ndarray], Any], a: ndarray, axis: int, result: ndarray | None = None, is_stable: bool = False
) -> None:
    """Run one of NumPy's routines on groups of lines, where that gains."""
    require(a.size > a.shape[axis], Declined.NO_FASTER)
    require_gain(get_num_threads() > 1, Declined.ONE_THREAD)
    require_gain(groups.threads_for(a) > 1)
    # Threads would write in each other's cache lines.
    require_gain(result is not None or not a.itemsize < abs(a.strides[axis]) < 2 * CACHE_LINE, Declined.NO_FASTER)
    require_idle_threads()
    # For each item of its group, a thread may hold a dense copy, an index, and as much again for a stable sort.
    item_bytes = a.itemsize * (a.strides[axis] != a.itemsize) + INDEX_BYTES * (result is not None)
    if is_stable:
        item_bytes += a.itemsize if result is None else INDEX_BYTES
    threads = groups.threads_with_room(a, axis, item_bytes, a.nbytes if result is None else a.nbytes + result.nbytes)
    require(threads > 1, Declined.PEAK)
    groups.on_groups(routine, a, axis, result, threads)


def _place(lines: ndarray, ranks: Sequence[int], start: int, stop: int) -> None:
    """NumPy partitions in vectors only for one rank at a time."""
    if ranks:
        middle = min(range(len(ranks)), key=lambda index: abs(2 * ranks[index] - start - stop))
        lines[..., start:stop].partition(ranks[middle] - start)
        _place(lines, ranks[:middle], start, ranks[middle])
        _place(lines, ranks[middle + 1 :], ranks[middle] + 1, stop)


def _sort_in_parts(line: ndarray, threads: int) -> None:
    ends = [len(line) * index // threads for index in range(threads + 1)]
    parts = [line[slice(*pair)] for pair in pairwise(ends)]
    on_team(lambda _: _place(line, ends[1:-1], 0, len(line)), 1, 1)
    on_team(lambda index: parts[index].sort(), threads, threads)


def _is_stable(kind: Any, stable: Any) -> bool:
    return bool(stable) or kind in ("mergesort", "stable")


@attempt
def sort(self: Any, /, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None) -> None:
    started, a = clock_if_traced(), array(self, NUMBERS, is_written=True)
    axis, options, how = _axis(a, axis), _sort_options(kind, order, stable), SHARED
    length, threads = a.shape[axis], min(groups.threads_for(a), MOST_PARTITIONS)
    is_one_run = a.size == length and a.flags.c_contiguous and a.dtype.char in IN_VECTORS
    if _suits_network(a, axis, tuned.longest_sorted_by_network) and _has_one_order(a):
        networks.exchange(a, axis, selection_network(length, tuple(range(length))))
        how = NETWORK
    elif is_one_run and threads > 1 and not _is_stable(kind, stable):
        require_idle_threads()
        require(not networks.is_repetitive(a.reshape(-1)), Declined.NO_FASTER)
        require(_has_one_order(a), Declined.SPECIAL_VALUES)
        _sort_in_parts(a.reshape(-1), threads)
    else:
        _share(lambda lines: lines.sort(**options), a, axis, None, _is_stable(kind, stable))
    record_taken("sort", *how, a.dtype, started)


def _suits_selection(a: ndarray, axis: int) -> bool:
    """Whether a line, which is widened if its items are short, takes little memory beside the array."""
    widened_bytes = a.shape[axis] * (4 if a.itemsize < 4 else 8 if a.dtype.char == "I" else 0)
    return a.dtype.char in EXCHANGED and widened_bytes <= tuned.spare_working_bytes


@attempt
def partition(self: Any, /, kth: Any, axis: Any = -1, kind: Any = "introselect", order: Any = None) -> Any:
    started, is_free = clock_if_traced(), is_disposable(self)
    if not is_free and (self.ndim == 1 or self.size < tuned.min_dropin_shared_partition_items):
        return Declined.NO_FASTER
    a = array(self, NUMBERS, is_written=True)
    axis = _axis(a, axis)
    length = a.shape[axis]
    ranks = _ranks(kth, length, kind, order)
    if not (is_free and _suits_selection(a, axis)):
        _share(lambda lines: lines.partition(kth), a, axis)
        how = SHARED
    elif _suits_network(a, axis, tuned.longest_ranked_by_network):
        networks.exchange(a, axis, selection_network(length, ranks))
        how = NETWORK
    else:
        selection.put_ranks(a, axis, ranks)
        how = SELECTION
    record_taken("partition", *how, a.dtype, started)
    return None


def _places(op: str, routine: Callable[[ndarray], ndarray], a: ndarray, axis: int, is_stable: bool = False) -> ndarray:
    started, result = clock_if_traced(), empty(a.shape, np.dtype(np.intp))
    _share(routine, a, axis, result, is_stable)
    record_taken(op, *SHARED, a.dtype, started)
    return result


@attempt
def argsort(self: Any, /, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None) -> ndarray:
    require(array(self, NUMBERS).ndim > 1 and axis is not None, Declined.NO_FASTER)
    options = _sort_options(kind, order, stable)
    return _places("argsort", lambda lines: lines.argsort(**options), self, _axis(self, axis), _is_stable(kind, stable))


@attempt
def argpartition(self: Any, /, kth: Any, axis: Any = -1, kind: Any = "introselect", order: Any = None) -> ndarray:
    require(array(self, NUMBERS).ndim > 1 and axis is not None, Declined.NO_FASTER)
    axis = _axis(self, axis)
    _ranks(kth, self.shape[axis], kind, order)
    return _places("argpartition", lambda lines: lines.argpartition(kth), self, axis)
