# Interpolates an image at a point for each item of the target, in C order.


cdef enum Mapping:
    LISTED, SHIFT_FIRST, SHIFT_LAST, ZOOMED

cdef enum:
    TASK_POINTS = 32 * WARP_POINTS

cdef struct Warp:
    Image image
    View target  # of three axes
    bint is_dense
    Mapping mapping
    Matrix listed  # a row of coordinates for each of the image's axes
    double matrix[3][3]
    double shift[3]
    double half, padding


cdef inline void map_along_row(
    const Warp* job, double* coordinates, int axis, const Py_ssize_t* at, int count
) noexcept nogil:
    """Of `count` points from `at` on, along the target's last axis. The sums are in SciPy's order."""
    cdef const double* row = job.matrix[axis]
    cdef double start, step = row[2], last = job.shift[axis] if job.mapping == SHIFT_LAST else 0, index = at[2]
    cdef double padding = job.padding, half = job.half
    cdef int i, own = axis + 3 - job.image.rank
    if job.mapping == ZOOMED:
        start, step, index, last = job.shift[axis], row[own], at[own], own == 2
        for i in range(count):
            coordinates[i] = (index + last * i + start + half) * step - half + padding
    else:
        start = job.shift[axis] - last + at[0] * row[0] + at[1] * row[1]
        for i in range(count):
            coordinates[i] = start + (index + i) * step + last + padding


cdef inline int rest_of_row(const Warp* job, Py_ssize_t* at, Py_ssize_t point, int most) noexcept nogil:
    """Moves `at` to a point, from the one before if `point` is negative."""
    cdef const Py_ssize_t* shape = job.target.shape
    if point >= 0:
        at[0], at[1], at[2] = point // shape[2] // shape[1], point // shape[2] % shape[1], point % shape[2]
    elif at[1] + 1 < shape[1]:
        at[1], at[2] = at[1] + 1, 0
    else:
        at[0], at[1], at[2] = at[0] + 1, 0, 0
    return min(<Py_ssize_t>most, shape[2] - at[2])


cdef void warp_points(const Warp* job, Py_ssize_t first, int count) noexcept nogil:
    cdef double coordinates[3 * WARP_POINTS]
    cdef double values[WARP_POINTS]
    cdef const View* y = &job.target
    cdef Py_ssize_t at[3]
    cdef int axis, i, run, done = 0
    if job.mapping == LISTED:
        copy_matrix(
            dense_matrix(<char*>coordinates, WARP_POINTS, KIND_F64), corner(job.listed, 0, first), job.image.rank, count
        )
        for axis in range(job.image.rank if job.padding else 0):
            for i in range(count):
                coordinates[axis * WARP_POINTS + i] += job.padding
    while job.mapping != LISTED and done < count:
        run = rest_of_row(job, at, -1 if done else first, count - done)
        for axis in range(job.image.rank):
            map_along_row(job, coordinates + axis * WARP_POINTS + done, axis, at, run)
        done += run
    exact().interpolate(values, coordinates, count, &job.image)
    if job.is_dense:
        copy_matrix(
            dense_matrix(y.data + first * y.itemsize, count, y.kind), dense_matrix(<char*>values, count, KIND_F64), 1,
            count,
        )
        return
    done = 0
    while done < count:
        run = rest_of_row(job, at, -1 if done else first, count - done)
        copy_matrix(
            matrix_at(
                y.data + at[0] * y.strides[0] + at[1] * y.strides[1] + at[2] * y.strides[2], 0, y.strides[2], y.kind
            ),
            dense_matrix(<char*>(values + done), run, KIND_F64), 1, run,
        )
        done += run


cdef Status warp_some(void* shared, Py_ssize_t index) noexcept nogil:
    cdef const Warp* job = <Warp*>shared
    cdef Py_ssize_t first = index * TASK_POINTS, stop = min(first + TASK_POINTS, item_count(&job.target))
    while first < stop:
        warp_points(job, first, min(<Py_ssize_t>WARP_POINTS, stop - first))
        first += WARP_POINTS
    return OK


def warp(
    op, ndarray source not None, ndarray target not None, int order, Edge edge, double fill, limits, Mapping mapping,
    ndarray coordinates, matrix, shift, double half, double padding,
):
    """The target has three axes, and the matrix and the shift are padded to match. `limits` is None for no rounding."""
    cdef double started = start_time()
    cdef Warp job
    cdef Status status
    cdef int axis
    memset(&job, 0, sizeof(Warp))
    job.image.data, job.image.kind, job.image.rank = source.data, kind_of(source), source.ndim
    job.image.order, job.image.edge, job.image.fill, job.image.rounds = order, edge, fill, limits is not None
    job.image.lowest, job.image.highest = limits or (0, 0)
    for axis in range(source.ndim):
        job.image.shape[axis], job.image.strides[axis] = source.shape[axis], source.strides[axis]
        if mapping != LISTED:
            job.matrix[axis], job.shift[axis] = matrix[axis], shift[axis]
    if mapping == LISTED:
        job.listed = matrix_at(coordinates.data, coordinates.strides[0], coordinates.strides[1], kind_of(coordinates))
    job.target, job.is_dense = view_of(target), cnp.PyArray_IS_C_CONTIGUOUS(target)
    job.mapping, job.half, job.padding = mapping, half, padding
    cdef Py_ssize_t points = item_count(&job.target)
    cdef int threads = threads_for(
        <double>ITEM_WORK * points * (4 + (order + 1) * source.ndim), tuned.min_parallel_work
    )
    with nogil:
        status = run_tasks(warp_some, &job, ceil_div(points, TASK_POINTS), threads)
    finish(op, status, "spline", "weights in vectors, and no walk through tables", source, started)
