"""Where CPython keeps how an object is called. conventions.h describes the functions."""

from cpython.object cimport PyObject, PyTypeObject

ctypedef PyObject* (*Vectorcall)(PyObject*, PyObject**, size_t, PyObject*) noexcept
ctypedef PyObject* (*Packed)(PyObject*, PyObject* args, PyObject* keywords) noexcept
ctypedef PyObject* (*Getter)(PyObject*, PyObject* key) noexcept
ctypedef int (*Setter)(PyObject*, PyObject* key, PyObject* value) noexcept
ctypedef PyObject* (*Binder)(PyObject* method, PyObject* instance, PyObject* owner) noexcept


cdef extern from "pyblasdnn/_dropins/hooks/conventions.h":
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
    void** call_slot(PyTypeObject*)
    void** subscript_slot(PyTypeObject*, bint assigns)
    PyObject* call_packed(void* function, PyObject*, PyObject**, size_t, PyObject*) noexcept
    PyObject* call_unpacked(void* function, PyObject*, PyObject* args, PyObject* keywords) noexcept
    PyObject* new_reference "Py_NewRef"(PyObject*)
