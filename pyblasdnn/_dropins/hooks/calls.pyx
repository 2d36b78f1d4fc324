"""Catches a call by swapping a field that CPython calls through.

The callee keeps its identity and its hash. A call passes three gates, each slower than the one
before: `is_tiny`, the row's size test, and the attempt. One that any gate turns away goes to the
callee's shortcut, if it has one, and then to the original.
"""

cimport numpy as cnp
from cpython.mem cimport PyMem_RawCalloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF

from pyblasdnn._dropins.hooks.conventions cimport Vectorcall
from pyblasdnn._dropins.hooks.shortcut cimport Shortcut
from pyblasdnn._dropins.interceptor cimport (
    BYPASSED, ORDINARY, Interceptor, PyVectorcall_NARGS, Sizing, is_declined, keyword_count,
    proofs_running, role,
)
from pyblasdnn._dropins.quick_looks cimport is_list_or_tuple, items_in
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.tracing cimport (
    full_traces, open_traces, show_operands, start_time, weight_since,
)

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks import tuned
from pyblasdnn._dropins.interceptor import ANY_SIZE

cnp.import_array()

cdef Tuned min_dropin_any_items = tuned.min_dropin_any_items


cdef enum:
    BUCKETS = 4096

# What an attempt is given before the call's own arguments.
cdef enum Leader:
    NOTHING, INSTANCE, CALLEE

# One row's hold on a site.
cdef struct Catch:
    # The one instance whose method is caught, such as np.add for `reduce`; or NULL.
    PyObject* receiver
    PyObject* interceptor
    PyObject* target
    Leader leader
    bint is_on, notes_small
    Catch* next

# One callable or slot. Sites and catches are kept for good, since a thread may be inside when the
# patch is undone.
cdef struct Site:
    # A method's definition, which its bound copies share, a slot's address, or the callable.
    void* key
    void* original
    void* bound_original
    int catches_on
    bint wants_tiny_calls
    Catch* catches
    PyObject* shortcut  # while one is on
    Site* next

cdef Site* sites[BUCKETS]
cdef object too_small = Declined.TOO_SMALL
cdef object no_copy = Declined.NO_COPY
cdef object verifier = None


cdef inline size_t bucket_of(void* key) noexcept:
    return (<size_t>key >> 4 ^ <size_t>key >> 16) % <size_t>BUCKETS


cdef inline Site* site_of(void* key) noexcept:
    """The site with this key, or NULL."""
    cdef Site* site = sites[bucket_of(key)]
    while site and site.key != key:
        site = site.next
    return site


cdef inline Catch* catch_from(Catch* caught, PyObject* instance) noexcept:
    """The first catch from this one on that is switched on for the instance, or NULL."""
    while (
        caught and not (caught.is_on and (caught.receiver == NULL or caught.receiver == instance))
    ):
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
    """Offer a call to the catch's interceptor. Returns its result, or a `Declined`."""
    if role() == BYPASSED:
        return no_copy
    if verifier is not None and role() == ORDINARY:
        return verified(caught, call)
    return (<Interceptor>caught.interceptor).try_call(
        call.leader, call.args, call.count, call.names
    )


cdef object name_of(const Catch* caught, const Arguments* call):
    """The call's name in a trace."""
    if caught.leader == CALLEE:
        return (<object>call.callee).__name__
    return (<Interceptor>caught.interceptor).name


cdef int note(
    const Catch* caught, const Arguments* call, PyObject* result, PyObject* reason, double started
) except -1:
    """Show the report a call's operands. If there is a reason why the original did it, record that.
    """
    if role() == BYPASSED:
        return 0
    cdef Interceptor interceptor = <Interceptor>caught.interceptor
    if reason and interceptor.notes_declined and <object>reason is not no_copy:
        name = name_of(caught, call)
        interceptor.note_declined(name, <object>reason, call.leader, call.args, call.count, started)
    cdef int weight = weight_since(started)
    if weight:
        operands = [<object>call.args[i] for i in range(call.count)]
        if call.leader:
            operands.insert(0, <object>call.leader)
        show_operands(name_of(caught, call), operands, <object>result, weight)
    return 0


# `attempt` and `note` as C sees them. The original's exception then has no frame of ours in its
# traceback.
ctypedef PyObject* (*Attempt)(const Catch*, const Arguments*) noexcept
ctypedef int (*Note)(const Catch*, const Arguments*, PyObject*, PyObject*, double) noexcept


cdef PyObject* intercept(const Catch* caught, const Arguments* call, bint is_tried) noexcept:
    """Run the attempt if the call `is_tried`, and the original unless that took it."""
    cdef double started = start_time()
    cdef PyObject* result = (<Attempt>attempt)(caught, call) if is_tried else <PyObject*>too_small
    cdef PyObject* reason = NULL
    if result and is_declined(<object>result):
        reason = result
        if is_tried:
            Py_XDECREF(reason)  # the enum keeps it alive
        started = start_time()
        result = call.original(call.callee, call.given, call.flagged_count, call.names)
    if result and open_traces and (<Note>note)(caught, call, result, reason, started):
        Py_XDECREF(result)
        return NULL
    return result


cdef inline bint is_tiny(
    const Site* site, PyObject* instance, PyObject** args, size_t count, PyObject* names
) noexcept:
    """Whether a call is too small for any size test, by the product of its arrays' sizes.

    Most calls are. Their entries pass them on with no frame of their own.
    """
    cdef size_t least = min_dropin_any_items.value
    cdef size_t product = 1
    cdef Py_ssize_t i
    if instance:
        product = items_in(instance) or 1
    for i in range(PyVectorcall_NARGS(count) + keyword_count(names)):
        if product >= least or is_list_or_tuple(args[i]):
            return False
        product *= min(<size_t>items_in(args[i]), least) or 1
    return product < least and not (site.wants_tiny_calls or full_traces or proofs_running)


cdef inline PyObject* leader_of(const Catch* caught, PyObject* callee, PyObject* instance) noexcept:
    """What the attempt is given before the call's own arguments, or NULL."""
    if caught.leader == INSTANCE:
        return instance
    if caught.leader == CALLEE:
        return callee
    return NULL


cdef inline PyObject* serve(
    Site* site,
    Vectorcall original,
    PyObject* callee,
    PyObject* instance,
    Py_ssize_t skipped,
    PyObject** given,
    size_t flagged_count,
    PyObject* names,
) noexcept:
    """Give a call to the first of the site's rows whose size test passes, or else to the original.

    `skipped` is 1 if the instance is among the arguments. A small call touches no reference count.
    """
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count) - skipped
    cdef Py_ssize_t total = count + keyword_count(names)
    cdef PyObject** args = given + skipped
    cdef Catch* caught = catch_for(site, instance)
    cdef Catch* noting = NULL  # a row that wants the call in a trace, though it is small
    cdef PyObject* leader
    cdef const Sizing* test
    cdef int is_large
    if count < 0:
        return original(callee, given, flagged_count, names)
    while caught:
        leader = leader_of(caught, callee, instance)
        test = (<Interceptor>caught.interceptor).sizing
        is_large = 0
        if test.is_large_call:
            is_large = <int>test.is_large_call(test, args, count, names)
        elif leader:
            is_large = <int>test.is_large(test, leader, args, total)
        elif count:
            is_large = <int>test.is_large(test, args[0], args + 1, total - 1)
        if is_large < 0:
            return NULL
        if is_large:
            break
        if caught.notes_small and full_traces:
            noting = caught
        caught = catch_from(caught.next, instance)
    cdef Catch* chosen = caught or noting
    if chosen == NULL:
        return original(callee, given, flagged_count, names)
    leader = leader_of(chosen, callee, instance)
    cdef Arguments call = Arguments(
        leader, args, count, names, original, callee, given, flagged_count
    )
    return intercept(chosen, &call, caught != NULL)


cdef void* zeroed(size_t size) except NULL:
    cdef void* memory = PyMem_RawCalloc(1, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef class FieldHook:
    """A row's hook on one site. While any catch of the site is on, its field holds our entry."""

    cdef void** field
    cdef void* entry
    cdef Site* site
    cdef Catch* caught
    cdef PyObject* shortcut  # or NULL

    cdef int add_catch(self, void* key, target, receiver, handler, Leader leader) except -1:
        """Add this hook to the site with that key, which is made if it is new.

        The handler is an Interceptor or a Shortcut. Only the former joins the site's catches.
        """
        self.site = site_of(key)
        if self.site == NULL:
            self.site = <Site*>zeroed(sizeof(Site))
            self.site.key = key
            self.site.next = sites[bucket_of(key)]
            sites[bucket_of(key)] = self.site
        for kept in (target, receiver, handler):
            Py_INCREF(kept)
        self.caught = <Catch*>zeroed(sizeof(Catch))
        if type(handler) is Shortcut:
            self.shortcut = <PyObject*>handler
            return 0

        cdef Interceptor interceptor = handler
        if receiver is None:
            self.caught.receiver = NULL
        else:
            self.caught.receiver = <PyObject*>receiver
        self.caught.interceptor = <PyObject*>interceptor
        self.caught.target = <PyObject*>target
        self.caught.leader = leader
        self.caught.notes_small = interceptor.notes_small
        self.caught.next = self.site.catches
        self.site.catches = self.caught
        self.site.wants_tiny_calls |= interceptor.size_test is ANY_SIZE
        self.site.wants_tiny_calls |= interceptor.sizing.is_large_call != NULL
        return 0

    cdef void follow(self, int _change) noexcept:
        """Do what else is needed after a catch has gone on (1) or off (-1)."""

    def install(self):
        if self.caught.is_on:
            return
        if self.field[0] != self.entry:
            self.site.original = self.field[0]
        self.caught.is_on = True
        self.site.catches_on += 1
        if self.shortcut:
            self.site.shortcut = self.shortcut
        self.field[0] = self.entry
        self.follow(1)

    def remove(self):
        if not self.caught.is_on:
            return
        self.caught.is_on = False
        self.site.catches_on -= 1
        if self.shortcut:
            self.site.shortcut = NULL
        if self.site.catches_on == 0:
            self.field[0] = self.site.original
        self.follow(-1)


include "callables.pxi"
include "shortcuts.pxi"
include "slots.pxi"
include "verified.pxi"
