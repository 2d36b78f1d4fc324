"""What the `memory` part saved."""

import mmap
from time import perf_counter

import numpy as np

from pyblasdnn._runtime.buffers import reused_bytes

PROBE_BYTES = 8 << 20


def _seconds_a_fresh_byte(asks_for_huge_pages: bool) -> float:
    """Measure what it costs to touch fresh pages here."""
    with mmap.mmap(-1, PROBE_BYTES, mmap.MAP_PRIVATE) as pages:
        if asks_for_huge_pages and hasattr(mmap, "MADV_HUGEPAGE"):
            pages.madvise(mmap.MADV_HUGEPAGE)
        started = perf_counter()
        np.frombuffer(pages, np.uint8)[:: mmap.PAGESIZE].fill(1)
        return (perf_counter() - started) / PROBE_BYTES


def memory_saved() -> str:
    """Return the report's line on reused arrays, if there were many.
    The saving is an upper bound, since malloc too would have kept some of the pages.
    """
    sizes = reused_bytes()
    if sum(sizes) < PROBE_BYTES:
        return ""
    seconds = sum(
        size * _seconds_a_fresh_byte(bool(is_large)) for is_large, size in enumerate(sizes) if size
    )
    return (
        f"`memory` reused {sum(sizes) / 1e9:.3g} GB of freed arrays, "
        f"which saved up to {seconds:.2f} s of page faults."
    )
