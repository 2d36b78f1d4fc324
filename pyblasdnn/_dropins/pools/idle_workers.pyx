"""Reads NumPy's BLAS's thread count, and shortens the spin of OpenBLAS's idle workers."""

import os
import sys

from numpy._core import _multiarray_umath

from pyblasdnn._backends.blas_threads cimport (
    OWN_THREADS, find_openblas_function, openblas_threading,
)
from pyblasdnn._runtime.library_guard cimport GetThreads, follow_numpy_blas
from pyblasdnn._system.libraries cimport find_function, find_static_variable, library_of


SETTING = "OPENBLAS_THREAD_TIMEOUT"
# Workers spin for 2 to this power of cycles: a tenth of a millisecond, where the default is a tenth
# of a second.
SHORT_TIMEOUT = 18
DEFAULT_CYCLES = (1 << 26, 1 << 28)  # by how OpenBLAS was built
LINKED_MODULES = ("numpy._core._multiarray_umath", "scipy.linalg._fblas", "scipy.special._ufuncs")

cdef dict addresses = {}  # of each library's timeout, by one of its functions
cdef dict changed_timeouts = {}  # what each was, by its address


cdef void follow_numpy() except *:
    """Have the team respect the thread count that a user gives NumPy's BLAS."""
    cdef void* library = library_of(_multiarray_umath)
    cdef void* getter = find_openblas_function(library, "get_num_threads")
    if getter == NULL:
        getter = find_function(library, "MKL_Get_Max_Threads")
    follow_numpy_blas(<GetThreads>getter)


cdef unsigned* timeout_of(module) except? NULL:
    """The cycles for which idle workers spin, in the OpenBLAS that a module links.

    NULL for any other BLAS.

    OpenBLAS reads the setting only as it loads, and has no function to change it. But its workers
    read this variable each time that they look for work.
    """
    cdef void* library = library_of(module)
    if openblas_threading(library) != OWN_THREADS:
        return NULL
    cdef void* function = find_openblas_function(library, "get_parallel")
    if <size_t>function not in addresses:
        addresses[<size_t>function] = <size_t>find_static_variable(
            function, "thread_timeout", sizeof(unsigned)
        )
    return <unsigned*><size_t>addresses[<size_t>function]


cdef list linked_modules():
    return [
        sys.modules[name] for name in LINKED_MODULES if hasattr(sys.modules.get(name), "__file__")
    ]


def install():
    """Shorten the spin.

    The process's environment tells a library that loads later; `os.environ` is left alone.
    """
    cdef unsigned* timeout
    if SETTING in os.environ:
        return
    os.putenv(SETTING, str(SHORT_TIMEOUT))
    for module in linked_modules():
        timeout = timeout_of(module)
        if timeout and timeout[0] in DEFAULT_CYCLES:
            changed_timeouts[<size_t>timeout] = timeout[0]
            timeout[0] = 1 << SHORT_TIMEOUT


def remove():
    """Put back what `install` changed. A library that has loaded meanwhile keeps the short spin."""
    for address, cycles in changed_timeouts.items():
        (<unsigned*><size_t>address)[0] = cycles
    changed_timeouts.clear()
    if SETTING not in os.environ:
        os.unsetenv(SETTING)


def idle_timeouts():
    """For each loaded OpenBLAS that tells, the power of 2 that its workers spin for."""
    cdef unsigned* timeout
    powers = []
    for module in linked_modules():
        timeout = timeout_of(module)
        if timeout:
            powers.append((<object>timeout[0]).bit_length() - 1)
    return powers


follow_numpy()
