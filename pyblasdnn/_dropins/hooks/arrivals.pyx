"""Hears of a compiled module as `_imp.exec_dynamic` runs it, and so needs no finder."""

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF

import _imp
import sys

from pyblasdnn._dropins.hooks.conventions cimport Vectorcall, vectorcall_field

cdef object run_module = _imp.exec_dynamic
cdef Vectorcall original_run_module = <Vectorcall>vectorcall_field(<PyObject*>run_module)[0]
cdef list watches = []
cdef object modules = sys.modules


cdef int announce(module) except -1:
    """Call back each watch of a module that has just been run."""
    # Not `__name__`, which before NumPy 2.4 is "_multiarray_umath" for its module of FFTs.
    name = getattr(getattr(module, "__spec__", None), "name", None)
    for watch in watches[:]:
        if (<ModuleWatch>watch).name == name:
            (<ModuleWatch>watch).on_arrival(module)
    return 0


cdef PyObject* on_run_module(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    """Stands in for `_imp.exec_dynamic`."""
    cdef PyObject* result = original_run_module(callee, args, count, names)
    if result and (<int (*)(PyObject*) noexcept>announce)(args[0]):
        Py_XDECREF(result)
        return NULL
    return result


@cython.final
cdef class ModuleWatch:
    """Calls back with a compiled module once it is here, before its importer sees it."""

    cdef object name, on_arrival

    def __cinit__(self, name, on_arrival):
        self.name = name
        self.on_arrival = on_arrival

    def install(self):
        if self not in watches:
            watches.append(self)
        vectorcall_field(<PyObject*>run_module)[0] = <void*>on_run_module
        module = modules.get(self.name)
        if module is not None:
            self.on_arrival(module)

    def remove(self):
        if self in watches:
            watches.remove(self)
        if not watches:
            vectorcall_field(<PyObject*>run_module)[0] = <void*>original_run_module
