/* Where CPython keeps how an object is called. */
#include <Python.h>

#define definition_of_function(object) (((PyCFunctionObject *)(object))->m_ml)
#define definition_of_method(object) (((PyMethodDescrObject *)(object))->d_method)
#define bound_object(object) (((PyCFunctionObject *)(object))->m_self)
#define method_binder (PyMethodDescr_Type.tp_descr_get)
#define owned(object) (object)

static inline void **vectorcall_field(PyObject *callable)
{
    PyTypeObject *type = Py_TYPE(callable);
    const int has_field = PyType_HasFeature(type, Py_TPFLAGS_HAVE_VECTORCALL);
    return has_field ? (void **)((char *)callable + type->tp_vectorcall_offset) : NULL;
}

/* For a function whose field was empty, since it takes a tuple and a dict. */
static inline PyObject *call_packed(PyObject *callable, PyObject *const *args, size_t flagged_count, PyObject *names)
{
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count), named = names ? PyTuple_GET_SIZE(names) : 0;
    PyObject *packed = PyTuple_New(count), *keywords = named ? PyDict_New() : NULL, *result = NULL;
    int has_failed = !packed || (named && !keywords);
    for (Py_ssize_t i = 0; i < count && !has_failed; i++) PyTuple_SET_ITEM(packed, i, Py_NewRef(args[i]));
    for (Py_ssize_t i = 0; i < named && !has_failed; i++)
        has_failed = PyDict_SetItem(keywords, PyTuple_GET_ITEM(names, i), args[count + i]);
    if (!has_failed) result = Py_TYPE(callable)->tp_call(callable, packed, keywords);
    Py_XDECREF(packed);
    Py_XDECREF(keywords);
    return result;
}
