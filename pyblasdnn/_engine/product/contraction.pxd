from pyblasdnn._runtime.operands cimport Call, Status, View


# The operands of a contraction over shared axes, as in einsum. An operand that lacks an axis has stride 0 on it.
# The first `kept` axes are the result's, and the rest are summed.
cdef struct Contraction:
    View views[3]  # by Role
    int kept
    bint adds  # to what the result holds
    bint may_decline  # with UNSUPPORTED, where copying the operands would take longer than a plain loop


cdef Status contract(Contraction* job, Call* call, int* flags) noexcept nogil
