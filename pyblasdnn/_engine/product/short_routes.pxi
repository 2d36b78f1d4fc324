# Which products are short, and which leaves read them in place.


cdef enum:
    SHORT_DEPTH = 256
    SHORT_DOT = 1024
    SHORT_WORK = 8192


cdef inline char* start_of(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return x.data + min(0, (rows - 1) * x.row_stride) + min(0, (cols - 1) * x.col_stride)


cdef inline char* end_of(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return x.data + max(0, (rows - 1) * x.row_stride) + max(0, (cols - 1) * x.col_stride) + size_of(x.kind)


cdef inline bint is_result_apart(const Block* block) noexcept nogil:
    cdef char* start = start_of(block.c, block.m, block.n)
    cdef char* end = end_of(block.c, block.m, block.n)
    return (
        (end <= start_of(block.a, block.m, block.k) or end_of(block.a, block.m, block.k) <= start)
        and (end <= start_of(block.b, block.k, block.n) or end_of(block.b, block.k, block.n) <= start)
    )


cdef inline bint is_short(const Block* block) noexcept nogil:
    cdef bint is_small = min(block.m, block.n, block.k) > 0 and max(block.m, block.n, block.k) <= tuned.small_side
    if min(block.m, block.n) == 1:
        is_small = 0 < block.k <= SHORT_DOT and <double>block.m * block.n * block.k <= <double>SHORT_WORK
    return (
        is_small and block.a.kind == block.b.kind == block.c.kind and is_float_or_double(part_kind(block.c.kind))
        and not equals(block.alpha, 0) and is_result_apart(block)
    )


cdef bint has_result_in_columns(const Block* block, const Case* _case) noexcept nogil:
    return block.n == 1 or not rows_contiguous(block.c, block.n)


cdef bint fits_short_dots(const Block* block, const Case* case) noexcept nogil:
    return block.m == 1 and block.k >= case.lanes and runs_along_k(block)


cdef bint fits_short_tiny(const Block* block, const Case* case) noexcept nogil:
    return rows_contiguous(block.c, block.n) and fits_tiny(block, case)


cdef bint fits_short_row(const Block* block, const Case* case) noexcept nogil:
    return rows_contiguous(block.c, block.n) and fits_one_row(block, case)


cdef bint fits_short_direct(const Block* block, const Case* _case) noexcept nogil:
    return block.n > 1 and block.k <= SHORT_DEPTH and block.b.col_stride == block.c.col_stride == size_of(block.c.kind)
