# What the three Cython modules share. Each sets BACKEND, and includes its calls from here.


cdef inline Kind kind_of(const item* _x) noexcept nogil:
    if item is float:
        return operands.KIND_F32
    elif item is double:
        return operands.KIND_F64
    elif item is cython.floatcomplex:
        return operands.KIND_C64
    elif item is cython.doublecomplex:
        return operands.KIND_C128
    else:
        # The integer kinds run signed, unsigned, by doubling size.
        return <Kind>(
            operands.KIND_I8 + (<item>(-1) > 0)
            + 2 * ((sizeof(item) > 1) + (sizeof(item) > 2) + (sizeof(item) > 4))
        )
