from pyblasdnn._runtime.operands cimport Block, Epilogue, Kind, Lookahead, Matrix


cdef extern from "pyblasdnn/_backends/native/simd/kernels.h" nogil:
    enum:
        TILE_ROWS, TINY_DEPTH, SWEEP_ROWS, MAX_ADDENDS

    ctypedef struct Feed:
        Py_ssize_t panel_step
        char* copy
        Py_ssize_t copy_step
        Lookahead lookahead

    ctypedef struct ProductKernels:
        Py_ssize_t lanes, panel
        void (*tiny)(const Block*) noexcept nogil
        void (*strips)(const Block*, const Feed*) noexcept nogil
        void (*dots)(const Block*) noexcept nogil
        void (*sweep)(const Block*, char* buffer) noexcept nogil
        double (*peak)(Py_ssize_t rounds) noexcept nogil

    ctypedef void (*Convert)(void* target, const void* source, Py_ssize_t n) noexcept nogil
    ctypedef void (*Add)(
        void* target, const void* carry, const char** sources, const double* scales, int count,
        Py_ssize_t n,
    ) noexcept nogil
    ctypedef void (*AddToRows)(
        Matrix target, Matrix source, const void* vector, Py_ssize_t rows, Py_ssize_t cols
    ) noexcept nogil
    ctypedef void (*SumRows)(
        char* target, Py_ssize_t target_step, const char* source, Py_ssize_t source_step,
        Py_ssize_t rows, Py_ssize_t cols,
    ) noexcept nogil

    ctypedef struct Kernels:
        ProductKernels product_float, product_double, product_pairs
        void (*move)(
            char* target, Py_ssize_t target_row, Py_ssize_t target_col,
            const char* source, Py_ssize_t source_row, Py_ssize_t source_col,
            Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t size,
        ) noexcept nogil
        void (*weave)(
            char* woven, char** planes, int count, Py_ssize_t n, Py_ssize_t size, bint to_planes
        ) noexcept nogil
        void (*stream)(char* target, const char* source, Py_ssize_t size) noexcept nogil
        void (*fence)() noexcept nogil
        Convert convert[16][16]
        Add add[16]
        AddToRows add_to_rows[16]
        SumRows sum_rows[16]
        void (*finish)(
            char* target, const char* source, Py_ssize_t row, Py_ssize_t rows, Py_ssize_t cols,
            const Epilogue*,
        ) noexcept nogil
        float (*largest_magnitude)(const float* x, Py_ssize_t n) noexcept nogil
        float (*quantize)(void* target, Kind kind, const float* x, Py_ssize_t n) noexcept nogil
        Convert round_to_bfloat16
        void (*softmax)(float* target, const float* x, Py_ssize_t n) noexcept nogil
        void (*layer_norm)(
            float* target, const float* x, const float* weight, const float* bias, float eps,
            Py_ssize_t n,
        ) noexcept nogil

    ctypedef enum Level:
        LEVEL_BASELINE, LEVEL_AVX2, LEVEL_AVX512


cdef Kernels simd
cdef Level level

cdef void copy_matrix(Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil


cdef inline bint can_convert(Kind source, Kind target) noexcept nogil:
    return source == target or simd.convert[<int>source][<int>target] != NULL
