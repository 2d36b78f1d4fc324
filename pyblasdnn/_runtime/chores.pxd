# Returns the seconds until it should run again, or 0 if it is done. It must never wait for a lock.
ctypedef double (*Chore)() noexcept nogil

cdef enum ChoreName:
    RETURN_BLAS_COUNT, TRIM_BUFFERS, CHORE_COUNT

cdef void start_chore(ChoreName name, Chore chore) noexcept nogil
