"""Catches a function, method or ufunc by its `vectorcall` field. It stays the same object, with the same hash.

The interpreter skips that field for a C function whose flags it knows, so we add a flag that means nothing by then.
A method is bound afresh for each use, and the copy gets its field as it is made.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_RawCalloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF

import _imp
import sys
from types import BuiltinFunctionType, MethodDescriptorType, ModuleType

from pyblasdnn._dropins.hooks cimport vectorcalls
from pyblasdnn._dropins.hooks.vectorcalls cimport (
    METH_COEXIST, Binder, PyCFunction_Check, PyMethodDef, Vectorcall, bound_object, call_packed, definition_of_function,
    definition_of_method, vectorcall_field,
)
from pyblasdnn._dropins.interceptor cimport Interceptor, PyVectorcall_NARGS, is_declined, keyword_count
from pyblasdnn._dropins.size_tests cimport SizeTest, is_large
from pyblasdnn._runtime.tracing cimport open_traces, start_time

from pyblasdnn._dropins.declined import Declined

cnp.import_array()


cdef enum:
    BUCKETS = 1021

# What an attempt is given before the call's own arguments.
cdef enum Leader:
    NOTHING, INSTANCE, CALLEE

cdef struct Catch:
    PyObject* receiver  # the one instance whose method is caught, such as np.add for `reduce`; or NULL
    PyObject* interceptor
    SizeTest size_test
    Leader leader
    bint is_on, notes_small
    Catch* next

# One callable. Sites and catches are kept for good, since a thread may be inside when the patch is undone.
cdef struct Site:
    void* key  # a method's definition, which its bound copies share, or else the callable
    Vectorcall original, bound_original
    int catches_on
    Catch* catches
    Site* next

cdef Site* sites[BUCKETS]
cdef Binder original_binder = vectorcalls.method_binder
cdef int methods_on = 0
cdef object too_small = Declined.TOO_SMALL
cdef object no_copy = Declined.NO_COPY


cdef inline Site* site_of(void* key) noexcept:
    cdef Site* site = sites[<size_t>key % BUCKETS]
    while site and site.key != key:
        site = site.next
    return site


cdef inline Catch* catch_for(Site* site, PyObject* instance) noexcept:
    cdef Catch* caught = site.catches
    while caught and not (caught.is_on and (caught.receiver == NULL or caught.receiver == instance)):
        caught = caught.next
    return caught


# A call as its attempt sees it, and as the original does.
cdef struct Arguments:
    PyObject* leader
    PyObject** args
    Py_ssize_t count
    PyObject* names
    Vectorcall original
    PyObject* callee
    PyObject** given
    size_t flagged_count


cdef object attempt(const Catch* caught, const Arguments* call):
    return (<Interceptor>caught.interceptor).try_call(call.leader, call.args, call.count, call.names)


cdef int note(const Catch* caught, const Arguments* call, PyObject* reason, double started) except -1:
    cdef Interceptor interceptor = <Interceptor>caught.interceptor
    name = (<object>call.callee).__name__ if caught.leader == CALLEE else interceptor.name
    if interceptor.notes_declined and <object>reason is not no_copy:
        interceptor.note_declined(name, <object>reason, call.leader, call.args, call.count, started)
    return 0


# The two above as C sees them. The original's exception then has no frame of ours in its traceback.
ctypedef PyObject* (*Attempt)(const Catch*, const Arguments*) noexcept
ctypedef int (*Note)(const Catch*, const Arguments*, PyObject*, double) noexcept


cdef PyObject* intercept(const Catch* caught, const Arguments* call, bint is_tried) noexcept:
    cdef PyObject* outcome = (<Attempt>attempt)(caught, call) if is_tried else <PyObject*>too_small
    if outcome == NULL or not is_declined(<object>outcome):
        return outcome
    if is_tried:
        Py_XDECREF(outcome)  # the enum keeps it alive
    cdef double started = start_time()
    cdef PyObject* result = call.original(call.callee, call.given, call.flagged_count, call.names)
    if result and open_traces and (<Note>note)(caught, call, outcome, started):
        Py_XDECREF(result)
        return NULL
    return result


cdef inline PyObject* serve(
    Site* site, Vectorcall original, PyObject* callee, PyObject* instance, Py_ssize_t skipped, PyObject** given,
    size_t flagged_count, PyObject* names,
) noexcept:
    """`skipped` is 1 if the instance is among the arguments. A small call touches no reference count."""
    cdef Catch* caught = catch_for(site, instance)
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count) - skipped
    if caught == NULL or count < 0:
        return original(callee, given, flagged_count, names)
    cdef PyObject** args = given + skipped
    cdef PyObject* leader = instance if caught.leader == INSTANCE else callee if caught.leader == CALLEE else NULL
    cdef Py_ssize_t total = count + keyword_count(names)
    cdef bint is_tried = (
        is_large(caught.size_test, leader, args, total) if leader
        else count > 0 and is_large(caught.size_test, args[0], args + 1, total - 1)
    )
    if not (is_tried or (caught.notes_small and open_traces)):
        return original(callee, given, flagged_count, names)
    cdef Arguments call = Arguments(leader, args, count, names, original, callee, given, flagged_count)
    return intercept(caught, &call, is_tried)


cdef PyObject* on_call(PyObject* callee, PyObject** args, size_t count, PyObject* names) noexcept:
    cdef Site* site = site_of(callee)
    return serve(site, site.original, callee, NULL, 0, args, count, names)


cdef PyObject* on_method_call(PyObject* callee, PyObject** args, size_t count, PyObject* names) noexcept:
    cdef Site* site = site_of(definition_of_method(callee))
    return serve(site, site.original, callee, args[0] if PyVectorcall_NARGS(count) else NULL, 1, args, count, names)


cdef PyObject* on_bound_call(PyObject* callee, PyObject** args, size_t count, PyObject* names) noexcept:
    cdef Site* site = site_of(definition_of_function(callee))
    return serve(site, site.bound_original, callee, bound_object(callee), 0, args, count, names)


cdef void catch_bound(PyObject* bound) noexcept:
    cdef Site* site = site_of(definition_of_function(bound))
    cdef void** field = vectorcall_field(bound)
    if field[0] != <void*>on_bound_call and catch_for(site, bound_object(bound)):
        site.bound_original = <Vectorcall>field[0] if field[0] else <Vectorcall>call_packed
        field[0] = <void*>on_bound_call


cdef PyObject* bind(PyObject* method, PyObject* instance, PyObject* owner) noexcept:
    cdef PyObject* bound = original_binder(method, instance, owner)
    if bound and vectorcall_field(method)[0] == <void*>on_method_call and PyCFunction_Check(bound):
        catch_bound(bound)
    return bound


cdef void* zeroed(size_t size) except NULL:
    cdef void* memory = PyMem_RawCalloc(1, size)
    if memory == NULL:
        raise MemoryError
    return memory


@cython.final
cdef class CallHook:
    """`target` is a function, a ufunc, a C type's method, or such a method bound to the one instance to catch it on.

    With `passes_callee`, the attempt is given the target first. `bound_earlier` lists copies of a bound target.
    """

    cdef object callable
    cdef list bound_earlier
    cdef PyMethodDef* definition
    cdef bint is_method
    cdef Site* site
    cdef Catch* caught

    def __cinit__(self, target, Interceptor interceptor not None, bint passes_callee=False, bound_earlier=()):
        receiver = target.__self__ if type(target) is BuiltinFunctionType else None
        if isinstance(receiver, ModuleType):
            receiver = None
        self.callable = target if receiver is None else getattr(type(receiver), target.__name__)
        self.bound_earlier = [each for each in bound_earlier if receiver is not None and target == each]
        cdef PyObject* callable = <PyObject*>self.callable
        cdef void** field = vectorcall_field(callable)
        if field == NULL:
            raise LookupError(f"{target!r} is not called through a field of its own")
        self.is_method = type(self.callable) is MethodDescriptorType
        if self.is_method or PyCFunction_Check(callable):
            self.definition = definition_of_method(callable) if self.is_method else definition_of_function(callable)
        cdef void* key = <void*>self.definition if self.is_method else <void*>callable
        self.site = site_of(key)
        if self.site == NULL:
            self.site = <Site*>zeroed(sizeof(Site))
            self.site.key = key
            self.site.next = sites[<size_t>key % BUCKETS]
            sites[<size_t>key % BUCKETS] = self.site
        for kept in (self.callable, receiver, interceptor):
            Py_INCREF(kept)
        cdef PyObject* instance = NULL if receiver is None else <PyObject*>receiver
        self.caught = <Catch*>zeroed(sizeof(Catch))
        self.caught[0] = Catch(
            instance, <PyObject*>interceptor, interceptor.size_test,
            CALLEE if passes_callee else INSTANCE if self.is_method and receiver is None else NOTHING,
            False, interceptor.notes_small, self.site.catches,
        )
        self.site.catches = self.caught

    cdef void* entry(self) noexcept:
        return <void*>on_method_call if self.is_method else <void*>on_call

    def install(self):
        global methods_on
        cdef void** field = vectorcall_field(<PyObject*>self.callable)
        if self.caught.is_on:
            return
        if field[0] != self.entry():
            self.site.original = <Vectorcall>field[0] if field[0] else <Vectorcall>call_packed
        self.caught.is_on = True
        self.site.catches_on += 1
        field[0] = self.entry()
        if self.definition:
            self.definition.ml_flags |= METH_COEXIST
        if self.is_method:
            methods_on += 1
            vectorcalls.method_binder = bind
        for bound in self.bound_earlier:
            catch_bound(<PyObject*>bound)

    def remove(self):
        """A bound copy keeps our entry, which then only passes calls on."""
        global methods_on
        cdef void** field = vectorcall_field(<PyObject*>self.callable)
        if not self.caught.is_on:
            return
        self.caught.is_on = False
        self.site.catches_on -= 1
        methods_on -= self.is_method
        if methods_on == 0:
            vectorcalls.method_binder = original_binder
        if self.site.catches_on == 0:
            field[0] = NULL if self.site.original == <Vectorcall>call_packed else <void*>self.site.original
            if self.definition:
                self.definition.ml_flags &= ~METH_COEXIST


# A compiled module is run by `_imp.exec_dynamic`, so we hear of its arrival there, and need no finder.
cdef object run_module = _imp.exec_dynamic
cdef Vectorcall original_run_module = <Vectorcall>vectorcall_field(<PyObject*>run_module)[0]
cdef list watches = []
cdef object modules = sys.modules


cdef int announce(module) except -1:
    for watch in watches[:]:
        if (<ModuleWatch>watch).name == getattr(module, "__name__", None):
            (<ModuleWatch>watch).on_arrival(module)
    return 0


cdef PyObject* on_run_module(PyObject* callee, PyObject** args, size_t count, PyObject* names) noexcept:
    cdef PyObject* result = original_run_module(callee, args, count, names)
    if result and (<int (*)(PyObject*) noexcept>announce)(args[0]):
        Py_XDECREF(result)
        return NULL
    return result


@cython.final
cdef class ModuleWatch:
    """Calls back with a compiled module that is here, or once it arrives, before its importer sees it."""

    cdef object name, on_arrival

    def __cinit__(self, name, on_arrival):
        self.name = name
        self.on_arrival = on_arrival

    def install(self):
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
