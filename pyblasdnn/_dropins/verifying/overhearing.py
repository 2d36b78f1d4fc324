"""Collects the warnings of one thread's call.

`warnings.catch_warnings` would affect other threads, and make Python show again the warnings that
it has shown once.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyblasdnn._runtime.tracing import current_thread


class _Collector:
    """Stands in a filter that ignores warnings, where a pattern for the message would."""

    def __init__(self, hides: bool) -> None:
        self.thread = current_thread()
        self.hides = hides
        self.messages: set[str] = set()

    def match(self, message: str) -> bool:
        if current_thread() != self.thread:
            return False
        self.messages.add(message)
        return self.hides


@contextmanager
def overheard(hides: bool) -> Iterator[set[str]]:
    """Collect the messages of this thread's warnings.

    With `hides`, the program does not get them.
    """
    collector = _Collector(hides)
    entry = ("ignore", collector, Warning, None, 0)
    filters: Any = warnings.filters
    filters.insert(0, entry)
    try:
        yield collector.messages
    finally:
        filters.remove(entry)
