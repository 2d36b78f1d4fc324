cdef object stack_arrays(op, arrays, axis, bint in_c_order)
