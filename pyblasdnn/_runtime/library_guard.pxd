ctypedef int (*GetThreads)() noexcept nogil
ctypedef void (*SetThreads)(int) noexcept nogil

cdef void control_blas_threads(GetThreads get_threads, SetThreads set_threads) noexcept nogil
cdef void enter_library(bint is_blas) noexcept nogil
cdef void leave_library(bint is_blas) noexcept nogil
