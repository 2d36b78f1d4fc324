"""The time of one call."""

from collections.abc import Callable
from statistics import median
from timeit import Timer
from typing import Any

SAMPLE_SECONDS = 0.001
WARM_UP_SECONDS = 0.01
BUDGET_SECONDS = 0.025


def seconds_per_call(
    statement: str | Callable[[], object],
    names: dict[str, Any] | None = None,
    budget: float = BUDGET_SECONDS,
) -> float:
    """Return the median time over a fixed budget, after a warm-up. A slow call is timed once."""
    timer, calls = Timer(statement, globals=names), 1
    while (spent := timer.timeit(calls)) < SAMPLE_SECONDS:
        calls *= 4
    if spent > 10 * budget:
        return spent / calls
    # Meanwhile the scheduler moves newly woken threads apart.
    timer.timeit(int(calls * WARM_UP_SECONDS / spent))
    samples: list[float] = []
    while len(samples) < 3 or sum(samples) < budget:
        samples.append(timer.timeit(calls))
    return median(samples) / calls
