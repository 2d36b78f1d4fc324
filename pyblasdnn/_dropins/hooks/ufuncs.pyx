"""Catches a ufunc by its `vectorcall` field, through which operators and every name for it pass."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

import numpy as np

from pyblasdnn._dropins.interceptor cimport Interceptor, PyVectorcall_NARGS, is_declined
from pyblasdnn._dropins.size_tests cimport CHEAP_UFUNC_SIZE, SizeTest, is_large, ufunc_nanoseconds
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.tracing cimport open_traces, start_time

cnp.import_array()

ctypedef PyObject* (*Vectorcall)(PyObject*, PyObject**, size_t, PyObject*) noexcept

cdef extern from "numpy/ufuncobject.h":
    pass

cdef extern from "pyblasdnn/_dropins/hooks/entries.h":
    """
    static PyObject *serve(PyObject *, PyObject **, size_t, PyObject *, int);
    #define DEFINE_ENTRY(slot) \\
        static PyObject *entry_##slot(PyObject *self, PyObject **args, size_t count, PyObject *names) \\
        { return serve(self, args, count, names, slot); }
    #define LIST_ENTRY(slot) entry_##slot,
    FOR_EACH_SLOT(DEFINE_ENTRY)
    static void *const entries[SLOTS] = {FOR_EACH_SLOT(LIST_ENTRY)};
    #define vectorcall_field(object) ((void **)&((PyUFuncObject *)(object))->vectorcall)
    #define vectorcall_of_type(object) ((void **)((char *)(object) + Py_TYPE(object)->tp_vectorcall_offset))
    #define input_count(object) (((PyUFuncObject *)(object))->nin)
    #define owned(object) (object)
    """
    enum:
        SLOTS
    void* entries[SLOTS]
    void** vectorcall_field(object)
    void** vectorcall_of_type(object)
    int input_count(PyObject*)
    object owned(PyObject*)  # takes the reference, or raises for NULL


# Kept for good, since a thread may be inside when the patch is undone.
cdef struct Slot:
    PyObject* interceptor
    SizeTest size_test
    bint notes_declined

cdef Slot slots[SLOTS]
cdef int slot_count = 0
cdef Vectorcall original = NULL  # all ufuncs share one


cdef object intercept(Slot* slot, PyObject* ufunc, PyObject** args, size_t flagged_count, PyObject* names):
    cdef Interceptor interceptor = <Interceptor>slot.interceptor
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count)
    outcome = interceptor.try_call(ufunc if slot.size_test >= CHEAP_UFUNC_SIZE else NULL, args, count, names)
    if not is_declined(outcome):
        return outcome
    cdef double started = start_time()
    result = owned(original(ufunc, args, flagged_count, names))
    if open_traces and slot.notes_declined:
        interceptor.note_declined((<object>ufunc).__name__, outcome, NULL, args, count, started)
    return result


# `intercept` as C sees it: a small call then passes through without touching a reference count.
ctypedef PyObject* (*Intercept)(Slot*, PyObject*, PyObject**, size_t, PyObject*) noexcept


cdef PyObject* on_call "serve"(
    PyObject* ufunc, PyObject** args, size_t flagged_count, PyObject* names, int index
) noexcept:
    cdef Slot* slot = &slots[index]
    cdef int inputs = input_count(ufunc)
    cdef bint is_tried = PyVectorcall_NARGS(flagged_count) >= inputs
    if is_tried and slot.size_test >= CHEAP_UFUNC_SIZE:
        is_tried = ufunc_nanoseconds(slot.size_test, args, inputs) > tuned.min_elementwise_nanoseconds
    elif is_tried:
        is_tried = is_large(slot.size_test, args[0], args + 1, inputs - 1)
    if is_tried:
        return (<Intercept>intercept)(slot, ufunc, args, flagged_count, names)
    return original(ufunc, args, flagged_count, names)


@cython.final
cdef class UfuncHook:
    """One attempt for any number of ufuncs. An elementwise one is given the ufunc first."""

    cdef int index
    cdef list ufuncs
    cdef bint is_on

    def __cinit__(self, Interceptor interceptor not None, bint notes_declined=True):
        global slot_count
        assert slot_count < SLOTS
        Py_INCREF(interceptor)
        slots[slot_count] = Slot(<PyObject*>interceptor, interceptor.size_test, notes_declined)
        self.index = slot_count
        self.ufuncs = []
        slot_count += 1

    def add(self, ufunc):
        """One that is called in a way of its own, as by another patch, is left alone."""
        global original
        if type(ufunc) is not np.ufunc or vectorcall_field(ufunc) != vectorcall_of_type(ufunc):
            raise LookupError(f"{ufunc!r} is not a ufunc of the known layout")
        if original == NULL:
            fresh = np.frompyfunc(id, 1, 1)
            original = <Vectorcall>vectorcall_field(fresh)[0]
        if vectorcall_field(ufunc)[0] == <void*>original:
            self.ufuncs.append(ufunc)
            if self.is_on:
                vectorcall_field(ufunc)[0] = entries[self.index]

    def install(self):
        self.is_on = True
        for ufunc in self.ufuncs:
            vectorcall_field(ufunc)[0] = entries[self.index]

    def remove(self):
        self.is_on = False
        for ufunc in self.ufuncs:
            vectorcall_field(ufunc)[0] = <void*>original
