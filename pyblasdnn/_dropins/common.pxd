"""What the compiled attempts of several families share."""

from numpy cimport dtype, ndarray

from pyblasdnn._runtime.operands cimport View

cdef bint is_twin_integer(int number) noexcept
cdef object unfit_operand(x)
cdef bint can_move(ndarray x) except -1
cdef bint is_plain_target(out) noexcept
cdef ndarray array_over(View view, dtype element, base)
cdef ndarray new_array(shape, dtype element)
cdef ndarray new_array_like(ndarray model, dtype element, order)
cdef ndarray allocate_as_iterator(list operands, int* result_axes, dtype element)
cdef object as_scalar(value, dtype element)
cdef bint broadcast_strides(
    Py_ssize_t* strides, const View* operand, const View* result
) noexcept nogil
cdef int give_errors(const char* name, int flags) except -1
cdef int select_loop(
    void* context, char** data, const Py_ssize_t* count, const Py_ssize_t* strides, void* _auxiliary
) noexcept nogil
