# Offers a call to a site's shortcut, on its way to the original.
#
# Part of calls.pyx. It uses:
# - from callables.pxi: or_packed
# - from calls.pyx: Site, site_of, verifier

cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF

from pyblasdnn._dropins.hooks.conventions cimport (
    Vectorcall, bound_object, definition_of_function, definition_of_method,
)
from pyblasdnn._dropins.hooks.shortcut cimport Shortcut, SmallCall
from pyblasdnn._dropins.interceptor cimport (
    BYPASSED, ORDINARY, PyVectorcall_NARGS, may_take_shortcuts, role, swap_role,
)
from pyblasdnn._dropins.quick_looks cimport has_length, is_array, items_in, type_number
from pyblasdnn._runtime.tracing cimport enter_our_code, full_traces, leave_our_code


cdef enum:
    # Checking a small call takes hundreds of times as long as making it. So after each function's
    # first calls, only a few are checked, and the others go to the original.
    ALWAYS_VERIFIED = 100
    VERIFIED_EVERY = 997

cdef bint counts_shortcuts = False
cdef Py_ssize_t shortcuts_taken = 0


def count_shortcuts():
    """Return how many calls shortcuts have done since the first call of this, for tests."""
    global counts_shortcuts
    counts_shortcuts = True
    return shortcuts_taken


cdef object verified_shortcut(
    Shortcut shortcut, const SmallCall* call, PyObject* callee, bint is_bound
):
    """Run a shortcut under the verifier's check, or pass the call on."""
    shortcut.calls_verified += 1
    if shortcut.calls_verified > ALWAYS_VERIFIED and shortcut.calls_verified % VERIFIED_EVERY:
        return NotImplemented
    names = <tuple>call.keywords if call.keywords else ()
    values = [<object>call.rest[i] for i in range(call.count + len(names))]
    keywords = dict(zip(names, values[call.count:]))
    arguments = [<object>call.first, *values[:call.count]]
    original = <object>callee
    if is_bound:
        original = getattr(type(arguments[0]), original.__name__)
    swap_role(BYPASSED)
    try:
        check = verifier("small", original, arguments, keywords)
        if check is None:
            return NotImplemented
        with check.listening():
            outcome = shortcut.run(<PyObject*>shortcut.detail, call)
        if outcome is not NotImplemented:
            check.judge(outcome)
        return outcome
    finally:
        swap_role(ORDINARY)


# As C sees them, so that an exception has no frame of ours in its traceback.
ctypedef PyObject* (*RawRun)(PyObject*, const SmallCall*) noexcept
ctypedef PyObject* (*RawVerified)(PyObject*, const SmallCall*, PyObject*, bint) noexcept


cdef inline bint looks_usual(PyObject** args, size_t flagged_count) noexcept:
    """Whether a shortcut could take a call, by a glance at its first argument.

    That is an array of built-in numbers, or else a scalar or a ufunc with more to follow.
    """
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count)
    if count and is_array(args[0]):
        return type_number(args[0]) <= cnp.NPY_CDOUBLE and items_in(args[0]) > 0
    # A scalar, like a ufunc, has no length. Lists and the subclasses of ndarray do.
    return count > 1 and not has_length(args[0])


cdef inline PyObject* take_shortcut(
    const Site* site,
    Vectorcall original,
    PyObject* callee,
    PyObject* instance,
    PyObject** args,
    size_t flagged_count,
    PyObject* names,
) noexcept:
    """Give a call to the site's shortcut, and to the original if that passes it on.

    `instance` is that of a bound method, or else NULL. While a trace is open, shortcuts stand
    aside, so that it shows each call as the other rows see it.
    """
    global shortcuts_taken
    cdef PyObject* shortcut = site.shortcut
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count)
    if shortcut == NULL or full_traces or not (count or instance) or not may_take_shortcuts():
        return original(callee, args, flagged_count, names)
    cdef SmallCall call
    if instance:
        call = SmallCall(instance, args, count, names)
    else:
        call = SmallCall(args[0], args + 1, count - 1, names)

    cdef PyObject* result
    if verifier is not None and role() == ORDINARY:
        result = (<RawVerified>verified_shortcut)(shortcut, &call, callee, instance != NULL)
    else:
        mark = enter_our_code()
        result = (<RawRun>(<Shortcut>shortcut).run)(<PyObject*>(<Shortcut>shortcut).detail, &call)
        leave_our_code(mark)
    if result != <PyObject*>NotImplemented:
        if counts_shortcuts:
            shortcuts_taken += 1
        return result
    Py_XDECREF(result)
    return original(callee, args, flagged_count, names)


cdef PyObject* shortcut_call(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    """Stands in for the original of a function or a ufunc."""
    cdef Site* site = site_of(callee)
    return take_shortcut(site, or_packed(site.original), callee, NULL, args, count, names)


cdef PyObject* shortcut_method(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    """Stands in for the original of a method that is called with its instance first."""
    cdef Site* site = site_of(definition_of_method(callee))
    return take_shortcut(site, <Vectorcall>site.original, callee, NULL, args, count, names)


cdef PyObject* shortcut_bound(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    """Stands in for the original of a method that was bound to its instance."""
    cdef Site* site = site_of(definition_of_function(callee))
    cdef Vectorcall original = or_packed(site.bound_original)
    return take_shortcut(site, original, callee, bound_object(callee), args, count, names)


cdef inline Vectorcall after_call(const Site* site, PyObject** args, size_t count) noexcept:
    """Where a function's call goes if no attempt takes it."""
    if site.shortcut and looks_usual(args, count):
        return shortcut_call
    return or_packed(site.original)


cdef inline Vectorcall after_method(const Site* site, PyObject** args, size_t count) noexcept:
    if site.shortcut and looks_usual(args, count):
        return shortcut_method
    return <Vectorcall>site.original


cdef inline Vectorcall after_bound(const Site* site) noexcept:
    if site.shortcut:
        return shortcut_bound
    return or_packed(site.bound_original)
