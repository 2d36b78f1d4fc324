# Catches a type's subscripts by their slots.
#
# Part of calls.pyx. It uses:
# - from calls.pyx: Catch, FieldHook, INSTANCE, serve, Site, site_of

cimport cython
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_XDECREF

from pyblasdnn._dropins.hooks.conventions cimport Getter, Setter, new_reference, subscript_slot
from pyblasdnn._dropins.interceptor cimport Interceptor, Sizing

from pyblasdnn._dropins.hooks.versions import UnexpectedModuleError

# For reading, and for assigning.
cdef PyTypeObject* usual_types[2]
cdef Site* usual_sites[2]
cdef Catch* usual_catches[2]


cdef inline Site* site_in_bases(PyTypeObject* owner, bint assigns) noexcept:
    """The site of a type's slot. A type that is made in C meanwhile inherits our entry."""
    cdef Site* site = site_of(subscript_slot(owner, assigns))
    if site:
        return site
    return site_in_bases(owner.tp_base, assigns)


cdef PyObject* get_item(PyObject* site, PyObject** args, size_t _count, PyObject* _names) noexcept:
    """Call the original slot, in the form of a vectorcall."""
    return (<Getter>(<Site*>site).original)(args[0], args[1])


cdef PyObject* set_item(PyObject* site, PyObject** args, size_t _count, PyObject* _names) noexcept:
    """Call the original slot, in the form of a vectorcall."""
    if (<Setter>(<Site*>site).original)(args[0], args[1], args[2]):
        return NULL
    return new_reference(<PyObject*>None)


cdef inline bint is_surely_small(bint assigns, PyObject* instance, PyObject** rest) noexcept:
    """Whether a subscript of the type that was hooked last fails its size test.

    A subscript of one item takes 50 ns, so this skips the search for its site.
    """
    cdef const Catch* caught = usual_catches[assigns]
    if instance.ob_type != usual_types[assigns] or caught.next or caught.notes_small:
        return False
    cdef const Sizing* test = (<Interceptor>caught.interceptor).sizing
    return not test.is_large(test, instance, rest, 1 + assigns)


cdef PyObject* serve_get_item(PyObject* instance, PyObject* key) noexcept:
    cdef Site* site = site_in_bases(instance.ob_type, False)
    return serve(site, get_item, <PyObject*>site, instance, 1, [instance, key], 2, NULL)


cdef int serve_set_item(PyObject* instance, PyObject* key, PyObject* value) noexcept:
    cdef Site* site = site_in_bases(instance.ob_type, True)
    if value == NULL:  # a deletion
        return (<Setter>site.original)(instance, key, value)
    cdef PyObject* result = serve(
        site, set_item, <PyObject*>site, instance, 1, [instance, key, value], 3, NULL
    )
    Py_XDECREF(result)
    return 0 if result else -1


# Through pointers, so that their frames are not made for a small call.
cdef Getter slow_getter = <Getter>serve_get_item
cdef Setter slow_setter = <Setter>serve_set_item


cdef PyObject* on_get_item(PyObject* instance, PyObject* key) noexcept:
    """The entry for reading."""
    cdef PyObject* rest = key
    cdef Getter entry = slow_getter
    if is_surely_small(False, instance, &rest):
        entry = <Getter>usual_sites[0].original
    return entry(instance, key)


cdef int on_set_item(PyObject* instance, PyObject* key, PyObject* value) noexcept:
    """The entry for assigning, and for deleting."""
    cdef Setter entry = slow_setter
    if value != NULL and is_surely_small(True, instance, [key, value]):
        entry = <Setter>usual_sites[1].original
    return entry(instance, key, value)


@cython.final
cdef class SlotHook(FieldHook):
    """Catches `method`, which is a C type's `__getitem__` or `__setitem__`."""

    def __init__(self, method, Interceptor interceptor not None):
        cdef bint assigns = ("__getitem__", "__setitem__").index(method.__name__)
        self.field = subscript_slot(<PyTypeObject*>method.__objclass__, assigns)
        if self.field == NULL or self.field[0] == NULL:
            raise UnexpectedModuleError(f"{method!r} is not a mapping's")
        if assigns:
            self.entry = <void*>on_set_item
        else:
            self.entry = <void*>on_get_item
        self.add_catch(self.field, method, None, interceptor, INSTANCE)
        usual_sites[assigns] = self.site
        usual_catches[assigns] = self.caught
        usual_types[assigns] = <PyTypeObject*>method.__objclass__
