# Which products are large enough to attempt.


cdef inline bint is_middling_dot(PyObject* a, Py_ssize_t a_items, PyObject* b) noexcept:
    """Of two contiguous vectors of one dtype, which BLAS multiplies as fast as we do. Both are ndarrays."""
    return (
        a_items >= tuned.blas_dot_items and rank_of(a) == rank_of(b) == 1 and bytes_in(a) <= tuned.blas_dot_bytes
        and type_number(a) == type_number(b) and cnp.NPY_FLOAT <= type_number(a) <= cnp.NPY_CDOUBLE
        and is_c_contiguous(a) and is_c_contiguous(b)
    )


cdef bint is_large_product(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    cdef Py_ssize_t items = items_in(a)
    cdef double pairs = <double>items * items_in(rest[0]) if count else 0
    return (
        pairs > 0 and rank_of(a) > 0 and pairs >= <double>tuned.min_dropin_work * length_along(a, rank_of(a) - 1)
        and not is_middling_dot(a, items, rest[0])
        and (type_number(a) != cnp.NPY_BOOL or type_number(rest[0]) != cnp.NPY_BOOL
             or items_in(rest[0]) >= LEAST_BOOL_COLS * length_along(a, rank_of(a) - 1))
    )


cdef inline double einsum_items(PyObject* subscripts, PyObject** operands, Py_ssize_t count) noexcept:
    """The items of the whole contraction, if it is of two or three ndarrays. It may be wrong for an invalid call."""
    cdef uint64_t seen = 0, bit
    cdef double items = 1, broadcast = 1, own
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


cdef bint is_large_einsum(const Sizing* _sizing, PyObject* first, PyObject** rest, Py_ssize_t count) noexcept:
    cdef double bound = items_in(first) or 1
    cdef Py_ssize_t i
    for i in range(count):
        bound *= items_in(rest[i]) or 1
    if count == 0 or bound < max(tuned.min_dropin_einsum_items, 2):
        return False
    if items_in(first):  # the form with lists of labels
        return bound > <double>tuned.min_dropin_einsum_items * tuned.min_dropin_einsum_items / 64
    return einsum_items(first, rest, count) >= max(tuned.min_dropin_einsum_items, 1)


PRODUCT_SIZE = size_test(is_large_product)
EINSUM_SIZE = size_test(is_large_einsum)
