"""What a thread passes to call BLAS or oneDNN."""

ctypedef int (*GetThreads)() noexcept nogil
ctypedef void (*SetThreads)(int) noexcept nogil

cdef void follow_numpy_blas(GetThreads get_threads) noexcept nogil
cdef void control_scipy_blas(GetThreads get_threads, SetThreads set_threads) noexcept
cdef int numpy_blas_threads() noexcept nogil
cdef void enter_library(bint is_blas) noexcept nogil
cdef void leave_library(bint is_blas) noexcept nogil
