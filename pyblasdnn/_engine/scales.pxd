"""The rounding of alpha and beta to the precision of a call."""

from pyblasdnn._runtime.operands cimport Kind, Scalar, accumulator, is_single


cdef extern from * nogil:
    """
    static inline double rounded_to_float(double x) {
        /* Without volatile, GCC 12 drops the rounding when it vectorises a pair of these. */
        volatile float rounded = x;
        return rounded;
    }
    """
    double rounded_to_float(double x)


cdef inline Scalar rounded_for(Scalar scalar, Kind kind) noexcept nogil:
    """A scale as arithmetic on `kind` sees it, so that one that rounds to 0 is 0 everywhere."""
    if is_single(accumulator(kind)):
        return Scalar(rounded_to_float(scalar.real), rounded_to_float(scalar.imag))
    return scalar
