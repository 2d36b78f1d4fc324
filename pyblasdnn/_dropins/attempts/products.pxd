from pyblasdnn._engine.product.building cimport Factor
from pyblasdnn._runtime.operands cimport Kind


cdef enum Manner:
    AS_UFUNC  # the batch axes of the result follow the operands' memory order
    AS_DOT  # the result is in C order


cdef object unfit_factors(a, b)
cdef Kind common_kind(Kind a, Kind b) except *
cdef object multiply_factors(op, const char* warns_as, Factor a, Factor b, out, Manner manner)
