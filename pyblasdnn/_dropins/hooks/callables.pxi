# Catches a function, method or ufunc by its `vectorcall` field, or if it has none by its type's
# `tp_call`.
#
# The interpreter skips that field for a C function whose flags it knows, so we add a flag that
# means nothing by then. A method is bound afresh for each use, and the copy gets its field as it is
# made.
#
# Part of calls.pyx. It uses:
# - from calls.pyx: CALLEE, catch_for, FieldHook, INSTANCE, is_tiny, Leader, NOTHING, serve, Site,
#   site_of
# - from shortcuts.pxi: after_bound, after_call, after_method

cimport cython
from cpython.object cimport PyObject, PyTypeObject

from types import BuiltinFunctionType, FunctionType, MethodDescriptorType

from pyblasdnn._dropins.hooks cimport conventions
from pyblasdnn._dropins.hooks.conventions cimport (
    METH_COEXIST, Binder, Packed, PyCFunction_Check, PyMethodDef, Vectorcall, bound_object,
    call_packed, call_slot, call_unpacked, definition_of_function, definition_of_method,
    vectorcall_field,
)
from pyblasdnn._dropins.interceptor cimport PyVectorcall_NARGS

from pyblasdnn._dropins.hooks.versions import UnexpectedModuleError

cdef Binder original_binder = conventions.method_binder
cdef int methods_on = 0


cdef PyObject* call_function_packed(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    """Call a C function that takes a tuple and a dict."""
    return call_packed(call_slot(callee.ob_type)[0], callee, args, count, names)


cdef inline Vectorcall or_packed(void* original) noexcept:
    """The original entry of a callable. A C function that takes a tuple has an empty field."""
    if original:
        return <Vectorcall>original
    return call_function_packed


cdef PyObject* serve_call(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    cdef Site* site = site_of(callee)
    return serve(site, after_call(site, args, count), callee, NULL, 0, args, count, names)


cdef PyObject* serve_method(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    cdef Site* site = site_of(definition_of_method(callee))
    cdef PyObject* instance = args[0] if PyVectorcall_NARGS(count) else NULL
    return serve(site, after_method(site, args, count), callee, instance, 1, args, count, names)


cdef PyObject* serve_bound(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    cdef Site* site = site_of(definition_of_function(callee))
    return serve(
        site, after_bound(site), callee, bound_object(callee), 0, args, count, names
    )


# Through pointers, so that they are not inlined.
cdef Vectorcall slow_call = serve_call
cdef Vectorcall slow_method = serve_method
cdef Vectorcall slow_bound = serve_bound


cdef PyObject* on_call(PyObject* callee, PyObject** args, size_t count, PyObject* names) noexcept:
    """The entry of a function or a ufunc."""
    cdef Site* site = site_of(callee)
    cdef Vectorcall entry = slow_call
    if is_tiny(site, NULL, args, count, names):
        entry = after_call(site, args, count)
    return entry(callee, args, count, names)


cdef PyObject* on_method_call(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    """The entry of a method that is called with its instance first."""
    cdef Site* site = site_of(definition_of_method(callee))
    cdef Vectorcall entry = slow_method
    if is_tiny(site, NULL, args, count, names):
        entry = after_method(site, args, count)
    return entry(callee, args, count, names)


cdef PyObject* on_bound_call(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    """The entry of a method that was bound to its instance."""
    cdef Site* site = site_of(definition_of_function(callee))
    cdef Vectorcall entry = slow_bound
    if is_tiny(site, bound_object(callee), args, count, names):
        entry = after_bound(site)
    return entry(callee, args, count, names)


cdef void catch_bound(PyObject* bound) noexcept:
    """Give a bound method our entry, if a row catches it on that instance."""
    cdef Site* site = site_of(definition_of_function(bound))
    cdef void** field = vectorcall_field(bound)
    cdef bint is_wanted = site.shortcut or catch_for(site, bound_object(bound))
    if is_wanted and field[0] != <void*>on_bound_call:
        site.bound_original = field[0]
        field[0] = <void*>on_bound_call


cdef PyObject* bind(PyObject* method, PyObject* instance, PyObject* owner) noexcept:
    """Stands in for the binding of any C type's method."""
    cdef PyObject* bound = original_binder(method, instance, owner)
    if bound and vectorcall_field(method)[0] == <void*>on_method_call and PyCFunction_Check(bound):
        catch_bound(bound)
    return bound


cdef Site* site_of_type(PyTypeObject* owner) noexcept:
    """The site of a type's `tp_call`, which it may have inherited."""
    cdef Site* site = site_of(call_slot(owner))
    return site if site else site_of_type(owner.tp_base)


cdef PyObject* call_through_type(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    return call_packed(site_of_type(callee.ob_type).original, callee, args, count, names)


cdef PyObject* serve_through_type(
    PyObject* callee, PyObject** args, size_t count, PyObject* names
) noexcept:
    return serve(
        site_of_type(callee.ob_type), call_through_type, callee, callee, 0, args, count, names
    )


cdef PyObject* on_type_call(PyObject* callee, PyObject* args, PyObject* keywords) noexcept:
    """The entry of a callable that has no `vectorcall` field."""
    cdef Site* site = site_of_type(callee.ob_type)
    if catch_for(site, callee) == NULL:
        return (<Packed>site.original)(callee, args, keywords)
    return call_unpacked(<void*>serve_through_type, callee, args, keywords)


@cython.final
cdef class CallHook(FieldHook):
    """Catches a compiled callable, a C type's method, or such a method on one instance.

    For the last, `target` is the bound method, and `bound_earlier` lists copies of it. With
    `passes_callee` the attempt is given the target first, and with `passes_receiver` its instance.
    """

    cdef list bound_earlier
    cdef PyMethodDef* definition

    def __init__(
        self,
        target,
        handler,
        bint passes_callee=False,
        bound_earlier=(),
        bint passes_receiver=False,
    ):
        receiver = None
        if type(target) is FunctionType:
            raise UnexpectedModuleError(f"the interpreter runs {target!r} itself")
        if type(target) is BuiltinFunctionType:
            method = getattr(type(target.__self__), target.__name__, None)
            if type(method) is MethodDescriptorType:
                self.bound_earlier = [each for each in bound_earlier if target == each]
                target, receiver = method, target.__self__
        cdef PyObject* callee = <PyObject*>target
        cdef Leader leader = CALLEE if passes_callee else NOTHING
        self.field = vectorcall_field(callee)
        if type(target) is MethodDescriptorType:
            self.definition = definition_of_method(callee)
            self.entry = <void*>on_method_call
            self.add_catch(
                self.definition,
                target,
                receiver,
                handler,
                INSTANCE if receiver is None or passes_receiver else leader,
            )
        elif PyCFunction_Check(callee) or (self.field and self.field[0]):
            if PyCFunction_Check(callee):
                self.definition = definition_of_function(callee)
            else:
                self.definition = NULL
            self.entry = <void*>on_call
            self.add_catch(callee, target, None, handler, leader)
        elif callable(target):
            self.field = call_slot(callee.ob_type)
            self.entry = <void*>on_type_call
            self.add_catch(self.field, target, target, handler, leader)
        else:
            raise UnexpectedModuleError(f"{target!r} cannot be called")

    cdef void follow(self, int change) noexcept:
        """Flag the function, and bind methods ourselves, while any catch is on.

        A bound copy keeps our entry for good, which then only passes calls on.
        """
        global methods_on
        if self.definition and self.site.catches_on:
            self.definition.ml_flags |= METH_COEXIST
        elif self.definition:
            self.definition.ml_flags &= ~METH_COEXIST
        if self.entry == <void*>on_method_call:
            methods_on += change
            if methods_on:
                conventions.method_binder = <Binder>bind
            else:
                conventions.method_binder = original_binder
        for bound in self.bound_earlier or ():
            catch_bound(<PyObject*>bound)
