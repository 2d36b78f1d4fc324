from pyblasdnn._runtime.operands cimport Block, Blocking, Status

cdef Status tiny(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status loops(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status across(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status one_row(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status dots(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status sweep(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status panels(const Block* block, const Blocking* blocking) noexcept nogil
