from pyblasdnn._runtime.operands cimport Block, Blocking, Kind, Status

cdef Status multiply(const Block* block, const Blocking* blocking) noexcept nogil
cdef void add_complex(
    Kind kind, char* target, const char* carry, const char** sources, const double* real_scales,
    const double* imaginary_scales, int count, Py_ssize_t n,
) noexcept nogil
cdef void conjugate(Kind kind, char* items, Py_ssize_t n) noexcept nogil
