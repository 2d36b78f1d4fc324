# Catches a type's subscripts by their slots.

cdef inline Site* site_in_bases(PyTypeObject* owner, bint assigns) noexcept:
    """A type that is made in C while we are installed inherits our entry."""
    cdef Site* site = site_of(subscript_slot(owner, assigns))
    return site if site else site_in_bases(owner.tp_base, assigns)


cdef PyObject* get_item(PyObject* site, PyObject** args, size_t _count, PyObject* _names) noexcept:
    return (<Getter>(<Site*>site).original)(args[0], args[1])


cdef PyObject* set_item(PyObject* site, PyObject** args, size_t _count, PyObject* _names) noexcept:
    return NULL if (<Setter>(<Site*>site).original)(args[0], args[1], args[2]) else new_reference(<PyObject*>None)


cdef PyObject* on_get_item(PyObject* instance, PyObject* key) noexcept:
    cdef Site* site = site_in_bases(instance.ob_type, False)
    cdef PyObject* args[2]
    args[0], args[1] = instance, key
    return serve(site, get_item, <PyObject*>site, instance, 1, args, 2, NULL)


cdef int on_set_item(PyObject* instance, PyObject* key, PyObject* value) noexcept:
    cdef Site* site = site_in_bases(instance.ob_type, True)
    cdef PyObject* args[3]
    args[0], args[1], args[2] = instance, key, value
    if value == NULL:  # a deletion
        return (<Setter>site.original)(instance, key, value)
    cdef PyObject* result = serve(site, set_item, <PyObject*>site, instance, 1, args, 3, NULL)
    Py_XDECREF(result)
    return 0 if result else -1


@cython.final
cdef class SlotHook(FieldHook):
    """`method` is a C type's `__getitem__` or `__setitem__`."""

    def __init__(self, method, Interceptor interceptor not None):
        cdef bint assigns = ("__getitem__", "__setitem__").index(method.__name__)
        self.field = subscript_slot(<PyTypeObject*>method.__objclass__, assigns)
        if self.field == NULL or self.field[0] == NULL:
            raise LookupError(f"{method!r} is not a mapping's")
        self.entry = <void*>on_set_item if assigns else <void*>on_get_item
        self.add_catch(self.field, method, None, interceptor, INSTANCE)
