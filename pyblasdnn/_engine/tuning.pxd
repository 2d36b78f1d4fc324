"""A tuned number, as Cython reads it."""

cimport cython


@cython.final
cdef class Tuned:
    cdef readonly Py_ssize_t value  # at the level in use
    cdef readonly dict by_level
    cdef readonly str meaning
