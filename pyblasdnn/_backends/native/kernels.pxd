"""The table of vector kernels, and the helpers through which the engine calls it."""

from pyblasdnn._backends.native.add cimport AddKernels
from pyblasdnn._backends.native.convert cimport ConvertKernels
from pyblasdnn._backends.native.distances cimport DistanceKernels
from pyblasdnn._backends.native.elementary cimport ELEMENTARY_COUNT, ElementaryKernel
from pyblasdnn._backends.native.filters cimport FilterKernels
from pyblasdnn._backends.native.indexing cimport IndexingKernels
from pyblasdnn._backends.native.layer cimport LayerKernels
from pyblasdnn._backends.native.linalg cimport LinalgKernels
from pyblasdnn._backends.native.move cimport MoveKernels
from pyblasdnn._backends.native.order cimport OrderKernels
from pyblasdnn._backends.native.product cimport ProductKernels
from pyblasdnn._backends.native.random cimport RandomKernels
from pyblasdnn._backends.native.reduce cimport REDUCER_COUNT, ReduceKernels, Reducer
from pyblasdnn._backends.native.scan cimport ScanKernels
from pyblasdnn._backends.native.sparse cimport SparseKernels
from pyblasdnn._runtime.operands cimport (
    KIND_COUNT, Block, Blocking, Kind, Matrix, Status, invariant, is_complex, part_kind,
)


cdef extern from "pyblasdnn/_backends/native/kernels.h" nogil:
    enum:
        STRIP_BYTES

    ctypedef struct Kernels:
        Py_ssize_t vector_bytes
        AddKernels add[<int>KIND_COUNT]
        ConvertKernels convert
        DistanceKernels distances
        ElementaryKernel elementary[<int>ELEMENTARY_COUNT]
        FilterKernels filters[<int>KIND_COUNT]
        IndexingKernels indexing
        LayerKernels layer[<int>KIND_COUNT]
        LinalgKernels linalg
        MoveKernels move
        OrderKernels order[<int>KIND_COUNT]
        ProductKernels product[<int>KIND_COUNT]
        ProductKernels product_pairs
        RandomKernels random
        ReduceKernels reduce[<int>REDUCER_COUNT][<int>KIND_COUNT]
        ScanKernels scan[<int>KIND_COUNT]
        SparseKernels sparse[<int>KIND_COUNT]

    ctypedef enum Level:
        pass


# The kernels of the level in use.
cdef Kernels simd

cdef void copy_matrix(Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil

# The products that run on one thread. Each is a Leaf.
cdef Status tiny(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status itemwise(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status across(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status one_row(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status dots(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status sweep(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status panels(const Block* block, const Blocking* blocking) noexcept nogil


cdef inline bint can_convert(Kind source, Kind target) noexcept nogil:
    """Whether one kernel converts the first kind to the second, or they are the same."""
    return source == target or simd.convert.cast[<int>source][<int>target] != NULL


cdef inline const ProductKernels* kernels_for(Kind kind) noexcept nogil:
    """The product kernels of a kind that has some."""
    invariant(simd.product[<int>kind].strips != NULL)
    return &simd.product[<int>kind]


cdef inline const ReduceKernels* reducing(Reducer reducer, Kind kind) noexcept nogil:
    """The kernels of a reduction, which are NULL if the kind has none."""
    return &simd.reduce[<int>reducer][<int>kind]


cdef inline const OrderKernels* ordering(Kind kind) noexcept nogil:
    """The kernels that compare, for a kind that `ordered_as` gives."""
    return &simd.order[<int>kind]


cdef inline void add_runs(
    Kind kind,
    char* target,
    const char* carry,
    const char** sources,
    const double* scales,
    const double* imaginary_scales,
    int count,
    Py_ssize_t n,
) noexcept nogil:
    """target = carry + the sum of the scaled sources, in any kind.

    The carry and either scales may be NULL.
    """
    cdef const AddKernels* kernels = &simd.add[<int>kind]
    if imaginary_scales:
        kernels.complex_runs(target, carry, sources, scales, imaginary_scales, count, n)
    elif is_complex(kind):
        simd.add[<int>part_kind(kind)].runs(target, carry, sources, scales, count, 2 * n)
    else:
        kernels.runs(target, carry, sources, scales, count, n)
