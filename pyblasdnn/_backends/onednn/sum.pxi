# oneDNN's sum, of dense arrays that lie in one order. Only the first may be the target.
#
# They are float32: its bfloat16 sum turns -0.0 into 0.0.
#
# Part of routines.pyx.

from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport (
    MAX_SCALES, Request, Tensor, new_request, vector_tensor,
)
from pyblasdnn._runtime.operands cimport OK, Status, View, ceil_div, item_count
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    LONGEST_RUN = 1 << 28  # its kernels hold byte offsets in 32 bits


cdef struct Sum:
    const View* target
    const View* sources
    const double* scales
    Py_ssize_t count, run


cdef Status sum_run(void* job, Py_ssize_t index) noexcept nogil:
    """Run oneDNN's sum on one task's items."""
    cdef const Sum* whole = <Sum*>job
    cdef Request request = new_request(library.SUM, whole.count + 1)
    cdef Tensor tensors[MAX_SCALES + 1]
    cdef char* data[MAX_SCALES + 1]
    cdef Py_ssize_t done = index * whole.run
    cdef Py_ssize_t length = min(whole.run, item_count(whole.target) - done)
    cdef Py_ssize_t i
    cdef const View* view
    for i in range(whole.count):
        request.scales[i] = whole.scales[i]
    for i in range(whole.count + 1):
        view = &whole.sources[i - 1] if i else whole.target
        tensors[i] = vector_tensor(view.kind, length)
        data[i] = view.data + done * view.itemsize
    return library.execute(&request, tensors, data)


cdef Status sum_in_groups(
    const View* target, const View* sources, const double* scales, Py_ssize_t count, int threads
) noexcept nogil:
    """Add any number of arrays. Each group after the first starts with the sum so far."""
    cdef View group[MAX_SCALES]
    cdef double group_scales[MAX_SCALES]
    cdef Py_ssize_t size = 0
    cdef Py_ssize_t i
    cdef Status status = OK
    cdef Py_ssize_t total = item_count(target)
    cdef Py_ssize_t run = min(ceil_div(total, threads), <Py_ssize_t>LONGEST_RUN)
    cdef Sum job = Sum(target, &group[0], &group_scales[0], 0, run)
    for i in range(count):
        group[size] = sources[i]
        group_scales[size] = scales[i] if scales else 1
        size += 1
        if size == MAX_SCALES or i == count - 1:
            job.count = size
            if status == OK:
                status = run_tasks(sum_run, &job, ceil_div(total, run), threads)
            group[0] = target[0]
            group_scales[0] = 1
            size = 1
    return status
