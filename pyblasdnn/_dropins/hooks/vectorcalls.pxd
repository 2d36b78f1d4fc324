from cpython.object cimport PyObject

ctypedef PyObject* (*Vectorcall)(PyObject*, PyObject**, size_t, PyObject*) noexcept
ctypedef PyObject* (*Binder)(PyObject* method, PyObject* instance, PyObject* owner) noexcept


cdef extern from "pyblasdnn/_dropins/hooks/vectorcalls.h":
    enum:
        METH_COEXIST
    ctypedef struct PyMethodDef:
        int ml_flags
    PyMethodDef* definition_of_function(PyObject*)
    PyMethodDef* definition_of_method(PyObject*)
    PyObject* bound_object(PyObject*)
    bint PyCFunction_Check(PyObject*)
    Binder method_binder  # makes a bound method of any C type's method
    void** vectorcall_field(PyObject*)  # NULL if its type has none
    PyObject* call_packed(PyObject*, PyObject**, size_t, PyObject*) noexcept
    object owned(PyObject*)  # takes the reference, or raises for NULL
