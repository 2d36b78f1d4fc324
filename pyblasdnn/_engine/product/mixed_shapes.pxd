from pyblasdnn._runtime.operands cimport Block, Call, Status


# No result may overlap another block's operands.
cdef Status multiply_each(const Block* blocks, Py_ssize_t count, Call* call) noexcept nogil
