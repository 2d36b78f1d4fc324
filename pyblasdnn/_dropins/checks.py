"""For attempts that see only large calls, and so are plain Python. A check that fails declines the call."""

from collections.abc import Callable
from functools import wraps
from math import inf
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.common import floats_in, why_unfit
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.interceptor import is_proving
from pyblasdnn._runtime.python_threads import is_another_thread_busy

MODEST = 1e15  # no sum of products of two such numbers overflows, even in float32


class _Declining(Exception):
    pass


def attempt(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def checked(*arguments: object, **keywords: object) -> Any:
        try:
            return function(*arguments, **keywords)
        except _Declining as declining:
            return declining.args[0]

    return checked


def require(holds: object, otherwise: Declined = Declined.ARGUMENTS) -> None:
    if not holds:
        raise _Declining(otherwise)


def require_gain(holds: object, otherwise: Declined = Declined.TOO_SMALL) -> None:
    require(holds or is_proving(), otherwise)


def require_idle_threads() -> None:
    """For an attempt whose tasks call Python, and so take the GIL more often than the original does."""
    require_gain(not is_another_thread_busy(), Declined.BUSY_THREAD)


def array(x: Any, codes: str = "?bBhHiIlLfd", is_written: bool = False) -> ndarray:
    """A plain array that is not empty, with one of these type codes."""
    if reason := why_unfit(x, is_written):
        raise _Declining(reason)
    require(x.dtype.char in codes, Declined.DTYPE)
    require(x.size and x.ndim, Declined.EMPTY)
    return x


def dense(x: Any, codes: str, is_written: bool = False) -> ndarray:
    require(array(x, codes, is_written).flags.c_contiguous, Declined.LAYOUT)
    return x


def integer(value: Any, least: float = -(2**31), most: float = 2**31 - 1) -> int:
    require(isinstance(value, int | np.integer) and least <= value <= most)
    return int(value)


def number(value: Any) -> float:
    require(isinstance(value, float | np.float32) or (isinstance(value, int | np.integer) and abs(int(value)) < 2**53))
    return float(value)


def require_apart(target: ndarray, *sources: ndarray) -> None:
    require(not any(np.may_share_memory(target, source) for source in sources), Declined.OVERLAP)


def are_nans_alike(*arrays: ndarray) -> bool:
    """Whether arithmetic on them meets one kind of NaN at most: their own, or the one that it makes."""
    largest, nans, _ = floats_in(*arrays)
    return not nans or (nans in ({"+"}, {"-"}) and largest < MODEST)


def require_alike_nans(*arrays: ndarray) -> None:
    require(are_nans_alike(*arrays), Declined.SPECIAL_VALUES)


def require_no_nans(*arrays: ndarray) -> None:
    require(not floats_in(*arrays)[1], Declined.SPECIAL_VALUES)


def require_finite(*arrays: ndarray, below: float = inf) -> None:
    largest, nans, _ = floats_in(*arrays)
    require(largest < below and not nans, Declined.SPECIAL_VALUES)


def require_one_order(*arrays: ndarray) -> None:
    """Then equal items have equal bits, and any two compare."""
    _, nans, has_negative_zero = floats_in(*arrays)
    require(not nans and not has_negative_zero, Declined.SPECIAL_VALUES)
