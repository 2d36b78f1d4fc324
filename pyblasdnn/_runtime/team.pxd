"""The one team of threads that runs every parallel call."""

from pyblasdnn._runtime.operands cimport Status

ctypedef Status (*Task)(void* job, Py_ssize_t index) noexcept nogil

cdef int team_size() noexcept nogil
cdef int team_member() noexcept nogil
cdef Status run_tasks(Task task, void* job, Py_ssize_t count, int threads) noexcept nogil
