"""NumPy's and SciPy's own OpenBLAS: the count that a user gave NumPy's, and how long idle workers spin."""

from posix.dlfcn cimport RTLD_LAZY, dlopen, dlsym

import os
import sys

from numpy._core import _multiarray_umath

from pyblasdnn._backends.blas_threads cimport OWN_THREADS, find_openblas_function, openblas_threading
from pyblasdnn._runtime.library_guard cimport GetThreads, SetThreads, follow_numpy_blas
from pyblasdnn._runtime.posix cimport this_thread
from pyblasdnn._runtime.resources cimport await_other_threads_asleep, can_start_threads, is_address_space_limited


cdef extern from "Python.h":
    void* PyInterpreterState_Get()
    void* PyInterpreterState_ThreadHead(void*)
    void* PyThreadState_Next(void*)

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

cdef double LONGEST_SPIN_SECONDS = 0.25


cdef void* library_of(module) except? NULL:
    """A lookup through a module finds the BLAS that it links, and no other."""
    return dlopen(os.fsencode(module.__file__), RTLD_LAZY)


cdef void follow_numpy() except *:
    cdef void* library = library_of(_multiarray_umath)
    cdef void* getter = find_openblas_function(library, "get_num_threads")
    follow_numpy_blas(<GetThreads>(getter if getter else dlsym(library, "MKL_Get_Max_Threads")))


cdef int python_thread_count() noexcept:
    cdef void* state = PyInterpreterState_ThreadHead(PyInterpreterState_Get())
    cdef int count = 0
    while state:
        state = PyThreadState_Next(state)
        count += 1
    return count


cdef bint is_every_other_thread_waiting() except -1:
    """This runs no Python code, so the GIL stays with us, and no thread can move on."""
    frames = sys._current_frames()
    frames.pop(this_thread(), None)
    if frames and hasattr(sys, "_is_gil_enabled") and not sys._is_gil_enabled():
        return False
    if python_thread_count() != len(frames) + 1:
        return False  # a thread that began in a C function has no frame
    return all(
        [frame.f_code.co_name in WAITING_FRAMES.get(frame.f_globals.get("__name__"), ()) for frame in frames.values()]
    ) and await_other_threads_asleep(LONGEST_SPIN_SECONDS)


cdef int idle_timeout(void* library) noexcept:
    """What it runs with, where 0 is its default, or -1 if it does not tell."""
    cdef GetThreads get_timeout = <GetThreads>dlsym(library, "openblas_thread_timeout")
    return get_timeout() if get_timeout else -1


cdef int retime(void* library) except -1:
    """OpenBLAS reads the setting as it loads. To change it later, its workers must be stopped and started."""
    cdef Action read_settings = <Action>dlsym(library, "openblas_read_env")
    cdef Action stop = <Action>dlsym(library, "blas_thread_shutdown_")
    cdef Action start = <Action>dlsym(library, "blas_thread_init")
    cdef int* most_threads = <int*>dlsym(library, "blas_num_threads")
    cdef GetThreads get_threads = <GetThreads>find_openblas_function(library, "get_num_threads")
    cdef SetThreads set_threads = <SetThreads>find_openblas_function(library, "set_num_threads")
    if not (read_settings and stop and start and most_threads and get_threads and set_threads):
        return 0
    if openblas_threading(library) != OWN_THREADS or idle_timeout(library) != 0:
        return 0
    # It ends the process if a thread cannot start, and hangs if a buffer cannot be mapped.
    if is_address_space_limited() or not can_start_threads(most_threads[0] - 1) or not is_every_other_thread_waiting():
        return 0
    cdef int threads = get_threads()
    read_settings()
    set_threads(most_threads[0])  # it starts every worker, but makes buffers only for the current count
    stop()
    start()
    set_threads(threads)
    return 0


cdef list linked_modules():
    return [sys.modules[name] for name in LINKED_MODULES if hasattr(sys.modules.get(name), "__file__")]


def install():
    """The process's environment tells a library that loads later. `os.environ` is left alone."""
    if SETTING not in os.environ:
        os.putenv(SETTING, str(SHORT_TIMEOUT))
        for module in linked_modules():
            retime(library_of(module))


def remove():
    """A loaded library keeps its short spin: no restart brings the long one back."""
    if SETTING not in os.environ:
        os.unsetenv(SETTING)


def idle_timeouts():
    return [idle_timeout(library_of(module)) for module in linked_modules()]


follow_numpy()
