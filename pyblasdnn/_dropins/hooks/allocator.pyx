"""Sends NumPy's large buffers through our cache.

A handler set through NumPy's API belongs to one context, and other threads would not see it. So we change the
functions of the default handler itself. A program's own handler is not affected.
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.string cimport memset

from numpy._core.multiarray import _get_madvise_hugepage

from pyblasdnn._runtime.buffers cimport (
    LEAST_REUSED_BYTES, empty_cache, give_buffer, make_way_for, set_reusing, take_buffer, take_cached_buffer,
)


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMemAllocator:
        void* (*malloc)(void* context, size_t size) noexcept nogil
        void* (*calloc)(void* context, size_t count, size_t size) noexcept nogil
        void* (*realloc)(void* context, void* memory, size_t size) noexcept nogil
        void (*free)(void* context, void* memory, size_t size) noexcept nogil
    ctypedef struct PyDataMem_Handler:
        PyDataMemAllocator allocator
    PyObject* PyDataMem_DefaultHandler

cnp.import_array()


cdef enum:
    # Above this, malloc maps fresh pages, which cost nothing until they are touched.
    MOST_CLEARED_BYTES = 32 << 20

cdef PyDataMemAllocator original


cdef void* allocate_buffer(void* context, size_t size) noexcept nogil:
    return original.malloc(context, size) if size < LEAST_REUSED_BYTES else take_buffer(size)


cdef void* allocate_zeros(void* context, size_t count, size_t item_size) noexcept nogil:
    cdef size_t size = count * item_size
    cdef void* memory = NULL
    if size < LEAST_REUSED_BYTES:
        return original.calloc(context, count, item_size)
    if size <= MOST_CLEARED_BYTES:
        memory = take_cached_buffer(size)
    if memory:
        return memset(memory, 0, size)
    make_way_for(size)
    memory = original.calloc(context, count, item_size)
    return original.calloc(context, count, item_size) if memory == NULL and empty_cache() else memory


cdef void* resize_buffer(void* context, void* memory, size_t size) noexcept nogil:
    if size >= LEAST_REUSED_BYTES:
        make_way_for(size)
    cdef void* resized = original.realloc(context, memory, size)
    return original.realloc(context, memory, size) if resized == NULL and empty_cache() else resized


cdef void free_buffer(void* context, void* memory, size_t size) noexcept nogil:
    if size < LEAST_REUSED_BYTES:
        original.free(context, memory, size)
    else:
        give_buffer(memory)


cdef PyDataMemAllocator* default_allocator() except NULL:
    return &(<PyDataMem_Handler*>PyCapsule_GetPointer(<object>PyDataMem_DefaultHandler, "mem_handler")).allocator


def install():
    global original
    cdef PyDataMemAllocator* allocator = default_allocator()
    if original.malloc == NULL:
        original = allocator[0]
    set_reusing(True, _get_madvise_hugepage())
    allocator.malloc = allocate_buffer
    allocator.calloc = allocate_zeros
    allocator.realloc = resize_buffer
    allocator.free = free_buffer


def remove():
    if original.malloc:
        default_allocator()[0] = original
    set_reusing(False, False)
