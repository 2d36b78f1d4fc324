"""NumPy's and SciPy's own OpenBLAS: the count that a user gave NumPy's, and how long idle workers spin."""

from posix.dlfcn cimport RTLD_LAZY, dlopen, dlsym

import os
import sys
from threading import get_ident

from numpy._core import _multiarray_umath

from pyblasdnn._backends.blas cimport find_openblas_function
from pyblasdnn._runtime.library_guard cimport GetThreads, follow_numpy_blas
from pyblasdnn._runtime.resources cimport can_start_threads, is_address_space_limited

ctypedef void (*Action)() noexcept nogil

SETTING = "OPENBLAS_THREAD_TIMEOUT"
# Workers spin for 2 to this power of cycles: a tenth of a millisecond, where the default is a tenth of a second.
SHORT_TIMEOUT = 18
LINKED_MODULES = ("numpy._core._multiarray_umath", "scipy.linalg._fblas", "scipy.special._ufuncs")

# A thread whose innermost frame is one of these is waiting, and so is not inside BLAS or LAPACK.
WAITING_FRAMES = {
    "threading": ("wait", "join", "_wait_for_tstate_lock", "_shutdown"),
    "selectors": ("select",),
    "socket": ("accept", "readinto"),
    "concurrent.futures.thread": ("_worker",),
    "multiprocessing.connection": ("_recv",),
    "zmq.sugar.poll": ("poll",),
    "zmq.sugar": ("device", "proxy"),
    "ipykernel.heartbeat": ("run",),
    "ipykernel.iostream": ("_watch_pipe_fd",),
    "ipykernel.parentpoller": ("run",),
}

cdef int wanted_timeout = 0  # 0 is OpenBLAS's default
cdef dict timeouts = {}  # what each library runs with, by the address of a function in it


cdef void* library_of(module) except? NULL:
    """A lookup through a module finds the BLAS that it links, and no other."""
    return dlopen(os.fsencode(module.__file__), RTLD_LAZY)


cdef void follow_numpy() except *:
    cdef void* library = library_of(_multiarray_umath)
    cdef void* getter = find_openblas_function(library, "get_num_threads")
    follow_numpy_blas(<GetThreads>(getter if getter else dlsym(library, "MKL_Get_Max_Threads")))


cdef bint is_every_other_thread_waiting() except -1:
    """This runs no Python code, so the GIL stays with us, and no thread can move on."""
    frames = sys._current_frames()
    del frames[get_ident()]
    if frames and hasattr(sys, "_is_gil_enabled") and not sys._is_gil_enabled():
        return False
    return all(
        [frame.f_code.co_name in WAITING_FRAMES.get(frame.f_globals.get("__name__"), ()) for frame in frames.values()]
    )


cdef int retime(module, int timeout_now) except -1:
    """OpenBLAS reads the setting as it loads. To change it later, its workers must be stopped and started."""
    cdef void* library = library_of(module)
    cdef Action read_settings = <Action>dlsym(library, "openblas_read_env")
    cdef Action stop = <Action>dlsym(library, "blas_thread_shutdown_")
    cdef Action start = <Action>dlsym(library, "blas_thread_init")
    cdef int* workers = <int*>dlsym(library, "blas_num_threads")
    cdef GetThreads threading_model = <GetThreads>find_openblas_function(library, "get_parallel")
    if not (read_settings and stop and start and workers and threading_model and threading_model() == 1):
        return 0
    if timeouts.setdefault(<size_t>stop, timeout_now) == wanted_timeout:
        return 0
    # It ends the process if a thread cannot start, and hangs if a buffer cannot be mapped.
    if is_address_space_limited() or not can_start_threads(workers[0] - 1) or not is_every_other_thread_waiting():
        return 0
    read_settings()
    stop()
    start()
    timeouts[<size_t>stop] = wanted_timeout
    return 0


cdef int set_timeout(int timeout) except -1:
    """The process's environment tells a library that loads later. `os.environ` is left alone."""
    global wanted_timeout
    cdef int before = wanted_timeout
    if SETTING in os.environ:
        return 0
    wanted_timeout = timeout
    if timeout:
        os.putenv(SETTING, str(timeout))
    else:
        os.unsetenv(SETTING)
    for name in LINKED_MODULES:
        if hasattr(sys.modules.get(name), "__file__"):
            retime(sys.modules[name], before)
    return 0


def install():
    set_timeout(SHORT_TIMEOUT)


def remove():
    set_timeout(0)


def idle_timeouts():
    """What each OpenBLAS that we have seen runs with, where 0 is its default."""
    return list(timeouts.values())


follow_numpy()
