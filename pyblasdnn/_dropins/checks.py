"""Checks for attempts that are written in Python. One that fails declines the call."""

from math import inf
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.common import why_unfit
from pyblasdnn._dropins.declined import Declined, Declining
from pyblasdnn._dropins.floats import floats_in
from pyblasdnn._dropins.interceptor import is_proving
from pyblasdnn._dropins.type_codes import REALS
from pyblasdnn._runtime.python_threads import is_another_thread_busy

MODEST = 1e15  # no sum of products of two such numbers overflows, even in float32


def require(holds: object, otherwise: Declined) -> None:
    """Decline for this reason unless the condition holds."""
    if not holds:
        raise Declining(otherwise)


def require_gain(holds: object, otherwise: Declined) -> None:
    """As `require`, for a condition of speed alone. A proof's tiny examples pass it."""
    require(holds or is_proving(), otherwise)


def require_idle_threads() -> None:
    """Decline if another Python thread is busy.

    This is for an attempt whose tasks call Python, and so take the GIL more often than the original
    does.
    """
    require_gain(not is_another_thread_busy(), Declined.BUSY_THREAD)


def array(x: Any, codes: str = REALS, is_written: bool = False) -> ndarray:
    """Return x if it is a plain array with one of these type codes, and has items and axes."""
    if reason := why_unfit(x, is_written):
        raise Declining(reason)
    require(x.dtype.char in codes, Declined.DTYPE)
    require(x.size and x.ndim, Declined.EMPTY)
    return x


def dense(x: Any, codes: str, is_written: bool = False) -> ndarray:
    """As `array`, for one that must be in C order."""
    require(array(x, codes, is_written).flags.c_contiguous, Declined.LAYOUT)
    return x


def integer(value: Any, least: float = -(2**31), most: float = 2**31 - 1) -> int:
    """Return an integer argument that lies in this range, as an int."""
    require(isinstance(value, int | np.integer), Declined.ARGUMENTS)
    require(least <= value <= most, Declined.ARGUMENTS)
    return int(value)


def number(value: Any) -> float:
    """Return a real argument that a double holds exactly, as a float."""
    if isinstance(value, int | np.integer):
        require(abs(int(value)) < 2**53, Declined.ARGUMENTS)
    else:
        require(isinstance(value, float | np.float32), Declined.ARGUMENTS)
    return float(value)


def require_apart(target: ndarray, *sources: ndarray) -> None:
    """Decline if the target may overlap a source."""
    require(not any(np.may_share_memory(target, source) for source in sources), Declined.OVERLAP)


def are_nans_alike(*arrays: ndarray) -> bool:
    """Whether arithmetic on them meets one kind of NaN at most: their own, or one that it makes."""
    largest, nans, _ = floats_in(*arrays)
    return not nans or (nans in ({"+"}, {"-"}) and largest < MODEST)


def require_alike_nans(*arrays: ndarray) -> None:
    """Decline if two different NaNs may meet. Which one is passed on is up to a compiler."""
    require(are_nans_alike(*arrays), Declined.SPECIAL_VALUES)


def require_no_nans(*arrays: ndarray) -> None:
    """Decline if an array holds NaN."""
    _, nans, _ = floats_in(*arrays)
    require(not nans, Declined.SPECIAL_VALUES)


def require_finite(*arrays: ndarray, below: float = inf) -> None:
    """Decline if an array holds NaN, or a magnitude that is not below the bound."""
    largest, nans, _ = floats_in(*arrays)
    require(largest < below and not nans, Declined.SPECIAL_VALUES)


def has_nan_or_negative_zero(*arrays: ndarray) -> bool:
    """Whether an array holds NaN or -0.0.

    Without them, items that compare equal have equal bits, so every way of sorting gives the same
    bytes.
    """
    _, nans, has_negative_zero = floats_in(*arrays)
    return bool(nans) or has_negative_zero


def require_no_nan_or_negative_zero(*arrays: ndarray) -> None:
    """Decline if an array holds NaN or -0.0."""
    require(not has_nan_or_negative_zero(*arrays), Declined.SPECIAL_VALUES)
