from pyblasdnn._backends.native.kernels cimport ProductKernels, simd
from pyblasdnn._runtime.operands cimport KIND_F64, Block, Blocking, Kind, Status

cdef Status tiny(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status dots(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status sweep(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status panels(const Block* block, const Blocking* blocking) noexcept nogil


cdef inline const ProductKernels* kernels_for(Kind kind) noexcept nogil:
    return &simd.product_double if kind == KIND_F64 else &simd.product_float
