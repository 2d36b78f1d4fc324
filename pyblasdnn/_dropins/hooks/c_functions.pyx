"""Catches a C function or method of NumPy's by the pointer in its PyMethodDef, which every name for it shares."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from types import BuiltinFunctionType, MethodDescriptorType, ModuleType

from pyblasdnn._dropins.interceptor cimport Interceptor, is_declined, keyword_count
from pyblasdnn._dropins.size_tests cimport (
    DOT_SIZE, EINSUM_SIZE, SizeTest, bytes_in, entries_of, is_fortran_order, is_large, length_of,
)
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.tracing cimport open_traces, start_time

from pyblasdnn._dropins.declined import Declined

cnp.import_array()

ctypedef PyObject* (*Fast)(PyObject*, PyObject**, Py_ssize_t) noexcept
ctypedef PyObject* (*FastWithKeywords)(PyObject*, PyObject**, Py_ssize_t, PyObject*) noexcept
ctypedef PyObject* (*WithTupleAndDict)(PyObject*, PyObject*, PyObject*) noexcept

cdef extern from "pyblasdnn/_dropins/hooks/entries.h":
    """
    static PyObject *serve_fast(PyObject *, PyObject **, Py_ssize_t, PyObject *, int);
    static PyObject *serve_tuple(PyObject *, PyObject *, PyObject *, int);
    #define DEFINE_ENTRIES(slot) \\
        static PyObject *fast_##slot(PyObject *self, PyObject **args, Py_ssize_t count) \\
        { return serve_fast(self, args, count, NULL, slot); } \\
        static PyObject *keywords_##slot(PyObject *self, PyObject **args, Py_ssize_t count, PyObject *names) \\
        { return serve_fast(self, args, count, names, slot); } \\
        static PyObject *tuple_##slot(PyObject *self, PyObject *args, PyObject *keywords) \\
        { return serve_tuple(self, args, keywords, slot); }
    #define LIST_ENTRIES(slot) {fast_##slot, keywords_##slot, tuple_##slot},
    FOR_EACH_SLOT(DEFINE_ENTRIES)
    static void *const entries[SLOTS][3] = {FOR_EACH_SLOT(LIST_ENTRIES)};
    #define function_definition(object) (((PyCFunctionObject *)(object))->m_ml)
    #define method_definition(object) (((PyMethodDescrObject *)(object))->d_method)
    #define set_entry(definition, entry) ((definition)->ml_meth = (PyCFunction)(entry))
    #define owned(object) (object)
    """
    enum:
        SLOTS, METH_FASTCALL, METH_KEYWORDS, METH_VARARGS
    ctypedef struct PyMethodDef:
        void* ml_meth
        int ml_flags
    void* entries[SLOTS][3]
    PyMethodDef* function_definition(object)
    PyMethodDef* method_definition(object)
    void set_entry(PyMethodDef*, void*)
    object owned(PyObject*)  # takes the reference, or raises for NULL
    PyObject* PyDict_GetItemString(PyObject*, const char*)


cdef enum:
    MOST_RECEIVERS = 4

# In the order of `entries`.
cdef enum Convention:
    FAST, FAST_WITH_KEYWORDS, TUPLE_AND_DICT

cdef struct Catch:
    PyObject* receiver  # the one object whose method is caught, such as np.add for `reduce`; or NULL
    PyObject* interceptor
    SizeTest size_test
    bint is_on

# Kept for good, since a thread may be inside when the patch is undone.
cdef struct Slot:
    PyMethodDef* definition
    void* original
    Convention convention
    bint is_array_method
    int count
    Catch catches[MOST_RECEIVERS]

cdef Slot slots[SLOTS]
cdef int slot_count = 0
cdef object too_small = Declined.TOO_SMALL
cdef object no_copy = Declined.NO_COPY


cdef inline Catch* catch_for(Slot* slot, PyObject* self) noexcept:
    cdef int index
    for index in range(slot.count):
        if slot.catches[index].is_on and (slot.catches[index].receiver == NULL or slot.catches[index].receiver == self):
            return &slot.catches[index]
    return NULL


cdef inline bint passes(
    Slot* slot, Catch* caught, PyObject* self, PyObject** args, Py_ssize_t count, Py_ssize_t total
) noexcept:
    if slot.is_array_method:
        return is_large(caught.size_test, self, args, total)
    return count > 0 and is_large(caught.size_test, args[0], args + 1, total - 1)


cdef inline bint is_traced_when_small(Catch* caught) noexcept:
    return open_traces and caught.size_test in (DOT_SIZE, EINSUM_SIZE)


cdef inline PyObject* call_fast(
    Slot* slot, PyObject* self, PyObject** args, Py_ssize_t count, PyObject* names
) noexcept:
    if slot.convention == FAST:
        return (<Fast>slot.original)(self, args, count)
    return (<FastWithKeywords>slot.original)(self, args, count, names)


cdef object intercept(
    Slot* slot, Catch* caught, bint is_tried, PyObject* self, PyObject** args, Py_ssize_t count, PyObject* names,
    PyObject* packed, PyObject* keywords,
):
    """If the original takes a tuple and a dict, they are `packed` and `keywords`."""
    cdef Interceptor interceptor = <Interceptor>caught.interceptor
    cdef PyObject* receiver = self if slot.is_array_method else NULL
    outcome = interceptor.try_call(receiver, args, count, names) if is_tried else too_small
    if not is_declined(outcome):
        return outcome
    cdef double started = start_time()
    if slot.convention == TUPLE_AND_DICT:
        result = owned((<WithTupleAndDict>slot.original)(self, packed, keywords))
    else:
        result = owned(call_fast(slot, self, args, count, names))
    if open_traces and outcome is not no_copy:
        interceptor.note_declined(interceptor.name, outcome, receiver, args, count, started)
    return result


cdef object intercept_packed(
    Slot* slot, Catch* caught, bint is_tried, PyObject* self, PyObject* packed, PyObject* keywords
):
    values, names = <tuple>packed, ()
    if keywords:
        values, names = (*values, *(<dict>keywords).values()), tuple(<dict>keywords)
    return intercept(
        slot, caught, is_tried, self, entries_of(<PyObject*>values), length_of(packed),
        <PyObject*>names if names else NULL, packed, keywords,
    )


# The two above, as C sees them: a small call then passes through without touching a reference count.
ctypedef PyObject* (*Intercept)(
    Slot*, Catch*, bint, PyObject*, PyObject**, Py_ssize_t, PyObject*, PyObject*, PyObject*
) noexcept
ctypedef PyObject* (*InterceptPacked)(Slot*, Catch*, bint, PyObject*, PyObject*, PyObject*) noexcept


cdef PyObject* on_fast_call "serve_fast"(
    PyObject* self, PyObject** args, Py_ssize_t count, PyObject* names, int index
) noexcept:
    cdef Slot* slot = &slots[index]
    cdef Catch* caught = catch_for(slot, self)
    cdef bint is_tried = caught != NULL and passes(slot, caught, self, args, count, count + keyword_count(names))
    if is_tried or (caught != NULL and is_traced_when_small(caught)):
        return (<Intercept>intercept)(slot, caught, is_tried, self, args, count, names, NULL, NULL)
    return call_fast(slot, self, args, count, names)


cdef PyObject* on_tuple_call "serve_tuple"(PyObject* self, PyObject* args, PyObject* keywords, int index) noexcept:
    cdef Slot* slot = &slots[index]
    cdef Catch* caught = catch_for(slot, self)
    cdef PyObject* order
    cdef bint is_tried = caught != NULL and passes(
        slot, caught, self, entries_of(args), length_of(args), length_of(args)
    )
    if caught and keywords and not is_tried and slot.is_array_method and bytes_in(self) > tuned.min_dropin_bytes:
        order = PyDict_GetItemString(keywords, "order")
        is_tried = order != NULL and is_fortran_order(order)
    if is_tried or (caught != NULL and is_traced_when_small(caught)):
        return (<InterceptPacked>intercept_packed)(slot, caught, is_tried, self, args, keywords)
    return (<WithTupleAndDict>slot.original)(self, args, keywords)


cdef int slot_for(function) except -1:
    global slot_count
    cdef PyMethodDef* definition
    cdef int index
    if type(function) is BuiltinFunctionType:
        definition = function_definition(function)
    elif type(function) is MethodDescriptorType:
        definition = method_definition(function)
    else:
        raise LookupError(f"{function!r} is not a C function")
    for index in range(slot_count):
        if slots[index].definition == definition:
            return index
    conventions = [METH_FASTCALL, METH_FASTCALL | METH_KEYWORDS, METH_VARARGS | METH_KEYWORDS]
    if definition.ml_flags not in conventions:
        raise LookupError(f"{function!r} has an unknown calling convention")
    assert slot_count < SLOTS
    slots[slot_count].definition = definition
    slots[slot_count].original = <void*>definition.ml_meth
    slots[slot_count].convention = <Convention><int>conventions.index(definition.ml_flags)
    slots[slot_count].is_array_method = type(function) is MethodDescriptorType
    slot_count += 1
    return slot_count - 1


@cython.final
cdef class FunctionHook:
    """`function` is a module's, an unbound method of ndarray, or a method bound to the one object to catch it on."""

    cdef int index
    cdef Catch* caught

    def __cinit__(self, function, Interceptor interceptor not None):
        self.index = slot_for(function)
        cdef Slot* slot = &slots[self.index]
        receiver = getattr(function, "__self__", None)
        assert slot.count < MOST_RECEIVERS
        Py_INCREF(interceptor)
        self.caught = &slot.catches[slot.count]
        self.caught.receiver = NULL if receiver is None or isinstance(receiver, ModuleType) else <PyObject*>receiver
        self.caught.interceptor = <PyObject*>interceptor
        self.caught.size_test = interceptor.size_test
        slot.count += 1

    def install(self):
        cdef Slot* slot = &slots[self.index]
        self.caught.is_on = True
        set_entry(slot.definition, entries[self.index][<int>slot.convention])

    def remove(self):
        cdef Slot* slot = &slots[self.index]
        self.caught.is_on = False
        if not any([slot.catches[index].is_on for index in range(slot.count)]):
            set_entry(slot.definition, slot.original)
