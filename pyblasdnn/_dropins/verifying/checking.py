"""Checks calls as they are made, and logs each as JSON in a file that processes share."""

import json
import operator
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import active_count
from typing import Any

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.hooks.calls import set_verifier
from pyblasdnn._dropins.interceptor import ANY_SIZE, unverified
from pyblasdnn._dropins.parts import PARTS
from pyblasdnn._dropins.products.tuned import min_dropin_matrices, min_dropin_work
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.row import Row
from pyblasdnn._dropins.verifying import promise
from pyblasdnn._dropins.verifying.copies import copied, leaves_of, state_of
from pyblasdnn._dropins.verifying.overhearing import overheard
from pyblasdnn._dropins.whole_calls import hook_whole_calls
from pyblasdnn._runtime.stacks import activity_of, outside_us
from pyblasdnn._runtime.tracing import Record, current_thread, listening, untraced

_ROWS = {row.op: row for row in reversed(ROWS)}
_WITH_LOOPS = {row.op for row in ROWS if any(catcher.loops_of for catcher in row.catchers())}
_ABOUT_OUT = ("out", "dtype", "signature", "casting")
# A call of `ndarray.__getitem__` itself would pass our hook by.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "getitem": operator.getitem,
    "setitem": operator.setitem,
}


def _log(path: str, **entry: object) -> None:
    """Append an entry to the log in one write, so that processes do not mix their lines."""
    with (
        suppress(FileNotFoundError),
        open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb", 0) as file,
    ):
        file.write(json.dumps(entry).encode() + b"\n")


def _outcome_of(result: Any, arguments: Any) -> list[Any]:
    """List all that a call may have written: its results, its arguments and their states."""
    states = [state_of(each) for each in leaves_of(arguments)]
    return list(leaves_of((result, arguments, states)))


class Check:
    """Compares one call with the original's, on copies of its operands.

    It is made before the call, which may write those. Hooks are bypassed in all but `listening`.
    """

    def __init__(
        self, path: str, row: Row, original: Any, arguments: list[Any], keywords: dict[str, Any]
    ) -> None:
        self.path, self.row, self.original, self.has_loops = (
            path,
            row,
            original,
            row.op in _WITH_LOOPS,
        )
        self.given = arguments, keywords
        self.copies = copied(self.given)
        self.records: list[Record] = []
        self.warned: set[str] = set()
        self.float_errors = {
            kind: "ignore" if action == "ignore" else "warn" for kind, action in np.geterr().items()
        }

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Collect the call's records and warnings."""
        with (
            listening(self.records.append, current_thread()),
            overheard(hides=False) as self.warned,
        ):
            yield

    def _bound(self, result: Any) -> promise.Bound | None:
        """Return how far the result may be from the original's, or None if not by a bit."""
        if not self.row.rounds_differently:
            return None
        given, (arguments, keywords) = self.given[0], self.copies
        if self.row.part == "linalg":
            return promise.factoring_bound(self.original.__name__, arguments[0])
        factors = [
            x for place, x in enumerate(arguments) if place < 2 or given[place] is not result
        ]
        if self.row.op != "einsum":
            factors[:2] = map(np.asarray, factors[:2])
        options = {name: value for name, value in keywords.items() if name not in _ABOUT_OUT}
        is_written = any(np.may_share_memory(result, x) for x in given[:2] if type(x) is np.ndarray)
        return promise.product_bound(
            partial(self.original, **options), copied(factors) if is_written else factors
        )

    def _on_copies(self, function: Callable[..., Any], copies: Any) -> tuple[Any, set[str]]:
        """Run it, with a warning for each floating-point error that the program does not ignore."""
        with np.errstate(**self.float_errors), overheard(hides=True) as messages:
            return function(*copies[0], **copies[1]), messages

    def _our_warnings(self) -> set[str]:
        """Return the call's warnings, with those of a second run.

        Python passes over a warning that the program's line has given before.
        """
        hooked = _OPERATORS.get(self.row.op, self.original)
        return self.warned | untraced(unverified, self._on_copies, hooked, copied(self.copies))[1]

    def _difference_in_warnings(self, ours: set[str], theirs: set[str], result: Any) -> str:
        """Say how the warnings differ, or return an empty string."""
        added, lost = ours - theirs, theirs - ours
        if self.row.rounds_differently:
            # BLAS loses the flags of its own threads, and may raise some in lanes that it does not
            # use.
            if all(np.isfinite(each).all() for each in leaves_of(result)):
                lost = set()
                added = {message for message in added if not message.startswith("underflow")}
            else:
                added = set()
        if added:
            return f"warned {min(added)!r}, and the original does not"
        return f"did not warn {min(lost)!r}" if lost else ""

    def _difference(self, result: Any) -> str:
        """Run the original. Say how our outcome differs, or return an empty string."""
        bound = self._bound(result)
        our_warnings = self._our_warnings()
        try:
            expected, their_warnings = self._on_copies(self.original, self.copies)
        except MemoryError:
            raise
        except Exception as error:
            return f"the original raises {error!r}"
        ours = _outcome_of(result, self.given)
        theirs = _outcome_of(expected, self.copies)
        if len(ours) != len(theirs):
            return "gave another number of results"
        for pair in zip(ours, theirs, strict=True):
            if difference := promise.difference(*pair, bound):
                return difference
        return self._difference_in_warnings(our_warnings, their_warnings, result)

    def judge(self, result: Any) -> None:
        """Log whether the call kept the promise."""
        taken = [record.op for record in self.records if record.backend not in ("numpy", "scipy")]
        if self.has_loops and not taken:
            return
        op = self.row.op if len(set(taken)) != 1 else taken[0]
        try:
            with np.errstate(all="ignore"):
                difference = self._difference(result)
        except MemoryError:
            return _log(self.path, op=op, is_skipped=True)
        if not difference:
            return _log(self.path, op=op)
        activity = activity_of(outside_us(sys._getframe()) or sys._getframe())
        sites = ", in ".join(dict.fromkeys([activity.own.site, activity.innermost.site]))
        operands = ", ".join(
            f"{x.dtype} {x.shape}" for x in leaves_of(self.given) if type(x) is np.ndarray
        )
        _log(self.path, op=op, site=sites, operands=operands, difference=difference)


def _is_plain(value: Any) -> bool:
    """Whether a value may be given to the original a second time.

    A subclass or an object could run the program's code again. Its own calls are checked instead.
    """
    return (
        not value.dtype.hasobject
        if type(value) is np.ndarray
        else not isinstance(value, np.ndarray)
    )


def _check(
    path: str, op: str, original: Any, arguments: list[Any], keywords: dict[str, Any]
) -> Check | None:
    """Return the check of a call that is about to be made, or None if it has none."""
    leaves = list(leaves_of((arguments, keywords)))
    if not all(map(_is_plain, leaves)):
        return None
    if _ROWS[op].part == "random" and (state_of(arguments[0]) is None or active_count() > 1):
        return None  # another thread may draw between the copy and the call
    if op in _WITH_LOOPS and any(
        type(x) is not np.ndarray and hasattr(x, "__array_ufunc__") for x in leaves
    ):
        return None
    if op == "matmul" and _is_tiny_product(arguments):
        return None  # no inner loop of ours takes it, and its shortcut has a check of its own
    if op == "setitem" and not any(type(each) is np.ndarray for each in leaves_of(arguments[1])):
        with suppress(IndexError, ValueError):  # other threads may be writing the rest of the array
            if type(view := arguments[0][arguments[1]]) is np.ndarray:
                arguments = [view, ..., arguments[2]]
    try:
        return Check(path, _ROWS[op], original, arguments, keywords)
    except MemoryError:
        _log(path, op=op, is_skipped=True)
        return None


def _is_tiny_product(arguments: list[Any]) -> bool:
    sizes = [x.size for x in arguments if type(x) is np.ndarray and x.dtype.kind == "f"]
    return (
        len(sizes) == len(arguments) == 2
        and max(sizes) < min_dropin_matrices.value
        and sizes[0] * sizes[1] < min_dropin_work.value
    )


def start_verifying(path: str, parts: list[str] | None) -> Callable[[], None]:
    """Check every call of these parts, or of all, until the function that it returns is called.

    Inner loops are checked by their ufunc's whole call, which gets a hook for that.
    """
    switches = hook_whole_calls(PARTS if parts is None else parts, ANY_SIZE)
    set_verifier(partial(_check, path))

    def stop() -> None:
        set_verifier(None)
        for switch in switches:
            switch.turn_off()

    return stop
