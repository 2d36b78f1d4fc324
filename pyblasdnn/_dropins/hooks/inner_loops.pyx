"""Replaces the inner loops of a generalised ufunc, through NumPy's public API."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.pystate cimport PyThreadState_SetAsyncExc

import numpy as np

from pyblasdnn._dropins.interceptor cimport BYPASSED, role
from pyblasdnn._ops.arrays cimport dtype_of, kind_of_number
from pyblasdnn._runtime.operands cimport Call, Kind
from pyblasdnn._runtime.tracing cimport record, record_call
from pyblasdnn._system.floats cimport raise_flags, take_flags
from pyblasdnn._system.threads cimport this_thread, yield_cpu

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import UnexpectedModuleError


cdef extern from "numpy/ufuncobject.h":
    ctypedef struct PyUFuncObject:
        pass
    ctypedef void* PyUFuncGenericFunction
    int PyUFunc_ReplaceLoopBySignature(
        PyUFuncObject*, PyUFuncGenericFunction, const int* types, PyUFuncGenericFunction* old
    )

cdef extern from "pyblasdnn/_dropins/hooks/entries.h":
    enum:
        SLOTS
    void (*serve)(char**, const Py_ssize_t*, const Py_ssize_t*, void*, int) noexcept nogil
    PyUFuncGenericFunction entries[SLOTS]

cdef extern from "Python.h" nogil:
    void* PyInterpreterState_Head()
    void* PyInterpreterState_Main()

cnp.import_array()
cnp.import_ufunc()

# Kept for good, since a thread may be inside when the patch is undone.
cdef struct Slot:
    InnerLoop original
    ServeLoop serve
    Kind kind
    int variant

cdef Slot slots[SLOTS]
cdef int slot_count = 0


cdef void on_loop(
    char** data, const Py_ssize_t* sizes, const Py_ssize_t* steps, void* extra, int index
) noexcept nogil:
    """Hand a call of the loop in one slot to its server."""
    cdef LoopCall call
    call.data = data
    call.sizes = sizes
    call.steps = steps
    call.extra = extra
    while slots[index].original == NULL:
        # Without a GIL, a thread can come between the swap and the store in `install`.
        yield_cpu()
    call.original = slots[index].original
    call.kind = slots[index].kind
    call.variant = slots[index].variant
    if role() == BYPASSED:
        call.original(data, sizes, steps, extra)
    else:
        slots[index].serve(&call)


serve = on_loop


def class_that_raises(error):
    """Return a class whose call gives `error` itself.

    CPython can be asked to raise an exception later, but only by its class.
    """
    return type(type(error).__name__, (type(error),), {"__new__": staticmethod(lambda *_: error)})


cdef void record_with_gil(
    const char* op, Kind kind, const Call* call, const char* declined, double started
) noexcept with gil:
    """Write a loop's record. See `record_from_loop`."""
    try:
        if declined:
            record(
                op.decode(),
                "numpy",
                op.decode(),
                0,
                Declined[declined.decode()].value,
                dtype_of(kind),
                started,
            )
        else:
            record_call(op.decode(), call, dtype_of(kind), started)
    except BaseException as error:
        # A loop cannot raise, so what a signal handler or a listener raised comes again once NumPy
        # returns.
        raised = class_that_raises(error)
        PyThreadState_SetAsyncExc(this_thread(), <PyObject*>raised)


cdef void record_from_loop(
    const char* op, Kind kind, const Call* call, const char* declined, double started
) noexcept nogil:
    """Record a call of an inner loop, and keep the floating-point flags for NumPy to read.

    No interceptor stands around a loop, so its server keeps the clock. `declined` is NULL, or the
    name of a `Declined`.
    """
    if PyInterpreterState_Head() != PyInterpreterState_Main():
        return  # a thread that holds the GIL for a sub-interpreter would wait for it for ever
    cdef int flags = take_flags()
    record_with_gil(op, kind, call, declined, started)
    take_flags()
    raise_flags(flags)


@cython.final
cdef class LoopServer:
    """A C function that serves an inner loop, and which of its variants."""


cdef LoopServer loop_server(ServeLoop serve, int variant):
    cdef LoopServer server = LoopServer.__new__(LoopServer)
    server.serve = serve
    server.variant = variant
    return server


@cython.final
cdef class LoopHook:
    """The loops of `ufunc` whose inputs have one of these types."""

    cdef object ufunc
    cdef dict signatures  # by slot

    def __cinit__(self, ufunc, str type_codes, LoopServer server not None):
        global slot_count
        self.ufunc = ufunc
        self.signatures = {}
        for listed in ufunc.types:
            if listed[0] in type_codes:
                assert slot_count < SLOTS
                kind = kind_of_number(np.dtype(listed[0]).num)
                slots[slot_count] = Slot(NULL, server.serve, kind, server.variant)
                self.signatures[slot_count] = [
                    np.dtype(code).num for code in listed.replace("->", "")
                ]
                slot_count += 1

    cdef PyUFuncGenericFunction swap(self, int index, PyUFuncGenericFunction loop) except NULL:
        """Put a loop in the place of one slot's, and return the loop that was there."""
        cdef int types[4]
        cdef PyUFuncGenericFunction replaced
        for place, number in enumerate(self.signatures[index]):
            types[<int>place] = number
        if PyUFunc_ReplaceLoopBySignature(<PyUFuncObject*>self.ufunc, loop, types, &replaced):
            raise UnexpectedModuleError(f"{self.ufunc!r} has lost a loop")
        return replaced

    def install(self):
        cdef PyUFuncGenericFunction replaced
        cdef int index, other
        for index in self.signatures:
            replaced = self.swap(index, entries[index])
            # fft and ifft share a table of loops, so one finds the other's entry. Each must still
            # swap for itself, since from NumPy 2.6 a ufunc keeps its own copy of the loop.
            for other in range(slot_count):
                if replaced == entries[other]:
                    replaced = <PyUFuncGenericFunction>slots[other].original
            slots[index].original = <InnerLoop>replaced

    def remove(self):
        cdef int index
        for index in self.signatures:
            if slots[index].original:
                self.swap(index, <PyUFuncGenericFunction>slots[index].original)
