"""Catches a call by swapping a field that CPython calls through. The callee keeps its identity and hash."""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_RawCalloc
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF, Py_XDECREF

import _imp
import sys
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType

from pyblasdnn._dropins.hooks cimport conventions
from pyblasdnn._dropins.hooks.conventions cimport (
    METH_COEXIST, Binder, Getter, Packed, PyCFunction_Check, PyMethodDef, Setter, Vectorcall, bound_object, call_packed,
    call_slot, call_unpacked, definition_of_function, definition_of_method, new_reference, subscript_slot,
    vectorcall_field,
)
from pyblasdnn._dropins.interceptor cimport (
    BYPASSED, CHECKED, ORDINARY, Interceptor, PyVectorcall_NARGS, Sizing, is_declined, is_list_or_tuple, items_in,
    keyword_count, proofs_running, role, swap_role,
)
from pyblasdnn._runtime.tracing cimport full_traces, open_traces, start_time

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import UnexpectedModuleError
from pyblasdnn._dropins.interceptor import ANY_SIZE

cnp.import_array()

include "_dropins.hooks.tuned.pxi"


cdef enum:
    BUCKETS = 4096

# What an attempt is given before the call's own arguments.
cdef enum Leader:
    NOTHING, INSTANCE, CALLEE

cdef struct Catch:
    PyObject* receiver  # the one instance whose method is caught, such as np.add for `reduce`; or NULL
    PyObject* interceptor
    PyObject* target
    Leader leader
    bint is_on, notes_small
    Catch* next

# One callable or slot. Sites and catches are kept for good, since a thread may be inside when the patch is undone.
cdef struct Site:
    void* key  # a method's definition, which its bound copies share, a slot's address, or the callable
    void* original
    void* bound_original
    int catches_on
    bint wants_tiny_calls
    Catch* catches
    Site* next

cdef Site* sites[BUCKETS]
cdef object too_small = Declined.TOO_SMALL
cdef object no_copy = Declined.NO_COPY
cdef object verifier = None


cdef inline size_t bucket_of(void* key) noexcept:
    return (<size_t>key >> 4 ^ <size_t>key >> 16) % <size_t>BUCKETS


cdef inline Site* site_of(void* key) noexcept:
    cdef Site* site = sites[bucket_of(key)]
    while site and site.key != key:
        site = site.next
    return site


cdef inline Catch* catch_from(Catch* caught, PyObject* instance) noexcept:
    while caught and not (caught.is_on and (caught.receiver == NULL or caught.receiver == instance)):
        caught = caught.next
    return caught


cdef inline Catch* catch_for(Site* site, PyObject* instance) noexcept:
    return catch_from(site.catches, instance)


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
    if role() == BYPASSED:
        return no_copy
    if verifier is not None and role() == ORDINARY:
        return verified(caught, call)
    return (<Interceptor>caught.interceptor).try_call(call.leader, call.args, call.count, call.names)


cdef int note(const Catch* caught, const Arguments* call, PyObject* reason, double started) except -1:
    cdef Interceptor interceptor = <Interceptor>caught.interceptor
    name = (<object>call.callee).__name__ if caught.leader == CALLEE else interceptor.name
    if interceptor.notes_declined and <object>reason is not no_copy and role() != BYPASSED:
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


cdef inline bint is_tiny(const Site* site, PyObject* instance, PyObject** args, size_t count, PyObject* names) noexcept:
    """Most calls are. Their entries pass them on with no frame of their own."""
    cdef size_t product = (items_in(instance) or 1) if instance else 1, least = tuned.min_dropin_any_items
    cdef Py_ssize_t i
    for i in range(PyVectorcall_NARGS(count) + keyword_count(names)):
        if product >= least or is_list_or_tuple(args[i]):
            return False
        product *= min(<size_t>items_in(args[i]), least) or 1
    return product < least and not (site.wants_tiny_calls or full_traces or proofs_running)


cdef inline PyObject* leader_of(const Catch* caught, PyObject* callee, PyObject* instance) noexcept:
    return instance if caught.leader == INSTANCE else callee if caught.leader == CALLEE else NULL


cdef inline PyObject* serve(
    Site* site, Vectorcall original, PyObject* callee, PyObject* instance, Py_ssize_t skipped, PyObject** given,
    size_t flagged_count, PyObject* names,
) noexcept:
    """`skipped` is 1 if the instance is among the arguments. A small call touches no reference count.

    Of several rows on one callee, the first whose size test passes gets the call.
    """
    cdef Catch* caught = catch_for(site, instance)
    cdef Catch* noting = NULL
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count) - skipped, total = count + keyword_count(names)
    cdef PyObject** args = given + skipped
    cdef PyObject* leader
    cdef const Sizing* test
    cdef bint is_large
    while caught and count >= 0:
        leader = leader_of(caught, callee, instance)
        test = (<Interceptor>caught.interceptor).sizing
        is_large = (
            test.is_large(test, leader, args, total) if leader
            else test.is_large(test, args[0], args + 1, total - 1) if count else False
        )
        if <int>is_large < 0:
            return NULL
        if is_large:
            break
        noting = caught if caught.notes_small and full_traces else noting
        caught = catch_from(caught.next, instance)
    if count < 0 or not (caught or noting):
        return original(callee, given, flagged_count, names)
    cdef Arguments call = Arguments(
        leader_of(caught or noting, callee, instance), args, count, names, original, callee, given, flagged_count
    )
    return intercept(caught or noting, &call, caught != NULL)


cdef void* zeroed(size_t size) except NULL:
    cdef void* memory = PyMem_RawCalloc(1, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef class FieldHook:
    """While any catch of a site is on, its field holds our entry."""

    cdef void** field
    cdef void* entry
    cdef Site* site
    cdef Catch* caught

    cdef int add_catch(self, void* key, target, receiver, Interceptor interceptor, Leader leader) except -1:
        self.site = site_of(key)
        if self.site == NULL:
            self.site = <Site*>zeroed(sizeof(Site))
            self.site.key = key
            self.site.next = sites[bucket_of(key)]
            sites[bucket_of(key)] = self.site
        for kept in (target, receiver, interceptor):
            Py_INCREF(kept)
        cdef PyObject* instance = NULL if receiver is None else <PyObject*>receiver
        self.caught = <Catch*>zeroed(sizeof(Catch))
        self.caught[0] = Catch(
            instance, <PyObject*>interceptor, <PyObject*>target, leader, False, interceptor.notes_small,
            self.site.catches,
        )
        self.site.catches = self.caught
        self.site.wants_tiny_calls |= interceptor.size_test is ANY_SIZE
        return 0

    cdef void follow(self, int _change) noexcept:
        """After a catch has gone on (1) or off (-1)."""

    def install(self):
        if self.caught.is_on:
            return
        if self.field[0] != self.entry:
            self.site.original = self.field[0]
        self.caught.is_on = True
        self.site.catches_on += 1
        self.field[0] = self.entry
        self.follow(1)

    def remove(self):
        if not self.caught.is_on:
            return
        self.caught.is_on = False
        self.site.catches_on -= 1
        if self.site.catches_on == 0:
            self.field[0] = self.site.original
        self.follow(-1)


include "callables.pxi"
include "slots.pxi"
include "arrivals.pxi"
include "verified.pxi"
