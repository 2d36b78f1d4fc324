"""Shares out the original's own code, for rows whose kernels round differently from it here.

A piece holds whole lines, rows or points, which the original computes apart from the others. So
the bits are its own, however it was compiled.
"""

import sys
from collections.abc import Callable
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.checks import require, require_idle_threads
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.tuned import min_dropin_shared_work
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.python_tasks import on_team, threads_that_fit, threads_worth
from pyblasdnn._runtime.team import get_num_threads

MOST_PIECES_A_THREAD = 8  # a few, since some CPUs have quick cores and slow ones
PIECE_WORK = 4_000_000  # beside which taking the GIL for a piece costs nothing


def original(target: str) -> Callable[..., Any]:
    """Return the function that a row catches. On the team, calls of it pass the patch by."""
    module, _, name = target.partition(":")
    return getattr(sys.modules[module], name)


def size_of(x: Any) -> int:
    """Return the items of what may be an array, before it has been checked."""
    return x.size if type(x) is ndarray else 0


def is_too_small(work: float) -> bool:
    """Whether a call is too small to share. Ask first: most are, and the checks would slow them."""
    return work < min_dropin_shared_work.value


def threads_to_share(work: float) -> int:
    """Return the threads that so many multiply-adds repay. Decline unless that is several."""
    require(get_num_threads() > 1, Declined.ONE_THREAD)
    threads = threads_worth(work, min_dropin_shared_work.value)
    require(threads > 1, Declined.TOO_SMALL)
    require_idle_threads()
    return threads


def share_out(
    compute: Callable[[slice], object], length: int, work: float, copied_bytes: int = 0
) -> None:
    """Call `compute` on the team, with slices that make up `range(length)`.

    `copied_bytes` is the size of what the pieces, all together, hold in temporary arrays.
    """
    require(length > 1, Declined.TOO_SMALL)
    threads = threads_to_share(work)
    rounds = min(1 + int(work) // (threads * PIECE_WORK), MOST_PIECES_A_THREAD)
    if copied_bytes:
        rounds = max(rounds, min(copied_bytes >> 20, MOST_PIECES_A_THREAD))
    count = min(threads * rounds, length)
    threads = threads_that_fit(min(threads, count), copied_bytes / count, 2 * copied_bytes)
    require(threads > 1, Declined.NO_FASTER)

    def task(index: int) -> None:
        compute(slice(length * index // count, length * (index + 1) // count))

    on_team(task, count, threads)


def shared(result: Any, dtype: Any) -> Any:
    """Return what an attempt does, once it has shared a call out."""
    return taken(result, "scipy_on_team", "SciPy's own code, shared out", dtype)
