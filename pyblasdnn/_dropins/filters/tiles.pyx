"""Runs a stencil on arrays of four axes, a tile at a time.

Each tile is staged with its halo as one dense box. Every tap is then a fixed offset, and the box is
computed as one run.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t
from numpy cimport ndarray

from pyblasdnn._backends.native.filters cimport RANKED, Edge, Taps, index_within
from pyblasdnn._backends.native.kernels cimport STRIP_BYTES, copy_matrix, simd
from pyblasdnn._cython.frames cimport ITEM_WORK
from pyblasdnn._dropins.filters.staging cimport ROOM_BYTES, Run, run_from, stage_rows
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport kind_of, view_of
from pyblasdnn._ops.options cimport release_gil_for_work, retake_gil
from pyblasdnn._runtime.operands cimport (
    NO_MEMORY, OK, Kind, Matrix, Status, View, ceil_div, corner, invariant, item_count, matrix_at,
    size_of,
)
from pyblasdnn._runtime.scratch cimport thread_scratch
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._dropins.filters import tuned
from pyblasdnn._engine import tuned as engine_tuned

cnp.import_array()

cdef Tuned longest_work_with_gil = tuned.longest_work_with_gil
cdef Tuned min_parallel_work = engine_tuned.min_parallel_work


cdef struct Stencil:
    View source, target
    Py_ssize_t before[4]  # how far the window reaches back
    Py_ssize_t halo[4]
    Py_ssize_t tile[4]
    Py_ssize_t strides[4]  # of the box
    Py_ssize_t box_bytes, fourfolds, fourfold_step
    Kind compute
    Edge edge
    char* fill
    Taps taps


cdef void stage_plane(
    const Stencil* job, char* box, char* plane, const Py_ssize_t* first, const Py_ssize_t* sides
) noexcept nogil:
    """Stage the last two axes of a box. `plane` is NULL if it lies in the fill."""
    cdef const View* x = &job.source
    cdef Matrix target = matrix_at(box, job.strides[2], job.strides[3], job.compute)
    cdef Py_ssize_t left = 0
    cdef Run run
    while left < sides[3]:
        run = run_from(first[3] + left, sides[3] - left, x.shape[3], job.edge)
        if run.first < 0 or plane == NULL:
            copy_matrix(
                corner(target, 0, left), matrix_at(job.fill, 0, 0, job.compute), sides[2], run.count
            )
        else:
            stage_rows(
                corner(target, 0, left),
                matrix_at(
                    plane + run.first * x.strides[3], x.strides[2], run.step * x.strides[3], x.kind
                ),
                first[2],
                sides[2],
                x.shape[2],
                run.count,
                job.edge,
                job.fill,
            )
        left += run.count


cdef void widen_extremes(const Stencil* job, char* box, Py_ssize_t size) noexcept nogil:
    """Make each item the extreme of four times as many, once for each fourfold."""
    cdef Taps taps = job.taps
    cdef Py_ssize_t offsets[4]
    cdef Py_ssize_t step = job.fourfold_step
    cdef Py_ssize_t i
    taps.count = 4
    taps.offsets = &offsets[0]
    for _ in range(job.fourfolds):
        for i in range(4):
            offsets[i] = i * step
        size -= 3 * step
        simd.filters[<int>job.compute].combine(box, box, size, &taps, NULL)
        step *= 4


cdef void stage_box(
    const Stencil* job, char* box, const Py_ssize_t* start, const Py_ssize_t* sides
) noexcept nogil:
    """Copy the tile of the target that has this start and these sides, with its halo."""
    cdef const View* x = &job.source
    cdef Py_ssize_t first[4]
    cdef Py_ssize_t reach[4]
    cdef Py_ssize_t i, j, outer, inner
    cdef char* plane
    cdef int axis
    for axis in range(4):
        first[axis] = start[axis] - job.before[axis]
        reach[axis] = sides[axis] + job.halo[axis]
    for i in range(reach[0]):
        outer = index_within(first[0] + i, x.shape[0], job.edge)
        for j in range(reach[1]):
            inner = index_within(first[1] + j, x.shape[1], job.edge)
            plane = NULL
            if outer >= 0 and inner >= 0:
                plane = x.data + outer * x.strides[0] + inner * x.strides[1]
            stage_plane(job, box + i * job.strides[0] + j * job.strides[1], plane, first, reach)


cdef void store_box(
    const Stencil* job, char* results, const Py_ssize_t* start, const Py_ssize_t* sides
) noexcept nogil:
    """Copy a box of results into their tile of the target."""
    cdef const View* y = &job.target
    cdef Matrix tile = matrix_at(y.data, y.strides[2], y.strides[3], y.kind)
    cdef Matrix box = matrix_at(results, job.strides[2], job.strides[3], job.compute)
    cdef Py_ssize_t i, j
    for i in range(sides[0]):
        for j in range(sides[1]):
            tile.data = y.data + (start[0] + i) * y.strides[0] + (start[1] + j) * y.strides[1]
            box.data = results + i * job.strides[0] + j * job.strides[1]
            copy_matrix(corner(tile, start[2], start[3]), box, sides[2], sides[3])


cdef Status combine_tile(void* shared, Py_ssize_t index) noexcept nogil:
    """Compute the tile with this index, in C order."""
    cdef const Stencil* job = <Stencil*>shared
    cdef Py_ssize_t start[4]
    cdef Py_ssize_t sides[4]
    cdef Py_ssize_t run_bytes = size_of(job.compute)  # from the box's first result to its last
    cdef Py_ssize_t halo_bytes = 0
    cdef Py_ssize_t across
    cdef int axis
    for axis in range(3, -1, -1):
        across = ceil_div(job.target.shape[axis], job.tile[axis])
        start[axis] = index % across * job.tile[axis]
        index //= across
        sides[axis] = min(job.tile[axis], job.target.shape[axis] - start[axis])
        run_bytes += (sides[axis] - 1) * job.strides[axis]
        halo_bytes += job.halo[axis] * job.strides[axis]

    cdef char* box = thread_scratch()
    if box == NULL:
        return NO_MEMORY
    cdef char* results = box + job.box_bytes
    cdef char* wires = results + job.box_bytes
    stage_box(job, box, start, sides)
    widen_extremes(job, box, run_bytes + halo_bytes)
    simd.filters[<int>job.compute].combine(results, box, run_bytes, &job.taps, wires)
    store_box(job, results, start, sides)
    return OK


cdef int read_taps(Taps* result, taps, ndarray offsets) except -1:
    """Fill the kernel's struct. It borrows the arrays."""
    cdef ndarray weights = taps.weights
    cdef ndarray exchanges = taps.exchanges
    result[0] = Taps(
        taps.combining,
        offsets.shape[0],
        taps.row,
        <Py_ssize_t*>offsets.data,
        NULL,
        taps.start,
        NULL,
        0,
        taps.rank,
    )
    if weights is not None:
        result.weights = <double*>weights.data
    if exchanges is not None:
        result.exchanges = <int32_t*>exchanges.data
        result.exchange_count = exchanges.shape[0]
    return 0


def combine(
    ndarray source not None, ndarray target not None, tiling, before, taps, ndarray offsets not None
):
    """Run a stencil that stencils.py has laid out. The offsets are in bytes of the box."""
    cdef Stencil job
    cdef ndarray fill = taps.fill
    job.source = view_of(source)
    job.target = view_of(target)
    job.before = before
    job.halo = tiling.halo
    job.tile = tiling.tile
    job.strides = tiling.strides
    job.box_bytes = tiling.box_bytes
    job.compute = kind_of(fill)
    job.edge = taps.edge
    job.fill = fill.data
    job.fourfolds = taps.fourfolds
    job.fourfold_step = 0
    read_taps(&job.taps, taps, offsets)
    cdef Py_ssize_t wire_bytes = job.taps.count * STRIP_BYTES if job.taps.combining == RANKED else 0
    invariant(2 * job.box_bytes + wire_bytes <= ROOM_BYTES)

    cdef Py_ssize_t tiles = 1
    cdef int axis
    for axis in range(4):
        tiles *= ceil_div(job.target.shape[axis], job.tile[axis])
        if job.halo[axis]:
            job.fourfold_step = job.strides[axis]
    cdef double item_work = ITEM_WORK + 2 * job.taps.count + 4 * job.taps.exchange_count
    cdef double work = size_of(job.compute) / 4.0 * item_work * item_count(&job.target)
    cdef int threads = threads_for(work, min_parallel_work.value)

    # Where the original keeps the GIL, so do we if the call is shorter than the wait to get it
    # back.
    cdef bint keeps_gil = taps.keeps_gil and work < longest_work_with_gil.value
    state = release_gil_for_work(0 if keeps_gil else work)
    cdef Status status = run_tasks(combine_tile, &job, tiles, threads)
    retake_gil(state)
    if status != OK:
        raise MemoryError
