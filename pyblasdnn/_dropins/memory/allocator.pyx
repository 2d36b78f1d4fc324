"""Sends NumPy's large buffers through our cache. They come from, and go back to, its own functions.

A handler set through NumPy's API belongs to one context, and other threads would not see it. So we
change the functions of the default handler itself. A program's own handler is not affected.
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer

from numpy._core.multiarray import _get_madvise_hugepage

from pyblasdnn._runtime cimport buffers
from pyblasdnn._runtime.buffers cimport (
    ALWAYS_FRESH_BYTES, LEAST_REUSED_BYTES, Allocator, empty_cache, make_way_for,
)
from pyblasdnn._system.threads cimport this_thread


cdef extern from "numpy/arrayobject.h":
    """
    #define allocator_of(handler) ((void *)&((PyDataMem_Handler *)(handler))->allocator)
    """
    void* allocator_of(void* handler)
    PyObject* PyDataMem_DefaultHandler

cnp.import_array()


cdef enum:
    LEAST_HUGE_BYTES = 4 << 20  # from which NumPy asks for huge pages

cdef Allocator original
cdef object wants_huge_pages = _get_madvise_hugepage
cdef bint had_huge_pages = wants_huge_pages()


cdef void follow_huge_page_setting() noexcept:
    """Empty the cache if the setting has changed, since a block keeps the advice that it was given.
    """
    global had_huge_pages
    if wants_huge_pages() != had_huge_pages:
        had_huge_pages = not had_huge_pages
        empty_cache()


# NumPy allocates only while it holds the GIL. Asking for that again would hang in a
# sub-interpreter.
ctypedef void (*UnderGil)() noexcept nogil


cdef void* allocate_buffer(void* context, size_t size) noexcept nogil:
    """Stands in for NumPy's malloc."""
    if size < LEAST_REUSED_BYTES:
        return original.allocate(context, size)
    if size >= LEAST_HUGE_BYTES:
        (<UnderGil>follow_huge_page_setting)()
    if size >= ALWAYS_FRESH_BYTES and buffers.overwriting_thread != this_thread():
        return buffers.take_new_buffer(&original, size)
    return buffers.take_buffer(&original, size)


cdef void* allocate_zeros(void* context, size_t count, size_t item_size) noexcept nogil:
    """Stands in for NumPy's calloc."""
    cdef size_t size = count * item_size
    if size < LEAST_REUSED_BYTES:
        return original.allocate_zeros(context, count, item_size)
    if size >= LEAST_HUGE_BYTES:
        (<UnderGil>follow_huge_page_setting)()
    return buffers.take_zeros(&original, size)


cdef void* resize_buffer(void* context, void* memory, size_t size) noexcept nogil:
    """Stands in for NumPy's realloc."""
    if size >= LEAST_REUSED_BYTES:
        make_way_for(size)
    cdef void* resized = original.resize(context, memory, size)
    if resized == NULL and empty_cache():
        return original.resize(context, memory, size)
    return resized


cdef void free_buffer(void* context, void* memory, size_t size) noexcept nogil:
    """Stands in for NumPy's free."""
    if size < LEAST_REUSED_BYTES or memory == NULL:
        original.release(context, memory, size)
    else:
        buffers.give_buffer(&original, memory, size)


cdef Allocator* default_allocator() except NULL:
    return <Allocator*>allocator_of(
        PyCapsule_GetPointer(<object>PyDataMem_DefaultHandler, "mem_handler")
    )


def install():
    """Send large buffers through the cache."""
    global original
    cdef Allocator* allocator = default_allocator()
    if original.allocate == NULL:
        original = allocator[0]
    buffers.set_reusing(True)
    allocator[0] = Allocator(
        original.context, allocate_buffer, allocate_zeros, resize_buffer, free_buffer
    )


def remove():
    """Give NumPy its own functions back, and empty the cache."""
    if original.allocate:
        default_allocator()[0] = original
    buffers.set_reusing(False)
