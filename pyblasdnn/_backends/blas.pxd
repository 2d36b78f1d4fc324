"""Row-major calls into SciPy's BLAS."""

from pyblasdnn._runtime.operands cimport Block, Blocking, Kind, Matrix, Scalar, Status

# False if the BLAS cannot be held to one thread, and so must be left to run its own.
cdef bint runs_on_our_team

cdef bint load() except -1
cdef void** find_routines(str names) except NULL
cdef bint is_usable() noexcept nogil
cdef int enter_blas() noexcept nogil
cdef void leave_blas(int found) noexcept nogil
cdef bint can_address(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil
cdef bint lies_by_rows(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil
cdef Py_ssize_t leading_dimension(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil
cdef Status multiply(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status multiply_by_own_transpose(const Block* block, const Blocking* blocking) noexcept nogil
cdef void axpy(
    Kind kind, Py_ssize_t n, Scalar alpha, char* x, Py_ssize_t x_step, char* y, Py_ssize_t y_step
) noexcept nogil
