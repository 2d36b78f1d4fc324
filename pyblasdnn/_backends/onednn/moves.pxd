from pyblasdnn._runtime.operands cimport Status


# One part of a concat or a split: `width` bytes at `offset` in each row of the whole.
cdef struct Band:
    char* data
    Py_ssize_t pitch, width, offset


cdef Status reorder(
    char* target, const Py_ssize_t* target_strides, char* source, const Py_ssize_t* source_strides,
    const Py_ssize_t* shape, int ndim, int threads,
) noexcept nogil
cdef Status concat(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, int threads
) noexcept nogil
cdef Status reorder_bands(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, bint to_parts, int threads
) noexcept nogil
