"""What only Linux tells of the processor and of this process, for the benchmark."""

import platform
import re
import sys
from collections.abc import Callable
from pathlib import Path

_CPU_DETAILS = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""


def processor_name() -> str:
    """Return the processor's name, as closely as the system tells it."""
    found = re.search(r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)", _CPU_DETAILS)
    if found:
        return f"{found[3]} (family {found[1]}, model {found[2]})"
    return platform.processor() or platform.machine()


def has_instructions(name: str) -> bool:
    """Whether the processor is known to have those that Linux calls by this name."""
    return name in _CPU_DETAILS.split()


def _memory_status(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def growth_of_peak(call: Callable[[], object]) -> int | None:
    """Return the most resident bytes that a call adds, or None where a peak cannot be reset."""
    if sys.platform != "linux":
        return None
    Path("/proc/self/clear_refs").write_text("5")
    before = _memory_status("VmRSS")
    call()
    return max(0, _memory_status("VmHWM") - before)
