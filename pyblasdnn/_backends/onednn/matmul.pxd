from pyblasdnn._runtime.operands cimport Block, Blocking, Kind, Matrix, Status

cdef Status sgemm(const Block* block, const Blocking* blocking) noexcept nogil
cdef bint multiplies_exactly(Kind a, Kind b) noexcept nogil
cdef bint can_take(const Block* block) noexcept nogil
cdef Status matmul(const Block* block, const Blocking* blocking) noexcept nogil
cdef const void* weight_layout(
    Kind kind, Py_ssize_t k, Py_ssize_t n, int threads, size_t* size
) noexcept nogil
cdef Status reorder_weights(
    char* packed, const void* layout, Matrix plain, Py_ssize_t k, Py_ssize_t n, bint to_plain,
    int threads,
) noexcept nogil
