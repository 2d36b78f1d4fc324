# Which calls of `pyblasdnn.blas` go straight to SciPy's routine, which is as fast for them.
#
# Part of attempts.pyx. It uses:
# - from tuned.py: scipy_copied_items, scipy_gemm_work, scipy_gemv_bytes

cimport numpy as cnp
from cpython.object cimport PyObject
from numpy cimport ndarray

from pyblasdnn._dropins.interceptor cimport Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport (
    is_contiguous, is_f_contiguous, item_bytes, items_in, length_along, rank_of, type_number,
)
from pyblasdnn._engine.geometry cimport overlaps
from pyblasdnn._ops.arrays cimport is_aligned_native, view_of
from pyblasdnn._runtime.operands cimport View


cdef bint means_the_same(
    PyObject** args, Py_ssize_t count, Py_ssize_t* items, bint* is_copied
) noexcept:
    """Whether SciPy would write in place just what we would.
    It also gives each array's items, and whether SciPy must copy one.
    """
    cdef PyObject* arrays[3]
    cdef int found = 0
    cdef int i
    cdef View written, other
    is_copied[0] = False
    for i in range(count):
        if items_in(args[i]) and found < 3:
            arrays[found] = args[i]
            items[found] = items_in(args[i])
            if not cnp.PyArray_ISWRITEABLE(<ndarray>args[i]) or not is_contiguous(args[i]):
                return False
            is_copied[0] |= not is_f_contiguous(args[i])
            found += 1
        elif type(<object>args[i]) is not float and type(<object>args[i]) is not int:
            return False
    if found < 3:
        return found == 2
    written = view_of(<ndarray>arrays[2])
    for i in range(2):
        other = view_of(<ndarray>arrays[i])
        if overlaps(&written, &other):
            return False
    return is_f_contiguous(arrays[2]) and is_aligned_native(<ndarray>arrays[2])


cdef bint is_our_product(
    const Sizing* _sizing, PyObject* _alpha, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of gemm and gemv. What it cannot judge goes to the attempt."""
    cdef Py_ssize_t items[3]
    cdef bint is_copied
    if count < 2:
        return True
    items[0] = items_in(rest[0])
    items[1] = items_in(rest[1])
    if not (items[0] and items[1]):
        return True
    is_copied = not (is_f_contiguous(rest[0]) and is_f_contiguous(rest[1]))
    if count > 2 and not means_the_same(rest, count, items, &is_copied):
        return True
    if is_copied:
        if items[1] <= 4 and cnp.PyTypeNum_ISCOMPLEX(type_number(rest[0])):
            # A few complex terms fill too little of a vector.
            return items[0] + items[1] > 16 * scipy_copied_items.value
        return items[0] + items[1] > scipy_copied_items.value
    if rank_of(rest[1]) == 1:
        return items[0] * item_bytes(rest[0]) > scipy_gemv_bytes.value
    return <double>items[0] * items[1] > <double>scipy_gemm_work.value * length_along(rest[1], 0)


PRODUCT_SIZE = size_test(is_our_product, [])
