"""Clocks. clocks.h describes each function."""

from libc.stdint cimport int64_t


cdef extern from "pyblasdnn/_system/clocks.h" nogil:
    int64_t wall_time()
    int64_t cpu_time_of(unsigned long native_id)


cdef inline double clock() noexcept nogil:
    """The seconds since some fixed moment."""
    return 1e-9 * wall_time()
