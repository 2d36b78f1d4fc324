"""A quick way to do one function's small calls.

An attempt is a Python callable, whose call alone takes as long as a small ufunc should. A shortcut
is a C function that takes the original's place behind a hook, and so gets the calls that no attempt
has taken. It gives no reason when it passes one on, and leaves no record.
"""

cimport cython
from cpython.ref cimport Py_INCREF


@cython.final
cdef class Shortcut:
    """A C function that does a small call with the original's result, or passes it on."""


cdef Shortcut shortcut(Run run, detail):
    """Make a shortcut, which lasts for good, since a thread may be inside it at any time."""
    cdef Shortcut made = Shortcut.__new__(Shortcut)
    made.run = run
    made.detail = detail
    Py_INCREF(made)
    return made
