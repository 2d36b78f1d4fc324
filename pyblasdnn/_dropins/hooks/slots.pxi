# Catches a type's subscripts by their slots.


# For reading, and for assigning.
cdef PyTypeObject* usual_types[2]
cdef Site* usual_sites[2]
cdef Catch* usual_catches[2]


cdef inline Site* site_in_bases(PyTypeObject* owner, bint assigns) noexcept:
    """A type that is made in C while we are installed inherits our entry."""
    cdef Site* site = site_of(subscript_slot(owner, assigns))
    return site if site else site_in_bases(owner.tp_base, assigns)


cdef PyObject* get_item(PyObject* site, PyObject** args, size_t _count, PyObject* _names) noexcept:
    return (<Getter>(<Site*>site).original)(args[0], args[1])


cdef PyObject* set_item(PyObject* site, PyObject** args, size_t _count, PyObject* _names) noexcept:
    return NULL if (<Setter>(<Site*>site).original)(args[0], args[1], args[2]) else new_reference(<PyObject*>None)


cdef inline bint is_surely_small(bint assigns, PyObject* instance, PyObject** rest) noexcept:
    """A subscript of one item takes 50 ns, so the type that was hooked last skips the search for its site."""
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
    cdef PyObject* result = serve(site, set_item, <PyObject*>site, instance, 1, [instance, key, value], 3, NULL)
    Py_XDECREF(result)
    return 0 if result else -1


# Through pointers, so that their frames are not made for a small call.
cdef Getter slow_getter = <Getter>serve_get_item
cdef Setter slow_setter = <Setter>serve_set_item


cdef PyObject* on_get_item(PyObject* instance, PyObject* key) noexcept:
    cdef PyObject* rest = key
    return (<Getter>usual_sites[0].original if is_surely_small(False, instance, &rest) else slow_getter)(instance, key)


cdef int on_set_item(PyObject* instance, PyObject* key, PyObject* value) noexcept:
    cdef bint is_small = value != NULL and is_surely_small(True, instance, [key, value])
    return (<Setter>usual_sites[1].original if is_small else slow_setter)(instance, key, value)


@cython.final
cdef class SlotHook(FieldHook):
    """`method` is a C type's `__getitem__` or `__setitem__`."""

    def __init__(self, method, Interceptor interceptor not None):
        cdef bint assigns = ("__getitem__", "__setitem__").index(method.__name__)
        self.field = subscript_slot(<PyTypeObject*>method.__objclass__, assigns)
        if self.field == NULL or self.field[0] == NULL:
            raise UnexpectedModuleError(f"{method!r} is not a mapping's")
        self.entry = <void*>on_set_item if assigns else <void*>on_get_item
        self.add_catch(self.field, method, None, interceptor, INSTANCE)
        usual_sites[assigns], usual_catches[assigns] = self.site, self.caught
        usual_types[assigns] = <PyTypeObject*>method.__objclass__
