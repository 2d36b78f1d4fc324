from pyblasdnn._runtime.operands cimport Call, Status, View


# The operands of a contraction over shared axes, as in einsum. An operand that lacks an axis has stride 0 on it.
# The first `kept` axes are the result's, and the rest are summed.
cdef struct Contraction:
    View views[3]  # by Role
    int kept


cdef Status contract(Contraction* job, Call* call, int* flags) noexcept nogil
