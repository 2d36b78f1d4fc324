"""Changes how NumPy treats floating-point errors, for one call."""

from collections.abc import Callable
from contextvars import copy_context
from typing import Any, Literal

from numpy import seterr


def with_float_errors(
    action: Literal["ignore", "raise"], function: Callable[..., Any], /, *arguments: object
) -> Any:
    """Call the function as if inside ``np.errstate(all=action)``.

    That is written in Python, so Ctrl-C can come between its steps and leave the state changed. A
    copy of the context, in which NumPy keeps the state, needs no undoing.
    """
    context = copy_context()
    context.run(seterr, all=action)
    return context.run(function, *arguments)
