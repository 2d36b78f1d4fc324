"""Samples where the main thread is, or the others while it waits.

A sample needs the GIL. It names the call that is running if the GIL was free, or was held for long.
Otherwise the program is taking small steps, and the sample falls on whichever comes next.
"""

import os
import sys
from collections import defaultdict
from opcode import opmap
from time import perf_counter
from types import FrameType

from pyblasdnn._cli.report import ticker
from pyblasdnn._runtime.stacks import Activity, activity_of, outside_us

INTERVAL_SECONDS = 0.008
# Or else a program that lets go of the GIL for moments would never be asked for it.
SWITCH_SECONDS = 0.000002
AT_ONCE_SECONDS = 0.000005
LONG_SECONDS = 0.0003
WAITING = ("threading.py", "selectors.py", "queue.py", "connection.py", "futures/thread.py")


def _is_waiting(frame: FrameType) -> bool:
    return frame.f_code.co_filename.endswith(WAITING)


class Sampler:
    """Adds up the seconds of each activity, from a thread that ticks until `stop`."""

    def __init__(self, main_thread: int) -> None:
        # By whether it is exact too.
        self.seconds: defaultdict[tuple[Activity, bool], float] = defaultdict(float)
        self._main = main_thread
        self._usual_switch, self._switch = sys.getswitchinterval(), sys.getswitchinterval()
        self._last, self._is_on = perf_counter(), True
        os.register_at_fork(
            before=ticker.stop, after_in_parent=self._resume, after_in_child=self._leave
        )
        self._resume()

    def _resume(self) -> None:
        if self._is_on:
            self._switch_after(SWITCH_SECONDS)
            ticker.start(self._sample, INTERVAL_SECONDS)

    def _switch_after(self, seconds: float) -> None:
        """Set Python's switch interval, unless the program has chosen one."""
        if sys.getswitchinterval() == self._switch:
            sys.setswitchinterval(seconds)
            self._switch = sys.getswitchinterval()

    def _sample(self, waited: float) -> None:
        """Count the time since the last sample, which waited this long for the GIL."""
        now = perf_counter()
        frames = {
            ident: frame
            for ident, each in ticker.current_stacks().items()
            if (frame := outside_us(each))
        }
        busy = [frame for frame in frames.values() if not _is_waiting(frame)]
        main = frames.get(self._main)
        chosen = [main] if main and (main in busy or not busy) else busy
        for frame in chosen:
            # Compiled code that holds the GIL lets go of it when it first calls Python.
            if waited > LONG_SECONDS and frame.f_code.co_code[frame.f_lasti] == opmap["RESUME"]:
                frame = outside_us(frame.f_back) or frame
            is_exact = not AT_ONCE_SECONDS < waited < LONG_SECONDS or len(frames) > 1
            self.seconds[activity_of(frame), is_exact] += (now - self._last) / len(chosen)
        # Threads that compete for the GIL would be slowed by quick turns.
        self._switch_after(self._usual_switch if len(frames) > 1 else SWITCH_SECONDS)
        self._last = now

    def _leave(self) -> None:
        self._is_on = False
        self._switch_after(self._usual_switch)

    def stop(self) -> None:
        ticker.stop()
        self._leave()
