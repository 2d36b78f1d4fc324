"""Interpolates an image at a point for each item of the target, in C order.

Matches scipy/ndimage/src/ni_interpolation.c:NI_GeometricTransform
Matches scipy/ndimage/src/ni_interpolation.c:NI_ZoomShift
"""

cimport numpy as cnp
from libc.string cimport memset
from numpy cimport ndarray

from pyblasdnn._backends.native.filters cimport WARP_POINTS, Image
from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._cython.frames cimport ITEM_WORK
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport kind_of, view_of
from pyblasdnn._runtime.operands cimport (
    KIND_F64, OK, Matrix, Status, View, ceil_div, corner, dense_matrix, item_count, matrix_at,
)
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._engine import tuned

cnp.import_array()

cdef Tuned min_parallel_work = tuned.min_parallel_work

# How an index of the target gives a point.
cpdef enum Mapping:
    LISTED  # in an array
    SHIFT_FIRST  # shift + matrix @ index, as from SciPy 1.16
    SHIFT_LAST  # matrix @ index + shift
    ZOOMED  # along each axis by itself

cdef enum:
    TASK_POINTS = 32 * WARP_POINTS

cdef struct Warp:
    Image image
    View target  # padded to three axes
    bint is_dense
    Mapping mapping
    Matrix listed  # a row of coordinates for each of the image's axes
    double matrix[3][3]
    double shift[3]
    double half, padding


cdef inline void zoom_along_row(
    const Warp* job, double* coordinates, int axis, const Py_ssize_t* at, int count
) noexcept nogil:
    """coordinate = (index + shift + half) * zoom - half + padding, added in that order."""
    cdef int target_axis = axis + 3 - job.image.rank
    cdef double zoom = job.matrix[axis][target_axis]
    cdef double shift = job.shift[axis]
    cdef double half = job.half
    cdef double padding = job.padding
    cdef double index = at[target_axis]
    cdef double index_step = 1 if target_axis == 2 else 0
    cdef int i
    for i in range(count):
        coordinates[i] = (index + index_step * i + shift + half) * zoom - half + padding


cdef inline void transform_along_row(
    const Warp* job, double* coordinates, int axis, const Py_ssize_t* at, int count
) noexcept nogil:
    """coordinate = matrix[axis] @ index + padding, with the shift added first or after the sum."""
    cdef const double* row = job.matrix[axis]
    cdef double late_shift = job.shift[axis] if job.mapping == SHIFT_LAST else 0
    cdef double early_shift = job.shift[axis] - late_shift
    cdef double start = early_shift + at[0] * row[0] + at[1] * row[1]
    cdef double step = row[2]
    cdef double index = at[2]
    cdef double padding = job.padding
    cdef int i
    for i in range(count):
        coordinates[i] = start + (index + i) * step + late_shift + padding


cdef inline void unravel(const Warp* job, Py_ssize_t* at, Py_ssize_t point) noexcept nogil:
    """Set `at` to the target's index of a point."""
    cdef const Py_ssize_t* shape = job.target.shape
    at[0] = point // shape[2] // shape[1]
    at[1] = point // shape[2] % shape[1]
    at[2] = point % shape[2]


cdef inline void start_next_row(const Warp* job, Py_ssize_t* at) noexcept nogil:
    at[2] = 0
    at[1] += 1
    if at[1] == job.target.shape[1]:
        at[1] = 0
        at[0] += 1


cdef void read_points(
    const Warp* job, double* coordinates, Py_ssize_t first, int count
) noexcept nogil:
    """Copy listed coordinates, with a row of WARP_POINTS for each axis."""
    cdef Matrix rows = dense_matrix(<char*>coordinates, WARP_POINTS, KIND_F64)
    cdef int axis, i
    copy_matrix(rows, corner(job.listed, 0, first), job.image.rank, count)
    if job.padding:
        for axis in range(job.image.rank):
            for i in range(count):
                coordinates[axis * WARP_POINTS + i] += job.padding


cdef void compute_points(
    const Warp* job, double* coordinates, Py_ssize_t first, int count
) noexcept nogil:
    """As `read_points`, for coordinates that follow from the target's indices."""
    cdef Py_ssize_t at[3]
    cdef int done = 0
    cdef int axis, run
    unravel(job, at, first)
    while done < count:
        run = min(<Py_ssize_t>(count - done), job.target.shape[2] - at[2])
        for axis in range(job.image.rank):
            if job.mapping == ZOOMED:
                zoom_along_row(job, coordinates + axis * WARP_POINTS + done, axis, at, run)
            else:
                transform_along_row(job, coordinates + axis * WARP_POINTS + done, axis, at, run)
        done += run
        start_next_row(job, at)


cdef void store_values(const Warp* job, double* values, Py_ssize_t first, int count) noexcept nogil:
    """Convert values into the target, from its item `first` on."""
    cdef const View* y = &job.target
    cdef Matrix source = dense_matrix(<char*>values, count, KIND_F64)
    if job.is_dense:
        copy_matrix(dense_matrix(y.data + first * y.itemsize, count, y.kind), source, 1, count)
        return
    cdef Py_ssize_t at[3]
    cdef Matrix plane
    cdef int done = 0
    cdef int run
    unravel(job, at, first)
    while done < count:
        run = min(<Py_ssize_t>(count - done), y.shape[2] - at[2])
        plane = matrix_at(y.data + at[0] * y.strides[0], y.strides[1], y.strides[2], y.kind)
        copy_matrix(corner(plane, at[1], at[2]), corner(source, 0, done), 1, run)
        done += run
        start_next_row(job, at)


cdef Status warp_some(void* shared, Py_ssize_t index) noexcept nogil:
    """Compute one task's points, a batch at a time."""
    cdef const Warp* job = <Warp*>shared
    cdef double coordinates[3 * WARP_POINTS]
    cdef double values[WARP_POINTS]
    cdef Py_ssize_t first = index * TASK_POINTS
    cdef Py_ssize_t stop = min(first + TASK_POINTS, item_count(&job.target))
    cdef int count
    while first < stop:
        count = min(<Py_ssize_t>WARP_POINTS, stop - first)
        if job.mapping == LISTED:
            read_points(job, coordinates, first, count)
        else:
            compute_points(job, coordinates, first, count)
        simd.filters[<int>KIND_F64].interpolate(values, coordinates, count, &job.image)
        store_values(job, values, first, count)
        first += count
    return OK


cdef int describe_image(Image* image, ndarray source, sampling) except -1:
    cdef int axis
    image.data = source.data
    image.kind = kind_of(source)
    image.rank = source.ndim
    for axis in range(source.ndim):
        image.shape[axis] = source.shape[axis]
        image.strides[axis] = source.strides[axis]
    image.order = sampling.order
    image.edge = sampling.edge
    image.fill = sampling.fill
    image.rounds = sampling.limits is not None
    if image.rounds:
        image.lowest, image.highest = sampling.limits
    return 0


def warp(ndarray source not None, ndarray target not None, points, sampling):
    """Fill a target of three axes. `points` and `sampling` are as warps.py has them."""
    cdef Warp job
    cdef ndarray listed = points.coordinates
    cdef int axis
    memset(&job, 0, sizeof(Warp))
    describe_image(&job.image, source, sampling)
    job.target = view_of(target)
    job.is_dense = cnp.PyArray_IS_C_CONTIGUOUS(target)
    job.mapping = points.mapping
    job.half = points.half
    job.padding = sampling.padding
    if job.mapping == LISTED:
        job.listed = matrix_at(listed.data, listed.strides[0], listed.strides[1], kind_of(listed))
    else:
        for axis, row in enumerate(points.matrix.tolist()):
            job.matrix[axis] = [0.0] * (3 - len(row)) + row
            job.shift[axis] = points.shift[axis]

    cdef Py_ssize_t count = item_count(&job.target)
    cdef double work = <double>ITEM_WORK * count * (4 + (job.image.order + 1) * source.ndim)
    cdef int threads = threads_for(work, min_parallel_work.value)
    with nogil:
        run_tasks(warp_some, &job, ceil_div(count, TASK_POINTS), threads)
