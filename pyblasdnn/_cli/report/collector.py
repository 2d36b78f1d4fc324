"""Gathers one process's profile: shares of time from samples, and counts from records."""

import atexit
import os
from collections import defaultdict
from contextlib import suppress
from time import perf_counter

from pyblasdnn._cli.report.profile import Profile, Stretch
from pyblasdnn._cli.report.sampler import Doing, Sampler
from pyblasdnn._cli.report.tally import Tally
from pyblasdnn._dropins.hooks.tuned import min_dropin_any_items
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.patching import limitations, parts_on
from pyblasdnn._dropins.whole_calls import hook_whole_calls
from pyblasdnn._runtime.buffers import reused_bytes
from pyblasdnn._runtime.stacks import Activity, Place
from pyblasdnn._runtime.tracing import current_thread, set_tally
from pyblasdnn._system.forks import register_at_fork

# A worker may end with no warning, so a profile is written as often as costs little.
LEAST_SECONDS_BETWEEN_WRITES = 0.05
WRITING_SHARE = 0.02

_running: "Collector | None" = None


def _stretch_of(activity: Activity, seconds: float, taken: float, idle: float) -> Stretch:
    """Put an activity into words."""
    place = activity.innermost
    call = activity.function or (place.text if place == activity.own else "")
    call = call or place.code.co_qualname
    inside = "" if call == place.text else place.text
    return Stretch(activity.own.site, activity.own.text, call, inside, seconds, taken, idle)


class Collector:
    """Collects until `stop`. With a folder, it keeps its profile there, as do its forks.

    The time from `started` until now counts as imports.
    """

    def __init__(self, started: float, main_thread: int, folder: str | None = None) -> None:
        self._folder = folder
        self._switches = hook_whole_calls(
            parts_on(), Items(argument=1, at_least=min_dropin_any_items)
        )
        self.start(started, main_thread)

    def start(self, started: float, main_thread: int) -> None:
        """Collect from nothing."""
        global _running
        self._started = started
        self._sampled_from = self._next_write = perf_counter()
        self._reused_before = reused_bytes()
        self._tally = Tally()
        self.sampler = Sampler(main_thread, self._write_if_due)
        _running = self
        set_tally(self._tally)
        self.sampler.resume()

    def stop(self) -> None:
        """Stop collecting, and write the last profile."""
        global _running
        _running = None
        self.sampler.pause()
        set_tally(None)
        for switch in self._switches:
            switch.turn_off()
        self._next_write = 0
        self._write_if_due()

    def _write_if_due(self) -> None:
        now = perf_counter()
        if self._folder and now >= self._next_write:
            with suppress(OSError):  # the folder has gone if we outlive the command
                name = f"{os.getpid()}-{self._started}.json"
                self.profile().write(os.path.join(self._folder, name))
            pause = (perf_counter() - now) / WRITING_SHARE
            self._next_write = now + max(pause, LEAST_SECONDS_BETWEEN_WRITES)

    def _share_in_loops(self, place: Place, sampled: float) -> float:
        """Return the share of a place's unmarked time that our inner loops took."""
        taken = self._tally.unmarked_seconds.get(place, 0)
        recorded = taken + self._tally.declined_seconds.get(place, 0)
        # Samples are few, so records that account for most of them are taken for all.
        return taken and taken / (recorded if 2 * recorded > sampled else sampled)

    def profile(self) -> Profile:
        """Return what is known so far."""
        now = perf_counter()
        weights = dict(self.sampler.weights)
        scale = (now - self._sampled_from) / (sum(weights.values()) or 1)
        unmarked: defaultdict[Place, float] = defaultdict(float)
        for (activity, doing), weight in weights.items():
            if doing is Doing.OTHER_CODE:
                unmarked[activity.innermost] += scale * weight

        import_seconds = self._sampled_from - self._started
        stretches = []
        for (activity, doing), weight in weights.items():
            seconds = scale * weight
            if activity.is_importing:
                import_seconds += seconds
            elif doing is Doing.NOTHING:
                stretches.append(_stretch_of(activity, seconds, 0, seconds))
            elif doing is Doing.OUR_CODE:
                stretches.append(_stretch_of(activity, seconds, seconds, 0))
            else:
                share = self._share_in_loops(activity.innermost, unmarked[activity.innermost])
                stretches.append(_stretch_of(activity, seconds, share * seconds, 0))
        return Profile(
            seconds=now - self._started,
            import_seconds=import_seconds,
            reused_bytes=reused_bytes() - self._reused_before,
            limitations=limitations(),
            stretches=stretches,
            calls=self._tally.calls(),
            promotions=self._tally.promotions(),
        )


def collect_into(folder: str, started: float, main_thread: int) -> None:
    """Keep this process's profile in a folder, from now until it ends."""
    atexit.register(Collector(started, main_thread, folder).stop)


def _before_fork() -> None:
    if _running:
        _running.sampler.pause()


def _after_fork_in_parent() -> None:
    if _running:
        _running.sampler.resume()


def _after_fork_in_child() -> None:
    if _running:
        _running.start(perf_counter(), current_thread())


# Python warns when a process with threads forks.
register_at_fork(
    before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child
)
