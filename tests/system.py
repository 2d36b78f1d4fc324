"""What the tests need of the system, and marks for what some systems lack."""

import ctypes
import ctypes.util
import mmap
import os
import shutil
import subprocess
import sys

import pytest

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
# A script that turns C into a module, for a Python that has no compiler of its own.
CROSS_COMPILER = os.environ.get("PYBLASDNN_TEST_COMPILER")
OPENMP_FLAG = "-fopenmp" if sys.platform == "linux" else ""  # without which a prange is a range


def on_linux(what):
    """Mark a test that needs something which only Linux has."""
    return pytest.mark.skipif(sys.platform != "linux", reason=f"only Linux has {what}")


def on_posix(what):
    """Mark a test that needs something which Windows lacks."""
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {what}")


forks = on_posix("fork")
shares_lapack = on_posix("OpenBLAS that serves several callers at once")


def compile_library(source, name, *options):
    """Compile a C file into a shared library beside it, and return that."""
    if CROSS_COMPILER:
        command = [sys.executable, CROSS_COMPILER]
    else:
        command = [shutil.which("cc") or "clang", "-shared", *["-fPIC"] * (not IS_WINDOWS)]
    subprocess.check_call([*command, *options, source.name, "-o", name], cwd=source.parent)
    return source.with_name(name)


def scripts_of(venv):
    return venv / ("Scripts" if IS_WINDOWS else "bin")


def forbid_reading(address, size):
    """Make some whole pages unreadable."""
    address, size = ctypes.c_void_p(address), ctypes.c_size_t(size)
    if IS_WINDOWS:
        no_access, found = 1, ctypes.c_ulong()
        assert ctypes.windll.kernel32.VirtualProtect(address, size, no_access, ctypes.byref(found))
    else:
        assert ctypes.CDLL(None).mprotect(address, size, 0) == 0


def untouched_memory(size):
    """Zeros that take memory only where they are written."""
    if IS_WINDOWS:
        return mmap.mmap(-1, size)
    no_reserve = 0x4000 if sys.platform == "linux" else 0
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | no_reserve)


def far_apart_rows(count, pitch):
    """Zeros, of which only the first few kilobytes of each row may be used."""
    if not IS_WINDOWS:
        return untouched_memory(count * pitch)
    commit, reserve, read_write = 0x1000, 0x2000, 4
    allocate = ctypes.WinDLL("kernel32").VirtualAlloc
    allocate.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_ulong, ctypes.c_ulong
    allocate.restype = ctypes.c_void_p
    start = allocate(None, count * pitch, reserve, read_write)
    assert all(allocate(start + row * pitch, 1 << 16, commit, read_write) for row in range(count))
    return (ctypes.c_char * (count * pitch)).from_address(start)


def installed_bytes():
    if IS_WINDOWS:
        kilobytes = ctypes.c_uint64()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return 1024 * kilobytes.value
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def c_library():
    """The one with <fenv.h>'s functions."""
    return ctypes.CDLL("ucrtbase" if IS_WINDOWS else ctypes.util.find_library("m"))


# A first line for a script, which defines `peak_bytes()`: the most that it has had resident.
if IS_WINDOWS:
    PEAK_BYTES = (
        "import ctypes; counters = (ctypes.c_size_t * 9)(); peak_bytes = lambda: "
        "ctypes.windll.kernel32.K32GetProcessMemoryInfo(ctypes.c_void_p(-1), counters, 72) "
        "and counters[1]"
    )
elif sys.platform == "linux":  # whose getrusage would count the parent's
    PEAK_BYTES = (
        "import pathlib; peak_bytes = lambda: "
        "1024 * int(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
else:
    PEAK_BYTES = "import resource; peak_bytes = lambda: resource.getrusage(0).ru_maxrss"

PIN_TO_ONE_CPU = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
if IS_WINDOWS:
    PIN_TO_ONE_CPU = (
        "import ctypes as c; c.windll.kernel32.SetProcessAffinityMask(c.c_void_p(-1), 1)"
    )
