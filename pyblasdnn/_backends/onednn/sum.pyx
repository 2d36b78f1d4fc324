"""oneDNN's sum, of dense arrays that lie in one order. Only the first may be the target."""

from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport MAX_SCALES, Request, Tensor, new_request, vector_tensor
from pyblasdnn._runtime.operands cimport KIND_BF16, OK, UNSUPPORTED, Status, View, item_count


cdef enum:
    MOST_BFLOAT16_INPUTS = 8
    LONGEST_RUN = 1 << 28  # its kernels hold byte offsets in 32 bits


cdef Status sum_at_once(
    const View* target, const View* sources, const double* scales, Py_ssize_t count, int threads
) noexcept nogil:
    """One fast primitive, or UNSUPPORTED with nothing written."""
    cdef Request request = new_request(library.SUM, count + 1, threads)
    cdef Tensor tensors[MAX_SCALES + 1]
    cdef char* data[MAX_SCALES + 1]
    cdef Py_ssize_t i, length, done = 0, total = item_count(target)
    cdef Status status = OK
    cdef const View* view
    if count > (MOST_BFLOAT16_INPUTS if sources[0].kind == KIND_BF16 else <int>MAX_SCALES):
        return UNSUPPORTED
    for i in range(count):
        request.scales[i] = scales[i] if scales else 1
    while done < total and status == OK:
        length = min(total - done, <Py_ssize_t>LONGEST_RUN)
        for i in range(count + 1):
            view = &sources[i - 1] if i else target
            tensors[i] = vector_tensor(view.kind, length)
            data[i] = view.data + done * view.itemsize
        status = library.execute(&request, tensors, data)
        done += length
    return status


cdef Status sum_in_groups(
    const View* target, const View* sources, const double* scales, Py_ssize_t count, int threads
) noexcept nogil:
    """Any number of float32 arrays: each group after the first starts with the sum so far."""
    cdef View group[MAX_SCALES]
    cdef double group_scales[MAX_SCALES]
    cdef Py_ssize_t i, size = 0
    cdef Status status = OK
    for i in range(count):
        group[size] = sources[i]
        group_scales[size] = scales[i] if scales else 1
        size += 1
        if size == MAX_SCALES or i == count - 1:
            if status == OK:
                status = sum_at_once(target, group, group_scales, size, threads)
            group[0] = target[0]
            group_scales[0] = 1
            size = 1
    return status
