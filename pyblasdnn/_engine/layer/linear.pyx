"""Products with weights that were packed once, and a fused epilogue."""

from pyblasdnn._backends.native.kernels cimport TILE_ROWS, copy_matrix, simd
from pyblasdnn._backends.onednn cimport matmul
from pyblasdnn._engine.geometry cimport threads_for_bytes
from pyblasdnn._engine.product.chooser cimport start_route
from pyblasdnn._engine.product.native_routes cimport block_for_panels
from pyblasdnn._engine.product.route cimport Product, Route
from pyblasdnn._engine.product.schedule cimport finish, run_route
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_I8, KIND_I16, KIND_I32, NATIVE, NO_MEMORY, OK, ONEDNN, UNSUPPORTED, Block, Call, Epilogue, Kind,
    Matrix, Scalar, Status, ceil_div, chose, corner, dense_matrix, even_part, matrix_at, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn._runtime.team cimport run_tasks, team_size


# A step before or after the product, shared out by rows.
cdef struct RowStep:
    Block block
    Matrix x
    Epilogue epilogue


cdef inline int grouping(const Weights* weights) noexcept nogil:
    """Our own kernel takes int8 two rows at a time, side by side. An odd one is paired with zeros."""
    return 2 if weights.kind == KIND_I8 and not weights.layout else 1


cdef inline Py_ssize_t panel_bytes(const Weights* weights) noexcept nogil:
    return round_up(weights.k, grouping(weights)) * simd.product_float.panel * size_of(weights.kind)


cdef size_t plan_weights(Weights* weights) noexcept nogil:
    """Choose the layout, and return the bytes that it takes."""
    cdef size_t size = 0
    weights.layout = NULL
    if weights.kind != KIND_F32 and weights.k * weights.n >= max(1, tuned.min_primitive_weights):
        weights.layout = matmul.weight_layout(weights.kind, weights.k, weights.n, team_size(), &size)
    if weights.layout:
        return size
    return ceil_div(weights.n, simd.product_float.panel) * panel_bytes(weights)


cdef Status repack(const Weights* weights, Matrix plain, bint to_plain) noexcept nogil:
    """Copy from a plain dense matrix, or back to it."""
    cdef Py_ssize_t index, panel = simd.product_float.panel, size = size_of(weights.kind)
    cdef int part, group = grouping(weights)
    cdef Matrix rows, packed = matrix_at(NULL, group * panel * size, group * size, weights.kind)
    if weights.layout:
        if to_plain and weights.kind == KIND_I8:
            return UNSUPPORTED  # oneDNN has no way back from a layout with int8 compensation
        return matmul.reorder_weights(
            weights.data, weights.layout, plain, weights.k, weights.n, to_plain, team_size()
        )
    for index in range(ceil_div(weights.n, panel)):
        for part in range(group):
            packed.data = weights.data + index * panel_bytes(weights) + part * size
            rows = corner(plain, part, index * panel)
            rows.row_stride *= group
            copy_matrix(
                rows if to_plain else packed, packed if to_plain else rows,
                ceil_div(weights.k - part, group), min(panel, weights.n - index * panel),
            )
    return OK


cdef inline Py_ssize_t row_tasks(const Block* block) noexcept nogil:
    return ceil_div(block.m, tuned.linear_task_rows)


cdef Status narrow_rows(void* job, Py_ssize_t index) noexcept nogil:
    cdef const RowStep* step = <RowStep*>job
    cdef Py_ssize_t i, k = step.block.k
    cdef Matrix to, x
    for i in range(index * tuned.linear_task_rows, min((index + 1) * tuned.linear_task_rows, step.block.m)):
        to = corner(step.block.a, i, 0)
        x = corner(step.x, i, 0)
        if step.epilogue.row_scales:
            (<float*>step.epilogue.row_scales)[i] = simd.quantize(to.data, to.kind, <float*>x.data, k)
        elif to.kind == KIND_F32:
            simd.round_to_bfloat16(to.data, x.data, k)
        else:
            copy_matrix(to, x, 1, k)
    return OK


cdef Status finish_rows(void* job, Py_ssize_t index) noexcept nogil:
    cdef const RowStep* step = <RowStep*>job
    cdef Block rows = step.block
    cdef Py_ssize_t top = index * tuned.linear_task_rows
    rows.m = min(tuned.linear_task_rows, rows.m - top)
    rows.c = corner(rows.c, top, 0)
    finish(&rows, step.epilogue, top, 0)
    return OK


cdef Status multiply_and_finish(const Weights* weights, RowStep* step, Call* call) noexcept nogil:
    cdef Product product
    cdef Route route
    cdef const Block* block = &step.block
    product.ndim = 0
    product.block = step.block
    start_route(&route, KIND_F32)
    if weights.layout:
        chose(call, ONEDNN, "packed_matmul", "the CPU has instructions for this dtype")
        route.leaf = matmul.matmul
        route.runs_the_team = True
        route.blocking.packed_layout = weights.layout
        product.block.b = dense_matrix(weights.data, weights.n, weights.kind)
        if weights.kind == KIND_I8:
            product.block.c.kind = KIND_I32
            step.epilogue.from_int32 = True
        return run_route(&product, &route) or run_tasks(
            finish_rows, step, row_tasks(block), threads_for_bytes(16.0 * block.m * block.n)
        )
    chose(call, NATIVE, "packed_fused", "the epilogue runs while each tile is in cache")
    if weights.kind == KIND_I8:
        route.blocking.in_pairs = True
        product.block.k = ceil_div(block.k, 2)
        product.block.a = matrix_at(block.a.data, block.a.row_stride, sizeof(float), KIND_F32)
        product.block.b = dense_matrix(weights.data, simd.product_float.panel, KIND_I16)
    block_for_panels(&route, &product.block)
    route.blocking.panel_step = panel_bytes(weights)
    route.epilogue = &step.epilogue
    route.tile_rows = tuned.linear_tile_rows
    route.tile_cols = tuned.linear_tile_cols
    route.by_rows = block.m >= tuned.linear_rows_per_thread * team_size()
    route.blocking.rows = round_up(route.tile_rows, TILE_ROWS)
    route.blocking.cols = round_up(route.tile_cols, route.col_unit)
    route.blocking.depth = even_part(product.block.k, tuned.linear_depth)
    return run_route(&product, &route)


cdef Status apply(
    const Weights* weights, Matrix x, Matrix y, Py_ssize_t rows, Epilogue epilogue, Call* call
) noexcept nogil:
    """y = epilogue(x @ weights). x and y are float32 with contiguous rows, y dense, and k > 0."""
    cdef RowStep step
    cdef Block* block = &step.block
    # Our own kernel reads the narrowed values in the wider type that it multiplies.
    cdef Kind kind = weights.kind if weights.layout else KIND_I16 if weights.kind == KIND_I8 else KIND_F32
    cdef Py_ssize_t top = 0, band = rows, pitch = round_up(weights.k, grouping(weights))
    cdef char* narrowed = NULL
    cdef Status status = OK
    block.n = weights.n
    block.k = weights.k
    block.count = 1
    block.alpha = Scalar(1, 0)
    block.beta = Scalar(0, 0)
    block.b = dense_matrix(weights.data, simd.product_float.panel, weights.kind)
    step.epilogue = epilogue
    if weights.kind != KIND_F32:
        band = min(rows, tuned.linear_band_rows, ceil_div(tuned.linear_band_bytes, pitch * size_of(kind)))
        narrowed = temporary(call, band * (sizeof(float) + pitch * size_of(kind)))
        if narrowed == NULL:
            return NO_MEMORY
        step.epilogue.row_scales = <float*>narrowed if weights.kind == KIND_I8 else NULL
    while top < rows and status == OK:
        block.m = min(band, rows - top)
        block.c = corner(y, top, 0)
        block.a = step.x = corner(x, top, 0)
        if epilogue.residual:
            step.epilogue.residual = epilogue.residual + top * epilogue.residual_row
        if narrowed:
            block.a = dense_matrix(narrowed + band * sizeof(float), pitch, kind)
            run_tasks(narrow_rows, &step, row_tasks(block), threads_for_bytes(8.0 * block.m * block.k))
        status = multiply_and_finish(weights, &step, call)
        top += band
    return release(call, status)
