from pyblasdnn._runtime.operands cimport (
    Block, Blocking, Epilogue, Kind, Lookahead, Matrix, Status, invariant, is_complex, part_kind,
)


cdef extern from "pyblasdnn/_backends/native/simd/kernels.h" nogil:
    enum:
        TILE_ROWS, TINY_DEPTH, SWEEP_ROWS, MAX_ADDENDS, LONGEST_LANE_SUM

    ctypedef struct Feed:
        Py_ssize_t panel_step
        char* copy
        Py_ssize_t copy_step
        Lookahead lookahead

    ctypedef struct ProductKernels:
        Py_ssize_t lanes, panel
        bint packs_in_tile
        void (*small)(const Block*) noexcept nogil
        void (*tiny)(const Block*) noexcept nogil
        void (*strips)(const Block*, const Feed*) noexcept nogil
        void (*dots)(const Block*, bint may_chain, bint restarts_sums) noexcept nogil
        void (*itemwise)(const Block*) noexcept nogil
        void (*across)(const Block*) noexcept nogil
        void (*one_row)(const Block*, bint may_chain) noexcept nogil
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
    ctypedef void (*AddComplex)(
        void* target, const void* carry, const char** sources, const double* real_scales,
        const double* imaginary_scales, int count, Py_ssize_t n,
    ) noexcept nogil
    ctypedef void (*Conjugate)(void* items, Py_ssize_t n) noexcept nogil
    ctypedef void (*Select)(char** data, Py_ssize_t n, const Py_ssize_t* strides) noexcept nogil

    ctypedef enum Reducer:
        TOTAL, PRODUCT, MINIMUM, MAXIMUM

    ctypedef struct ReduceKernels:
        bint (*rows)(
            char* target, Py_ssize_t target_step, const char* source, Py_ssize_t source_step, Py_ssize_t rows,
            Py_ssize_t cols,
        ) noexcept nogil
        bint (*columns)(
            char* target, Py_ssize_t target_step, bint has_values, const Matrix* source, Py_ssize_t count,
            Py_ssize_t rows, Py_ssize_t cols,
        ) noexcept nogil

    Py_ssize_t first_half(Py_ssize_t reals)

    ctypedef enum LayerFunction:
        GELU, GELU_TANH, SOFTMAX, LAYER_NORM

    ctypedef struct Layer:
        LayerFunction function
        Matrix target, source
        Py_ssize_t rows, cols
        const void* weight
        const void* bias
        double eps

    ctypedef struct LayerKernels:
        void (*along_rows)(const Layer*) noexcept nogil
        void (*softmax_across)(const Layer*) noexcept nogil

    ctypedef enum Factoring:
        SOLVE, DETERMINANT, CHOLESKY

    ctypedef struct Systems:
        Factoring factoring
        Py_ssize_t n, cols, count
        Matrix a, b, result

    ctypedef struct Kernels:
        ProductKernels product[16]
        ProductKernels product_pairs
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
        AddComplex add_complex[16]
        Conjugate conjugate[16]
        ReduceKernels reduce[5][16]
        Select select[17]
        void (*finish)(Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols, const Epilogue*) noexcept nogil
        float (*quantize)(void* target, Kind kind, const float* x, Py_ssize_t n) noexcept nogil
        Convert round_to_bfloat16
        LayerKernels layer[16]
        unsigned (*factor)(const Systems*, char* buffer) noexcept nogil
        const void* exact
        const void* items

    ctypedef enum Level:
        pass


cdef Kernels simd

cdef void copy_matrix(Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil
cdef Status tiny(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status itemwise(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status across(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status one_row(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status dots(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status sweep(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status panels(const Block* block, const Blocking* blocking) noexcept nogil


cdef inline bint can_convert(Kind source, Kind target) noexcept nogil:
    return source == target or simd.convert[<int>source][<int>target] != NULL


cdef inline const ProductKernels* kernels_for(Kind kind) noexcept nogil:
    invariant(simd.product[<int>kind].strips != NULL)
    return &simd.product[<int>kind]


cdef inline const ReduceKernels* reducing(Reducer reducer, Kind kind) noexcept nogil:
    return &simd.reduce[<int>reducer][<int>kind]


cdef inline bint picks(Reducer reducer) noexcept nogil:
    return reducer >= MINIMUM


cdef inline void add_runs(
    Kind kind, char* target, const char* carry, const char** sources, const double* scales,
    const double* imaginary_scales, int count, Py_ssize_t n,
) noexcept nogil:
    """target = carry + the sum of the scaled sources, in any kind. The carry and either scales may be NULL."""
    if imaginary_scales:
        simd.add_complex[<int>kind](target, carry, sources, scales, imaginary_scales, count, n)
    else:
        simd.add[<int>part_kind(kind)](target, carry, sources, scales, count, 2 * n if is_complex(kind) else n)
