"""Tries each row on the installed NumPy and SciPy, in a process of its own that may crash.

It reads the verdicts so far as JSON. It prints each row's name before it starts on that, and then
its verdict, which is empty for a pass.
"""

import json
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.calls import count_shortcuts
from pyblasdnn._dropins.interceptor import bypassing
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.switch import Switch
from pyblasdnn._dropins.verifying.promise import difference
from pyblasdnn._engine import tuning
from pyblasdnn._runtime.team import set_num_threads
from pyblasdnn._runtime.tracing import trace

LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "C order": lambda x: x,
    "Fortran order": lambda x: x.copy("F"),
    "strided": lambda x: np.stack([x, x], -1)[..., 0],
    "reversed": lambda x: np.flip(np.flip(x).copy()),
}
THREADS = (1, 3)
# Those that keep small calls from us, and from the team.
THRESHOLDS = (
    "min_dropin",
    "min_elementwise",
    "min_linalg",
    "min_parallel",
    "min_checked",
    "min_sym",
    "min_split",
)
# An example is enlarged until an operand has so many items, or the original takes so long.
REAL_ITEMS = 250_000
REAL_SECONDS = 0.01
MOST_DOUBLINGS = 12


def _observed(example: Example, dtype: str, layout: str) -> tuple[list[Any], set[str]]:
    """Return an example's results and operands, or its exception, and its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            results = example.run(dtype, lambda x: bypassing(LAYOUTS[layout], x))
        except Exception as error:
            results = [np.array(repr(error))]
    return results, {str(each.message) for each in caught}


def _rounding(ours: Any, theirs: Any) -> Any:
    """Bound a product's or a factoring's difference. No example's result is far below its terms."""
    return 2000 * np.finfo(ours.dtype).eps * abs(theirs).max()


def _differences(row: Row, example: Example, dtypes: str) -> Iterator[str]:
    """Yield how an example differs from the original, in each layout and at each thread count."""
    bound = _rounding if row.rounds_differently else None
    for dtype, layout in product(dtypes, LAYOUTS):
        expected, their_warnings = bypassing(_observed, example, dtype, layout)
        for threads in THREADS:
            set_num_threads(threads)
            results, our_warnings = _observed(example, dtype, layout)
            found = [
                bypassing(difference, *pair, bound) for pair in zip(results, expected, strict=False)
            ]
            if our_warnings != their_warnings:
                found.append("its warnings differ")
            yield from (f"{example} on {np.dtype(dtype)}, {layout}: {x}" for x in found if x)


def _enlarged(example: Example) -> Example:
    """Return the example at a real size, with its longest axis doubled again and again."""
    longest = max((length for shape in example.shapes for length in shape), default=0)
    larger = example
    for doublings in range(1, MOST_DOUBLINGS if longest else 0):
        shapes = [
            tuple(length << doublings if length == longest else length for length in shape)
            for shape in example.shapes
        ]
        candidate = Example(example.call, *shapes, dtypes=example.dtypes)
        started = perf_counter()
        try:
            bypassing(candidate.run, example.dtypes[0])
        except (ValueError, IndexError, MemoryError):
            break  # its call has that length written in it
        larger = candidate
        if perf_counter() - started > REAL_SECONDS or max(map(np.prod, shapes)) >= REAL_ITEMS:
            break
    return larger


def _calls_taken(row: Row) -> Counter[str]:
    """Count by kernel the calls that the rows which are on take, in this one's examples."""
    set_num_threads(max(THREADS))
    shortcuts_before = count_shortcuts()
    for example in row.examples:
        _observed(example, example.dtypes[0], "C order")
    shortcuts = count_shortcuts() - shortcuts_before
    with trace() as calls:  # in which shortcuts stand aside
        for example in row.examples:
            _observed(example, example.dtypes[0], "C order")
    kernels = [call.op + call.kernel for call in calls if call.backend == "native"]
    return Counter(kernels) + Counter(shortcuts=shortcuts)


def _faults_of(switch: Switch) -> Generator[str, None, None]:
    """Turn a row on, and yield whatever is wrong with it."""
    row = switch.row
    names = [name for name in tuning.current() if name.startswith(THRESHOLDS)]
    with tuning.overridden(**dict.fromkeys(() if row.part == "small" else names, 0)):
        taken_without = _calls_taken(row)
        switch.turn_on()
        catches_calls = any(not catcher.is_setting for catcher in row.catchers())
        if catches_calls and _calls_taken(row) == taken_without:
            yield switch.failure or "its examples no longer reach it"
        for example in row.examples:
            yield from _differences(row, example, example.dtypes)
    for example in row.examples:
        yield from _differences(row, _enlarged(example), example.dtypes[0])
    if switch.failure:
        yield switch.failure


def main() -> None:
    """Try the rows that have no verdict yet. Those of a row's part that have passed are on too."""
    verdicts: dict[str, str | None] = json.load(sys.stdin)
    versions.assume_tested()
    warnings.simplefilter("ignore")
    switches = [Switch(row) for row in ROWS if row.name in verdicts]
    # A row that is only reached through another goes last, when that one is on.
    switches.sort(key=lambda switch: isinstance(switch.row.catches, Through))
    for switch in switches:
        name = switch.row.name
        if verdicts[name] is not None:
            continue
        print(json.dumps([name, None]), flush=True)
        for other in switches:
            # A shortcut would stand in for the next one's calls, and hide whether that is reached.
            is_companion = other.row.part == switch.row.part != "small"
            if is_companion and verdicts[other.row.name] == "":
                other.turn_on()
            else:
                other.turn_off()
        faults = _faults_of(switch)
        verdicts[name] = next(faults, "")
        faults.close()
        print(json.dumps([name, verdicts[name]]), flush=True)


if __name__ == "__main__":
    main()
