"""Shared libraries, and what lies in them. libraries.h describes each function."""

cdef extern from "Python.h":
    bytes PyUnicode_EncodeFSDefault(object)

cdef extern from "pyblasdnn/_system/libraries.h" nogil:
    const bint OPENBLAS_SERVES_SEVERAL_CALLERS

    void* open_library(const char* path)
    void* loaded_openmp()
    void* find_function(void* library, const char* name)
    void* library_at(void* address)
    void* find_static_variable(void* function, const char* name, size_t size)
    bint has_known_libm()


cdef inline void* library_of(module) except? NULL:
    """The library of a compiled module. A lookup there finds the BLAS that it links, no other."""
    return open_library(PyUnicode_EncodeFSDefault(module.__file__))
