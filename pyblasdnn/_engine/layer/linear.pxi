# Products with weights that were packed once, and a fused epilogue.
#
# Part of layers.pyx. It uses:
# - from layers.pxd: Weights
# - from tuned.py: linear_band_bytes, linear_band_rows, linear_depth, linear_rows_per_thread,
#   linear_task_rows, linear_tile_cols, linear_tile_rows, min_parallel_work, min_primitive_weights

from libc.string cimport memset

from pyblasdnn._backends.native.kernels cimport copy_matrix, kernels_for, simd
from pyblasdnn._backends.native.product cimport TILE_ROWS
from pyblasdnn._backends.onednn cimport routines as onednn
from pyblasdnn._engine.geometry cimport threads_for, threads_for_bytes
from pyblasdnn._engine.product.products cimport block_for_panels, finish, run_route, start_route
from pyblasdnn._engine.product.route cimport Product, Route, item_work
from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_I16, KIND_I32, KIND_I8, KIND_U8, NATIVE, NO_MEMORY, OK, ONEDNN, Block, Call,
    Epilogue, Kind, Matrix, Scalar, Status, ceil_div, chose, corner, dense_matrix, even_part,
    matrix_at, new_call, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, release, temporary, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks, team_size


cdef enum:
    SLAB_COLS = 256
    SLAB_TASK_ROWS = 128

# A band of rows on its way through the layer.
cdef struct RowStep:
    const Weights* weights
    Block block
    Matrix x
    Epilogue epilogue


cdef inline int grouping(const Weights* weights) noexcept nogil:
    """How many rows of weights lie side by side in our own panels.
    Our kernel takes int8 two rows at a time. An odd one is paired with zeros.
    """
    if weights.kind == KIND_I8 and not weights.layout:
        return 2
    return 1


cdef inline Py_ssize_t panel_bytes(const Weights* weights) noexcept nogil:
    return (
        round_up(weights.k, grouping(weights)) * kernels_for(KIND_F32).panel * size_of(weights.kind)
    )


cdef inline Py_ssize_t slab_count(const Weights* weights) noexcept nogil:
    return ceil_div(weights.n, weights.slab_cols)


cdef inline int* col_offsets(const Weights* weights) noexcept nogil:
    """The offset of each column's sums, which follow the slabs.
    oneDNN is given int8 rows as uint8, with 128 added, and each sum gains 128 times its column's
    total.
    """
    return <int*>(weights.data + slab_count(weights) * weights.slab_bytes)


cdef size_t plan_weights(Weights* weights) noexcept nogil:
    """Choose the layout, and return the bytes that it takes."""
    cdef size_t size = 0
    weights.layout = NULL
    if weights.kind != KIND_F32 and weights.k * weights.n >= max(1, min_primitive_weights.value):
        weights.slab_cols = round_up(even_part(weights.n, SLAB_COLS), 16)
        weights.layout = onednn.weight_layout(weights.kind, weights.k, weights.slab_cols, &size)
    if weights.layout:
        weights.slab_bytes = round_up(size, CACHE_LINE)
        return slab_count(weights) * weights.slab_bytes + weights.n * sizeof(int)
    return ceil_div(weights.n, kernels_for(KIND_F32).panel) * panel_bytes(weights)


cdef Status repack_slabs(const Weights* weights, Matrix plain, bint to_plain) noexcept nogil:
    """Repack for oneDNN, through a dense slab, since the last one is padded with zeros."""
    cdef Call call = new_call(ONEDNN)
    cdef Py_ssize_t k = weights.k
    cdef Py_ssize_t size = k * weights.slab_cols * size_of(weights.kind)
    cdef Py_ssize_t index, j, p, cols
    cdef Matrix slab = dense_matrix(temporary(&call, size), weights.slab_cols, weights.kind)
    cdef Matrix part
    cdef Status status = OK if slab.data else NO_MEMORY
    for index in range(slab_count(weights)):
        if status != OK:
            break
        part = corner(plain, 0, index * weights.slab_cols)
        cols = min(weights.slab_cols, weights.n - index * weights.slab_cols)
        if not to_plain:
            memset(slab.data, 0, size)
            copy_matrix(slab, part, k, cols)
        status = onednn.reorder_weights(
            weights.data + index * weights.slab_bytes,
            weights.layout,
            slab,
            k,
            weights.slab_cols,
            to_plain,
        )
        if to_plain:
            copy_matrix(part, slab, k, cols)
    if weights.kind == KIND_I8 and not to_plain:
        for j in range(weights.n):
            col_offsets(weights)[j] = 0
            for p in range(k):
                col_offsets(weights)[j] += 128 * (<signed char*>corner(plain, p, j).data)[0]
    return release(&call, status)


cdef Status repack(const Weights* weights, Matrix plain, bint to_plain) noexcept nogil:
    """Copy from a plain dense matrix, or back to it."""
    cdef Py_ssize_t panel = kernels_for(KIND_F32).panel
    cdef Py_ssize_t size = size_of(weights.kind)
    cdef Py_ssize_t index, depth, cols
    cdef int group = grouping(weights)
    cdef int part
    cdef Matrix packed = matrix_at(NULL, group * panel * size, group * size, weights.kind)
    cdef Matrix rows
    if weights.layout:
        return repack_slabs(weights, plain, to_plain)
    for index in range(ceil_div(weights.n, panel)):
        for part in range(group):
            packed.data = weights.data + index * panel_bytes(weights) + part * size
            rows = corner(plain, part, index * panel)
            rows.row_stride *= group
            depth = ceil_div(weights.k - part, group)
            cols = min(panel, weights.n - index * panel)
            if to_plain:
                copy_matrix(rows, packed, depth, cols)
            else:
                copy_matrix(packed, rows, depth, cols)
    return OK


cdef inline Py_ssize_t row_tasks(const Block* block) noexcept nogil:
    return ceil_div(block.m, linear_task_rows.value)


cdef Status narrow_rows(void* job, Py_ssize_t index) noexcept nogil:
    """Bring one task's rows of x to the weights' precision. Each int8 row gets its own scale."""
    cdef const RowStep* step = <RowStep*>job
    cdef float* row_scales = <float*>step.epilogue.row_scales
    cdef Py_ssize_t top = index * linear_task_rows.value
    cdef Py_ssize_t k = step.block.k
    cdef Py_ssize_t i
    cdef Matrix to, x
    for i in range(top, min(top + linear_task_rows.value, step.block.m)):
        to = corner(step.block.a, i, 0)
        x = corner(step.x, i, 0)
        if row_scales:
            row_scales[i] = simd.layer[<int>KIND_F32].quantize(to.data, to.kind, <float*>x.data, k)
        elif to.kind == KIND_F32:
            simd.convert.round_to_bfloat16(to.data, x.data, k)
        else:
            copy_matrix(to, x, 1, k)
    return OK


cdef Status multiply_slab(void* job, Py_ssize_t index) noexcept nogil:
    """Multiply some rows by one slab on oneDNN, and finish them while the sums are in cache."""
    cdef const RowStep* step = <RowStep*>job
    cdef const Weights* weights = step.weights
    cdef Py_ssize_t bands = ceil_div(step.block.m, SLAB_TASK_ROWS)
    cdef Py_ssize_t slab = index // bands
    cdef Py_ssize_t top = index % bands * SLAB_TASK_ROWS
    cdef Py_ssize_t left = slab * weights.slab_cols
    cdef Block tile = step.block
    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef Matrix sums = dense_matrix(
        scratch, weights.slab_cols, KIND_I32 if weights.kind == KIND_I8 else KIND_F32
    )
    tile.m = min(<Py_ssize_t>SLAB_TASK_ROWS, tile.m - top)
    tile.n = weights.slab_cols
    tile.a = corner(tile.a, top, 0)
    tile.b = dense_matrix(weights.data + slab * weights.slab_bytes, weights.slab_cols, weights.kind)
    tile.c = sums
    cdef Status status = onednn.multiply_packed(&tile, weights.layout)
    tile.n = min(weights.slab_cols, weights.n - left)
    tile.c = corner(step.block.c, top, left)
    if status == OK:
        finish(&tile, sums, step.epilogue, top, left)
    return status


cdef Status multiply_and_finish(const Weights* weights, RowStep* step, Call* call) noexcept nogil:
    """Multiply a band of rows that is ready, on oneDNN or with our own panels."""
    cdef Product product
    cdef Route route
    cdef const Block* block = &step.block
    if weights.layout:
        chose(call, ONEDNN, "packed_matmul", "the CPU has instructions for this dtype")
        if weights.kind == KIND_I8:
            step.epilogue.from_int32 = True
            step.epilogue.col_offsets = col_offsets(weights)
        return run_tasks(
            multiply_slab, step, ceil_div(block.m, SLAB_TASK_ROWS) * slab_count(weights),
            threads_for(item_work(block), min_parallel_work.value),
        )

    product.ndim = 0
    product.block = step.block
    start_route(&route, KIND_F32)
    chose(call, NATIVE, "packed_fused", "the epilogue runs while each tile is in cache")
    if weights.kind == KIND_I8:
        # A pair of int16 is as wide as a float, and a pair of int8 as an int16.
        route.blocking.in_pairs = True
        product.block.k = ceil_div(block.k, 2)
        product.block.a = matrix_at(block.a.data, block.a.row_stride, sizeof(float), KIND_F32)
        product.block.b = dense_matrix(weights.data, kernels_for(KIND_F32).panel, KIND_I16)
    block_for_panels(&route, &product.block)
    route.blocking.panel_step = panel_bytes(weights)
    route.epilogue = &step.epilogue
    route.tile_rows = linear_tile_rows.value
    route.tile_cols = linear_tile_cols.value
    route.by_rows = block.m >= linear_rows_per_thread.value * team_size()
    route.blocking.rows = round_up(route.tile_rows, TILE_ROWS)
    route.blocking.cols = round_up(route.tile_cols, route.col_unit)
    route.blocking.depth = even_part(product.block.k, linear_depth.value)
    return run_route(&product, &route)


cdef Status apply(
    const Weights* weights, Matrix x, Matrix y, Py_ssize_t rows, Epilogue epilogue, Call* call
) noexcept nogil:
    """y = epilogue(x @ weights). x and y are float32 with contiguous rows, y dense, and k > 0."""
    cdef RowStep step
    cdef Block* block = &step.block
    # Our own kernel reads the narrowed values in the wider type that it multiplies.
    cdef Kind kind = KIND_I16 if weights.kind == KIND_I8 else KIND_F32
    if weights.layout:
        kind = KIND_U8 if weights.kind == KIND_I8 else weights.kind
    cdef Py_ssize_t top = 0
    cdef Py_ssize_t band = rows
    cdef Py_ssize_t pitch = round_up(weights.k, grouping(weights))
    cdef char* narrowed = NULL
    cdef Status status = OK
    block.n = weights.n
    block.k = weights.k
    block.count = 1
    block.alpha = Scalar(1, 0)
    block.beta = Scalar(0, 0)
    block.b = dense_matrix(weights.data, kernels_for(KIND_F32).panel, weights.kind)
    step.weights = weights
    step.epilogue = epilogue

    if weights.kind != KIND_F32:
        band = min(
            rows, linear_band_rows.value, ceil_div(linear_band_bytes.value, pitch * size_of(kind))
        )
        narrowed = temporary(call, band * (sizeof(float) + pitch * size_of(kind)))
        if narrowed == NULL:
            return NO_MEMORY
        if weights.kind == KIND_I8:
            step.epilogue.row_scales = <float*>narrowed
        else:
            step.epilogue.row_scales = NULL
    while top < rows and status == OK:
        block.m = min(band, rows - top)
        block.c = corner(y, top, 0)
        block.a = step.x = corner(x, top, 0)
        if epilogue.residual:
            step.epilogue.residual = epilogue.residual + top * epilogue.residual_row
        if narrowed:
            block.a = dense_matrix(narrowed + band * sizeof(float), pitch, kind)
            run_tasks(
                narrow_rows, &step, row_tasks(block), threads_for_bytes(8.0 * block.m * block.k)
            )
        status = multiply_and_finish(weights, &step, call)
        top += band
    return release(call, status)
