from libc.stdint cimport int32_t, int64_t

from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._runtime.operands cimport KIND_F32, KIND_F64, KIND_I32, KIND_I64, KIND_OTHER, KIND_U32, Kind, Matrix


cdef extern from "pyblasdnn/_backends/native/simd/exact/items.h" nogil:
    ctypedef enum MaskUse:
        PACKING, SPREADING, LISTING

    ctypedef struct Masked:
        MaskUse use
        Py_ssize_t size
        char* packed
        Py_ssize_t packed_step, room
        char* spread
        Py_ssize_t spread_step, first_index

    ctypedef struct Pieces:
        Py_ssize_t target_step, count, size, step, scale

    ctypedef enum Running:
        pass

    enum:
        RISES, FALLS

    ctypedef struct Tally:
        Py_ssize_t below_low, up_to_low, below_high, up_to_high

    ctypedef struct OrderKernels:
        void (*exchange)(char* strips, const int32_t* pairs, Py_ssize_t count) noexcept nogil
        bint (*is_sorted)(const void* items, Py_ssize_t n) noexcept nogil
        void (*search)(
            int64_t* places, const void* keys, Py_ssize_t n, const void* table, Py_ssize_t length, bint is_right
        ) noexcept nogil
        void (*scan)(Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols, Running) noexcept nogil
        void (*lead)(
            void* leaders, void* places, Matrix source, Py_ssize_t top, Py_ssize_t rows, Py_ssize_t cols, bint is_least
        ) noexcept nogil
        int (*trend)(const void* items, Py_ssize_t n) noexcept nogil
        void (*extremes)(void* ends, const void* items, Py_ssize_t n) noexcept nogil
        void (*mark_between)(
            char* marks, Tally*, const void* items, Py_ssize_t n, const void* low, const void* high
        ) noexcept nogil
        bint (*has_nan)(const void* items, Py_ssize_t n) noexcept nogil

    ctypedef struct Polyline:
        const double* xs
        const double* ys
        Py_ssize_t length
        double left, right

    ctypedef struct Items:
        Py_ssize_t (*count_true)(const char* mask, Py_ssize_t n) noexcept nogil
        Py_ssize_t (*follow_mask)(const Masked*, const char* mask, Py_ssize_t n) noexcept nogil
        bint (*are_within)(const int64_t* indices, Py_ssize_t n, Py_ssize_t length) noexcept nogil
        bint (*add_offsets)(
            int64_t* offsets, const int64_t* indices, Py_ssize_t n, Py_ssize_t length, Py_ssize_t stride
        ) noexcept nogil
        void (*gather)(
            char* target, const char* source, const int64_t* offsets, Py_ssize_t n, const Pieces*
        ) noexcept nogil
        bint (*interpolate)(
            double* values, const double* keys, const int64_t* places, Py_ssize_t n, const Polyline*
        ) noexcept nogil
        OrderKernels order[16]


cdef inline const Items* items() noexcept nogil:
    return <const Items*>simd.items


cdef inline const OrderKernels* ordering(Kind kind) noexcept nogil:
    return &items().order[<int>kind]


cdef inline Kind ordered_as(Kind kind) noexcept nogil:
    """The narrowest kind with such kernels that holds all its values, or KIND_OTHER."""
    if KIND_OTHER < kind <= KIND_I32:
        return KIND_I32
    if kind == KIND_U32 or kind == KIND_I64:
        return KIND_I64
    return kind if kind == KIND_F32 or kind == KIND_F64 else KIND_OTHER
