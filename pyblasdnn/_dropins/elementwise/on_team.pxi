# Runs an elementwise inner loop on the team.
#
# NumPy's loops choose between vector and scalar code by their strides, and treat the end of a run
# apart. So they get the strides and, as far as can be, the runs that NumPy itself would give them.
#
# Part of attempts.pyx. It uses:
# - from sizes.pxi: has_long_runs
# - from tuned.py: elementwise_task_nanoseconds, min_elementwise_nanoseconds
# - from unbuffered.pxi: needs_no_casts, run_unbuffered

cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from numpy cimport ndarray

from pyblasdnn._dropins cimport iterator as it
from pyblasdnn._dropins.common cimport allocate_as_iterator
from pyblasdnn._dropins.elementwise.placement cimport (
    MATTERS, MATTERS_FOR_NANS, MATTERS_FOR_SPEED, Placement,
)
from pyblasdnn._dropins.floats cimport may_hold_nan
from pyblasdnn._dropins.hooks.strided_loops cimport BoundLoop
from pyblasdnn._dropins.quick_looks cimport entries_of
from pyblasdnn._engine.geometry cimport overlaps, threads_for
from pyblasdnn._ops.arrays cimport has_shape, view_of, will_overwrite
from pyblasdnn._runtime.operands cimport NO_MEMORY, OK, Status, View, ceil_div, even_part, round_up
from pyblasdnn._runtime.team cimport run_tasks, team_member
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.floats import floats_in


cdef enum:
    MOST_OPERANDS = 8
    CUT_UNIT = 1024  # a multiple of every unrolled vector loop
    MOST_TASKS_PER_THREAD = 32

# Operands that are each one evenly spaced run.
cdef struct Runs:
    BoundLoop loop
    int count
    char* data[MOST_OPERANDS]
    Py_ssize_t strides[MOST_OPERANDS]
    Py_ssize_t items, task_items

# Operands that need NumPy's iterator.
cdef struct Iteration:
    BoundLoop loop
    it.NpyIter** iterators  # one for each member of the team
    it.NpyIter* first  # if not NULL, it holds the first run, which the first task finishes
    Py_ssize_t start, items, run, task_items, tasks_per_run


cdef Status run_some(void* job, Py_ssize_t index) noexcept nogil:
    """Run the loop on one task's share of evenly spaced operands."""
    cdef const Runs* runs = <Runs*>job
    cdef char* data[MOST_OPERANDS]
    cdef Py_ssize_t start = index * runs.task_items
    cdef Py_ssize_t count = min(runs.task_items, runs.items - start)
    cdef int i
    for i in range(runs.count):
        data[i] = runs.data[i] + start * runs.strides[i]
    runs.loop.function(runs.loop.context, data, &count, runs.strides, runs.loop.auxiliary)
    return OK


cdef void drain(const BoundLoop* loop, it.NpyIter* iterator, bint one_run) noexcept nogil:
    """Run the loop on the rest of an iterator's range, or on its current run alone."""
    cdef char* error = NULL
    cdef void* step = it.NpyIter_GetIterNext(iterator, &error)
    cdef char** data = it.NpyIter_GetDataPtrArray(iterator)
    cdef Py_ssize_t* count = it.NpyIter_GetInnerLoopSizePtr(iterator)
    cdef Py_ssize_t* strides = it.NpyIter_GetInnerStrideArray(iterator)
    loop.function(loop.context, data, count, strides, loop.auxiliary)
    while not one_run and it.advance(iterator, step):
        loop.function(loop.context, data, count, strides, loop.auxiliary)


cdef Status iterate_some(void* job, Py_ssize_t index) noexcept nogil:
    """Run the loop on one task's range: a part of a long run, or several whole runs."""
    cdef const Iteration* whole = <Iteration*>job
    cdef it.NpyIter* iterator = whole.iterators[team_member()]
    cdef char* error = NULL
    cdef Py_ssize_t start, stop
    if whole.first and index == 0:
        drain(&whole.loop, whole.first, True)
        # Moving the iterator writes its buffers back.
        it.NpyIter_ResetToIterIndexRange(whole.first, whole.items, whole.items, &error)
    if whole.tasks_per_run > 1:
        start = index // whole.tasks_per_run * whole.run
        stop = start + whole.run
        start += index % whole.tasks_per_run * whole.task_items
        stop = min(stop, start + whole.task_items, whole.items)
    else:
        start = max(whole.start, index * whole.task_items)
        stop = min((index + 1) * whole.task_items, whole.items)
    if start < stop:
        if not it.NpyIter_ResetToIterIndexRange(iterator, start, stop, &error):
            return NO_MEMORY
        drain(&whole.loop, iterator, False)
    return OK


cdef Py_ssize_t items_in_a_task(Py_ssize_t items, double nanoseconds, int threads) noexcept:
    """Cut a call into tasks of the tuned length, as many for each thread."""
    cdef double tasks = min(
        nanoseconds / elementwise_task_nanoseconds.value, threads * MOST_TASKS_PER_THREAD
    )
    return ceil_div(items, round_up(max(1, <Py_ssize_t>tasks), threads))


cdef ndarray model_of_runs(list operands, int inputs, tuple dtypes):
    """Return an operand whose shape and order all share, if each is one run of the loop's dtype.
    Otherwise None. This is when NumPy, too, does without an iterator.
    """
    cdef ndarray model = None
    cdef ndarray x
    cdef View view
    cdef int order = 0
    cdef int i, own_order
    if len(operands) != inputs + 1:
        return None
    for i in range(len(operands)):
        x = operands[i]
        if x is None:
            continue
        if x.descr.type_num != (<cnp.dtype>dtypes[i]).type_num:
            return None
        if x.ndim == 0 and i < inputs:
            continue
        if model is None:
            model = x
        view = view_of(x)
        if not has_shape(&view, model.ndim, <Py_ssize_t*>model.shape):
            return None
        own_order = cnp.PyArray_FLAGS(x) & (cnp.NPY_ARRAY_C_CONTIGUOUS | cnp.NPY_ARRAY_F_CONTIGUOUS)
        if x.ndim == 1:
            if i == inputs and view.strides[0] < view.itemsize:
                return None
        elif own_order == 0 or (order and own_order != order):
            return None
        order = own_order
    return model


cdef int run_as_runs(
    BoundLoop loop, list operands, ndarray model, double nanoseconds, int threads
) except -1:
    """Run the loop on the team, for operands that are each one run like the model."""
    cdef Runs runs
    cdef ndarray x
    cdef int i
    runs.loop = loop
    runs.count = len(operands)
    runs.items = cnp.PyArray_SIZE(model)
    runs.task_items = round_up(items_in_a_task(runs.items, nanoseconds, threads), CUT_UNIT)
    for i in range(runs.count):
        x = operands[i]
        runs.data[i] = x.data
        if x.ndim == 0:
            runs.strides[i] = 0
        elif x.ndim == 1:
            runs.strides[i] = x.strides[0]
        else:
            runs.strides[i] = x.descr.itemsize
    with nogil:
        run_tasks(run_some, &runs, ceil_div(runs.items, runs.task_items), threads)
    return 0


cdef it.NpyIter* new_ranged_iterator(list operands, int inputs, tuple dtypes) except NULL:
    """Make an iterator with a ufunc's own flags, and so with its order and its buffering.
    The outputs that it allocates join the list.
    """
    cdef PyObject* arrays[MOST_OPERANDS]
    cdef cnp.npy_uint32 flags[MOST_OPERANDS]
    cdef int count = len(operands)
    cdef int i
    for i in range(count):
        if operands[i] is None:
            arrays[i] = NULL
        else:
            arrays[i] = <PyObject*>operands[i]
        flags[i] = it.NPY_ITER_READONLY | it.NPY_ITER_ALIGNED
        if i >= inputs:
            flags[i] = (
                it.NPY_ITER_WRITEONLY
                | it.NPY_ITER_ALIGNED
                | it.NPY_ITER_ALLOCATE
                | it.NPY_ITER_NO_BROADCAST
            )
    cdef it.NpyIter* iterator = it.new_iterator(
        count,
        arrays,
        it.NPY_ITER_EXTERNAL_LOOP
        | it.NPY_ITER_BUFFERED
        | it.NPY_ITER_GROWINNER
        | it.NPY_ITER_DELAY_BUFALLOC
        | it.NPY_ITER_RANGED,
        flags,
        entries_of(<PyObject*>dtypes),
        -1,
        NULL,
    )
    for i in range(inputs, count):
        operands[i] = <object>it.operands_of(iterator)[i]
    return iterator


cdef Status share_iteration(
    Iteration* job, it.NpyIter* first, Py_ssize_t task_items, int threads
) noexcept nogil:
    """Cut the iteration at the ends of its runs, whose length shows once the first is loaded."""
    cdef char* error = NULL
    if not it.NpyIter_ResetToIterIndexRange(first, 0, job.items, &error):
        return NO_MEMORY
    job.run = it.NpyIter_GetInnerLoopSizePtr(first)[0]
    job.first = NULL
    job.start = 0
    job.tasks_per_run = 1
    if job.run <= it.NPY_BUFSIZE:  # it may have buffers to write back, so it must be run
        job.first = first
        job.start = job.run
    if job.first or job.run <= task_items:
        job.task_items = round_up(task_items, job.run)
        return run_tasks(iterate_some, job, ceil_div(job.items, job.task_items), threads)
    job.task_items = round_up(even_part(job.run, task_items), CUT_UNIT)
    job.tasks_per_run = ceil_div(job.run, job.task_items)
    if job.tasks_per_run == 1:
        job.task_items = job.run
    return run_tasks(iterate_some, job, ceil_div(job.items, job.run) * job.tasks_per_run, threads)


cdef int run_iterator(BoundLoop loop, it.NpyIter* first, double nanoseconds, int threads) except -1:
    """Run the loop on the team, with a copy of the iterator for each member. It frees them all."""
    cdef Iteration job
    cdef Status status
    cdef int copies = 0
    cdef int i
    job.loop = loop
    job.items = it.NpyIter_GetIterSize(first)
    job.iterators = <it.NpyIter**>PyMem_Malloc(threads * sizeof(it.NpyIter*))
    cdef Py_ssize_t task_items = items_in_a_task(job.items, nanoseconds, threads)
    try:
        if job.iterators == NULL:
            raise MemoryError
        while copies < threads:
            job.iterators[copies] = it.NpyIter_Copy(first)
            copies += 1
        with nogil:
            status = share_iteration(&job, first, task_items, threads)
        if status != OK:
            raise MemoryError
    finally:
        for i in range(copies):
            it.NpyIter_Deallocate(job.iterators[i])
        PyMem_Free(job.iterators)
        it.NpyIter_Deallocate(first)
    return 0


cdef bint may_meet_unlike_nans(ndarray x, ndarray y) except -1:
    """Whether two different NaNs may meet.

    Which one a sum or a product passes on differs within NumPy's loop.
    """
    # The operand that is quicker to search goes first, and mostly settles it.
    cdef Py_ssize_t excess = cnp.PyArray_SIZE(x) - cnp.PyArray_SIZE(y)
    if (
        excess > 0
        or (excess == 0 and cnp.PyArray_ISONESEGMENT(y) and not cnp.PyArray_ISONESEGMENT(x))
    ):
        x, y = y, x
    if not may_hold_nan(x):
        return False
    _, nans, _ = floats_in(x, y)
    return nans not in ({"+"}, {"-"}) and may_hold_nan(y)


cdef bint can_seek_nans_afterwards(ndarray x, ndarray y, ndarray out) noexcept:
    """Whether to search the result, which is in cache, and not the operands.
    The operands must survive, so that the loop can run again.
    """
    if (
        8 * min(cnp.PyArray_SIZE(x), cnp.PyArray_SIZE(y))
        <= max(cnp.PyArray_SIZE(x), cnp.PyArray_SIZE(y))
    ):
        return False  # the smaller is quicker still
    if out is None:
        return True
    cdef View written = view_of(out)
    cdef View left = view_of(x)
    cdef View right = view_of(y)
    return (
        cnp.PyArray_ISONESEGMENT(out)
        and not (overlaps(&written, &left) or overlaps(&written, &right))
    )


cdef bint need_no_buffers(ndarray x, ndarray y) noexcept:
    """Whether NumPy's iterator reads both as they lie.

    It is then quicker than a search for NaNs.
    """
    return (
        has_long_runs(<PyObject*>x) and has_long_runs(<PyObject*>y) and cnp.PyArray_SAMESHAPE(x, y)
    )


cdef object run_loop(
    BoundLoop loop,
    list operands,
    int inputs,
    tuple dtypes,
    Placement placement,
    double nanoseconds,
    int* flags,
):
    """Run an inner loop on the team, in the quickest way that gives NumPy's bits.
    Outputs that are None are allocated, and `flags` gets the floating-point errors. Returns None,
    or with nothing written a reason to decline.
    """
    cdef int threads = threads_for(nanoseconds, min_elementwise_nanoseconds.value)
    cdef ndarray model = model_of_runs(operands, inputs, dtypes)
    cdef it.NpyIter* iterator = NULL
    cdef bint is_unbuffered = (
        model is None and placement != MATTERS and needs_no_casts(operands, dtypes)
    )
    cdef bint seeks_nans = False
    cdef bint has_nan = False
    if is_unbuffered and placement == MATTERS_FOR_NANS:
        if need_no_buffers(operands[0], operands[1]):
            is_unbuffered = False
        elif can_seek_nans_afterwards(operands[0], operands[1], operands[2]):
            seeks_nans = True
        else:
            is_unbuffered = not may_meet_unlike_nans(operands[0], operands[1])

    will_overwrite(True)
    try:
        if is_unbuffered:
            if operands[-1] is None:
                operands[-1] = allocate_as_iterator(operands[:-1], NULL, dtypes[-1])
        elif model is None:
            iterator = new_ranged_iterator(operands, inputs, dtypes)
        elif operands[-1] is None:
            operands[-1] = cnp.PyArray_EMPTY(
                model.ndim, model.shape, dtypes[-1].num, cnp.PyArray_ISFORTRAN(model)
            )
    except ValueError:
        return Declined.SHAPES
    finally:
        will_overwrite(False)

    take_flags()
    if is_unbuffered:
        fills_broadcasts = placement == MATTERS_FOR_SPEED
        found = &has_nan if seeks_nans else NULL
        if not run_unbuffered(loop, operands, fills_broadcasts, threads, found):
            return Declined.SHAPES
    elif iterator:
        run_iterator(loop, iterator, nanoseconds, threads)
    else:
        run_as_runs(loop, operands, model, nanoseconds, threads)
    flags[0] = take_flags()
    if has_nan and may_meet_unlike_nans(operands[0], operands[1]):
        # Only the runs that NumPy itself would cut pass on the same NaNs.
        return run_loop(loop, operands, inputs, dtypes, MATTERS, nanoseconds, flags)
    return None
