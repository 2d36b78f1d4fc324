from pyblasdnn._runtime.operands cimport Status

ctypedef Status (*Task)(void* job, Py_ssize_t index) noexcept nogil

cdef struct TeamSettings:
    int threads, dynamic

cdef int team_size() noexcept nogil
cdef Status run_tasks(Task task, void* job, Py_ssize_t count, int threads) noexcept nogil
cdef TeamSettings lend_team(int threads) noexcept nogil
cdef void reclaim_team(TeamSettings settings) noexcept nogil
