# From Cython's types to the engine's kinds and scalars, and back.

cimport cython

from pyblasdnn._runtime.operands cimport (
    KIND_C64, KIND_C128, KIND_F32, KIND_F64, KIND_I8, Kind, Scalar,
)
from pyblasdnn.cython_api cimport item, number


cdef inline Kind kind_of(const item* _x) noexcept nogil:
    if item is float:
        return KIND_F32
    elif item is double:
        return KIND_F64
    elif item is cython.floatcomplex:
        return KIND_C64
    elif item is cython.doublecomplex:
        return KIND_C128
    else:
        # The integer kinds run signed, unsigned, by doubling size.
        return <Kind>(
            KIND_I8
            + (<item>(-1) > 0)
            + 2 * ((sizeof(item) > 1) + (sizeof(item) > 2) + (sizeof(item) > 4))
        )


cdef inline Scalar scalar_of(number value) noexcept nogil:
    if number is float or number is double:
        return Scalar(value, 0)
    else:
        return Scalar(value.real, value.imag)


cdef inline number number_from(Scalar value, const number* _like) noexcept nogil:
    cdef number result
    if number is float or number is double:
        result = value.real
    else:
        result.real = value.real
        result.imag = value.imag
    return result
