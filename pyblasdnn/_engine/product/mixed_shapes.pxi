# A list of products of any shapes.
#
# Part of products.pyx. It uses:
# - from library_routes.pxi: check_backend
# - from multiply.pxi: multiply
# - from tuned.py: min_parallel_work

from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.product.route cimport Product, item_work
from pyblasdnn._runtime.operands cimport OK, UNSUPPORTED, Block, Call, Status, new_call
from pyblasdnn._runtime.team cimport run_tasks


cdef extern from * nogil:
    Py_ssize_t __sync_fetch_and_add(Py_ssize_t*, Py_ssize_t)


cdef struct Batch:
    const Block* blocks
    Call* call
    Py_ssize_t largest  # the block that the trace describes
    double share  # a block with more work than this gets the whole team
    bint large_ones


cdef Status multiply_one(void* job, Py_ssize_t index) noexcept nogil:
    """Multiply one block, if it is of the size that this pass takes."""
    cdef Batch* batch = <Batch*>job
    cdef Call call = new_call(batch.call.requested)
    cdef Product product
    product.ndim = 0
    product.block = batch.blocks[index]
    if (item_work(&product.block) > batch.share) != batch.large_ones:
        return OK
    cdef Status status = multiply(&product, &call)
    if call.copied_bytes:
        __sync_fetch_and_add(&batch.call.copied_bytes, call.copied_bytes)
    if index == batch.largest:
        batch.call.backend = call.backend
        batch.call.kernel = call.kernel
        batch.call.reason = call.reason
    return status


cdef Status multiply_each(const Block* blocks, Py_ssize_t count, Call* call) noexcept nogil:
    """Multiply the large blocks one by one on the whole team, and then share out the others."""
    cdef Batch batch = Batch(blocks, call, 0, 0, True)
    cdef double work = 0
    cdef Py_ssize_t i
    for i in range(count):
        if check_backend(blocks[i].c.kind, call) != OK:
            return UNSUPPORTED
        work += item_work(&blocks[i])
        if item_work(&blocks[i]) > item_work(&blocks[batch.largest]):
            batch.largest = i
    cdef int threads = threads_for(work, min_parallel_work.value)
    batch.share = max(work / (4 * threads), min_parallel_work.value)
    cdef Status status = run_tasks(multiply_one, &batch, count, 1)
    batch.large_ones = False
    if status == OK:
        status = run_tasks(multiply_one, &batch, count, threads)
    return status
