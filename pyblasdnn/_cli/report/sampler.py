"""Samples where the main thread is, or the others while it waits."""

import sys
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from itertools import pairwise
from time import perf_counter, process_time, thread_time
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

from pyblasdnn._cli.report import ticker
from pyblasdnn._runtime.stacks import Activity, activity_of, outside_us

INTERVAL_SECONDS = 0.005
# So that the wait for the GIL is all in the step that was sampled, and not in many later ones.
SWITCH_SECONDS = 0.000002
LEAST_BUSY_SHARE = 0.1  # of a core
WAITING = ("threading.py", "selectors.py", "queue.py", "connection.py", "futures/thread.py")


class Doing(Enum):
    """What a thread was doing at a sample."""

    OUR_CODE = "an attempt or a shortcut"
    OTHER_CODE = "anything else"
    NOTHING = "waiting"


def _is_waiting(frame: FrameType) -> bool:
    return frame.f_code.co_filename.endswith(WAITING)


class KnownCode:
    """The functions that samples have met, by the addresses of their instructions."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._frames: dict[int, FrameType] = {}

    def learn(self, frame: FrameType | None) -> None:
        """Note the functions of a stack."""
        while frame:
            start = id(frame.f_code) + CodeType.__basicsize__  # where CPython keeps them
            if start not in self._frames:
                self._frames[start] = frame
                insort(self._starts, start)
            frame = frame.f_back

    def _frame_at(self, address: int) -> Any:
        """Return a stand-in for a frame at an instruction, or None if its function is unknown."""
        start = self._starts[bisect_right(self._starts, address) - 1]
        known = self._frames[start]
        if not 0 <= address - start < len(known.f_code.co_code):
            return None
        return SimpleNamespace(
            f_code=known.f_code, f_lasti=address - start, f_globals=known.f_globals, f_back=None
        )

    def stack_at(self, addresses: list[int]) -> FrameType | None:
        """Return the stack with these instructions, if its innermost function is known."""
        frames = [self._frame_at(address) for address in addresses]
        if not frames or frames[0] is None:
            return None
        known = [frame for frame in frames if frame]
        for inner, outer in pairwise(known):
            inner.f_back = outer
        return known[0]


class Sampler:
    """Weighs each activity by its samples, from a thread that ticks from `resume` to `pause`."""

    def __init__(self, main_thread: int, after_each: Callable[[], None]) -> None:
        # They are nearly seconds, but only their ratios count.
        self.weights: defaultdict[tuple[Activity, Doing], float] = defaultdict(float)
        self._main = main_thread
        self._after_each = after_each
        self._code = KnownCode()
        self._usual_switch = self._switch = sys.getswitchinterval()
        self._clocks = perf_counter(), process_time()

    def resume(self) -> None:
        """Start to sample, or go on."""
        self._switch_after(SWITCH_SECONDS)
        ticker.start(self._sample, INTERVAL_SECONDS, self._main)

    def pause(self) -> None:
        """End the sampling thread."""
        ticker.stop()
        self._switch_after(self._usual_switch)

    def _switch_after(self, seconds: float) -> None:
        """Set Python's switch interval, unless the program has chosen one."""
        if sys.getswitchinterval() == self._switch:
            sys.setswitchinterval(seconds)
            self._switch = sys.getswitchinterval()

    def _was_idle(self) -> bool:
        """Whether the process has hardly run since the last sample, but for this thread."""
        wall, cpu = self._clocks
        self._clocks = perf_counter(), process_time() - thread_time()
        return abs(self._clocks[1] - cpu) < LEAST_BUSY_SHARE * (self._clocks[0] - wall)

    def _sample(self, seconds: float, addresses: list[int]) -> None:
        """Count a tick, which stands for so many seconds."""
        self._switch_after(self._usual_switch)  # so that the program does not interrupt this
        stacks = ticker.current_stacks()
        if self._main in stacks:
            self._code.learn(stacks[self._main])
            stacks[self._main] = self._code.stack_at(addresses) or stacks[self._main]
        frames = {ident: frame for ident, each in stacks.items() if (frame := outside_us(each))}
        chosen = [ident for ident, frame in frames.items() if not _is_waiting(frame)]
        if self._main in frames and (self._main in chosen or not chosen):
            chosen = [self._main]

        is_idle = self._was_idle()
        for ident in chosen:
            if ticker.was_in_our_code(ident):
                doing = Doing.OUR_CODE
            elif frames[ident] is not stacks[ident]:
                continue  # the report's own work
            else:
                doing = Doing.NOTHING if is_idle else Doing.OTHER_CODE
            weight = seconds / len(chosen)
            self.weights[activity_of(frames[ident]), doing] += weight
        # Threads that compete for the GIL would be slowed by quick turns.
        self._switch_after(self._usual_switch if len(frames) > 1 else SWITCH_SECONDS)
        self._after_each()
