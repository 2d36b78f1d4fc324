"""Windows' job objects, each of which holds a process and those that it starts."""

import ctypes
import sys
from ctypes import Structure, byref, c_int64, c_size_t, c_uint32, c_uint64, c_void_p, sizeof
from typing import Any, Self

assert sys.platform == "win32"

BASIC_ACCOUNTING = 1
EXTENDED_LIMITS = 9
SILENT_BREAKAWAY_OK = 0x1000
KILL_ON_JOB_CLOSE = 0x2000
SECONDS_PER_TICK = 1e-7

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = c_void_p


class _Accounting(Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("user_ticks", c_int64),
        ("kernel_ticks", c_int64),
        ("ticks_of_period", c_int64 * 2),
        ("counts", c_uint32 * 4),
    )


class _Limits(Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("time_limits", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set_limits", c_size_t * 2),
        ("process_limit", c_uint32),
        ("affinity", c_size_t),
        ("priorities", c_uint32 * 2),
        ("io_counters", c_uint64 * 6),
        ("memory_limits", c_size_t * 2),
        ("peak_of_a_process", c_size_t),
        ("peak_of_the_job", c_size_t),
    )


def _checked(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    """A job, which is closed at the end of a `with` block."""

    def __enter__(self) -> Self:
        self._handle = c_void_p(_checked(_kernel32.CreateJobObjectW(None, None)))
        return self

    def __exit__(self, *_error: object) -> None:
        _kernel32.CloseHandle(self._handle)

    def add(self, process: c_void_p) -> None:
        _checked(_kernel32.AssignProcessToJobObject(self._handle, process))

    def end_its_processes_with_ours(self) -> None:
        """Have those that we add end if we are killed. Those that they start may live on."""
        limits = _Limits(flags=KILL_ON_JOB_CLOSE | SILENT_BREAKAWAY_OK)
        _checked(
            _kernel32.SetInformationJobObject(
                self._handle, EXTENDED_LIMITS, byref(limits), sizeof(limits)
            )
        )

    def _query(self, subject: int, answer: Structure) -> Any:
        _checked(
            _kernel32.QueryInformationJobObject(
                self._handle, subject, byref(answer), sizeof(answer), None
            )
        )
        return answer

    def cpu_seconds(self) -> float:
        used = self._query(BASIC_ACCOUNTING, _Accounting())
        return SECONDS_PER_TICK * (used.user_ticks + used.kernel_ticks)

    def peak_bytes(self) -> int:
        """Return the most memory that one of its processes had committed."""
        return self._query(EXTENDED_LIMITS, _Limits()).peak_of_a_process
