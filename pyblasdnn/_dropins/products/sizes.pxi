# Which products are large enough to attempt.
#
# Part of attempts.pyx. It uses:
# - from matmul.pxi: LEAST_BOOL_COLS
# - from tuned.py: blas_dot_bytes, blas_dot_items, min_dropin_einsum_items, min_dropin_work

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libc.string cimport strcspn

from pyblasdnn._dropins.interceptor cimport Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport (
    ascii_text, bytes_in, is_c_contiguous, items_in, length_along, rank_of, type_number,
)


cdef inline bint is_middling_dot(PyObject* a, Py_ssize_t a_items, PyObject* b) noexcept:
    """Whether two ndarrays are contiguous vectors that BLAS multiplies as fast as we do."""
    if a_items < blas_dot_items.value or rank_of(a) != 1 or rank_of(b) != 1:
        return False
    if type_number(a) != type_number(b) or not cnp.NPY_FLOAT <= type_number(a) <= cnp.NPY_CDOUBLE:
        return False
    return bytes_in(a) <= blas_dot_bytes.value and is_c_contiguous(a) and is_c_contiguous(b)


cdef bint is_large_product(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `matmul` and its relatives."""
    cdef Py_ssize_t a_items = items_in(a)
    if count == 0 or a_items == 0 or rank_of(a) == 0:
        return False
    cdef PyObject* b = rest[0]
    cdef Py_ssize_t b_items = items_in(b)
    cdef Py_ssize_t depth = length_along(a, rank_of(a) - 1)
    # (m k) (k n) / k is the work of one product, and more than that of a stack.
    if b_items == 0 or <double>a_items * b_items < <double>min_dropin_work.value * depth:
        return False
    if type_number(a) == cnp.NPY_BOOL and type_number(b) == cnp.NPY_BOOL:
        return b_items >= LEAST_BOOL_COLS * depth
    return not is_middling_dot(a, a_items, b)


cdef inline double einsum_items(
    PyObject* subscripts, PyObject** operands, Py_ssize_t count
) noexcept:
    """The terms of the whole contraction, from the lengths of its distinct labels.
    It may be wrong for an invalid call.
    """
    cdef uint64_t seen = 0
    cdef uint64_t bit
    cdef double items = 1
    cdef double broadcast = 1
    cdef double own
    cdef const char* label = ascii_text(subscripts)
    cdef Py_ssize_t i, length
    cdef int axis, stop
    if count < 2 or label == NULL:
        return 0
    for i in range(count):
        if items_in(operands[i]) == 0:
            break
        axis = 0
        while label[0] and label[0] != b"," and label[0] != b"-":
            if label[0] == b"." and label[1] == b"." and label[2] == b".":
                # An ellipsis covers the axes that the labels after it leave.
                label += 2
                stop = rank_of(operands[i]) - <int>strcspn(label + 1, ",-")
                own = 1
                while axis < stop:
                    own *= length_along(operands[i], axis)
                    axis += 1
                broadcast = max(broadcast, own)
            elif label[0] != b" " and axis < rank_of(operands[i]):
                bit = <uint64_t>1 << (label[0] & 63)
                length = length_along(operands[i], axis)
                if length > 1 and not seen & bit:
                    items *= length
                    seen |= bit
                axis += 1
            label += 1
        if label[0] == b",":
            label += 1
    return items * broadcast


cdef bint is_large_einsum(
    const Sizing* _sizing, PyObject* first, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `einsum`. The product of the operands' sizes bounds its terms."""
    cdef double bound = items_in(first) or 1
    cdef Py_ssize_t i
    for i in range(count):
        bound *= items_in(rest[i]) or 1
    if count == 0 or bound < max(min_dropin_einsum_items.value, 2):
        return False
    if items_in(first):  # the form with lists of labels
        return bound > <double>min_dropin_einsum_items.value * min_dropin_einsum_items.value / 64
    return einsum_items(first, rest, count) >= max(min_dropin_einsum_items.value, 1)


PRODUCT_SIZE = size_test(is_large_product, [min_dropin_work])
EINSUM_SIZE = size_test(is_large_einsum, [min_dropin_einsum_items])
