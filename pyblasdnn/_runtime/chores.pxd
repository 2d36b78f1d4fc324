"""Tidying that runs on a background thread."""

ctypedef double (*Chore)() noexcept nogil

cdef enum ChoreName:
    RETURN_BLAS_COUNT, TRIM_BUFFERS, CHORE_COUNT

cdef void start_chore(ChoreName name, Chore chore) noexcept nogil
