/* Where CPython keeps how an object is called. */
#include <Python.h>

#define definition_of_function(object) (((PyCFunctionObject *)(object))->m_ml)
#define definition_of_method(object) (((PyMethodDescrObject *)(object))->d_method)
#define bound_object(object) (((PyCFunctionObject *)(object))->m_self)
#define method_binder (PyMethodDescr_Type.tp_descr_get)
#define call_slot(type) ((void **)&(type)->tp_call)

static inline void **subscript_slot(PyTypeObject *type, int assigns)
{
    PyMappingMethods *slots = type->tp_as_mapping;
    return !slots    ? NULL
           : assigns ? (void **)&slots->mp_ass_subscript
                     : (void **)&slots->mp_subscript;
}

static inline void **vectorcall_field(PyObject *callable)
{
    PyTypeObject *type = Py_TYPE(callable);
    const int has_field = PyType_HasFeature(type, Py_TPFLAGS_HAVE_VECTORCALL);
    return has_field ? (void **)((char *)callable + type->tp_vectorcall_offset) : NULL;
}

/* Calls a function that takes a tuple and a dict. */
static inline PyObject *call_packed(void *function, PyObject *callable, PyObject *const *args,
                                    size_t flagged_count, PyObject *names)
{
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count),
                     named = names ? PyTuple_GET_SIZE(names) : 0;
    PyObject *packed = PyTuple_New(count), *keywords = named ? PyDict_New() : NULL, *result = NULL;
    int has_failed = !packed || (named && !keywords);
    for (Py_ssize_t i = 0; i < count && !has_failed; i++) {
        PyTuple_SET_ITEM(packed, i, Py_NewRef(args[i]));
    }
    for (Py_ssize_t i = 0; i < named && !has_failed; i++) {
        has_failed = PyDict_SetItem(keywords, PyTuple_GET_ITEM(names, i), args[count + i]);
    }
    if (!has_failed) {
        result = ((ternaryfunc)function)(callable, packed, keywords);
    }
    Py_XDECREF(packed);
    Py_XDECREF(keywords);
    return result;
}

/* The other way round. */
static inline PyObject *call_unpacked(void *function, PyObject *callable, PyObject *args,
                                      PyObject *keywords)
{
    const Py_ssize_t count = PyTuple_GET_SIZE(args);
    if (!keywords) {
        return ((vectorcallfunc)function)(callable, PySequence_Fast_ITEMS(args), count, NULL);
    }
    PyObject *names = PySequence_Tuple(keywords), *all = names ? PyDict_Values(keywords) : NULL,
             *result = NULL;
    if (all && PyList_SetSlice(all, 0, 0, args) == 0) {
        result = ((vectorcallfunc)function)(callable, PySequence_Fast_ITEMS(all), count, names);
    }
    Py_XDECREF(names);
    Py_XDECREF(all);
    return result;
}
