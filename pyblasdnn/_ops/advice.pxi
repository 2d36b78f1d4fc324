# Points a call in NumPy's or SciPy's style to the function that it was meant for. A signature with *args would be
# untrue, and would slow every call, so this waits for the TypeError.


cdef extern from "Python.h":
    """
    #define vectorcall_of(callable) (*(void **)((char *)(callable) + Py_TYPE(callable)->tp_vectorcall_offset))
    #define set_vectorcall(callable, entry) (vectorcall_of(callable) = (entry))
    """
    void* vectorcall_of(object)
    void set_vectorcall(object, void*)
    Py_ssize_t PyVectorcall_NARGS(size_t)

ctypedef PyObject* (*Vectorcall)(PyObject*, PyObject**, size_t, PyObject*) noexcept

cdef Vectorcall usual_entry = NULL
cdef dict advice = {}


cdef object raise_advice(PyObject* function, size_t flagged_count, PyObject* names):
    most, keywords, message = advice[<object>function]
    if PyVectorcall_NARGS(flagged_count) > most or (names != NULL and keywords.intersection(<tuple>names)):
        raise TypeError(message)


cdef PyObject* advised(PyObject* function, PyObject** args, size_t flagged_count, PyObject* names) noexcept:
    cdef PyObject* result = usual_entry(function, args, flagged_count, names)
    cdef PyObject* error[3]
    if result:
        return result
    PyErr_Fetch(&error[0], &error[1], &error[2])
    result = (<PyObject* (*)(PyObject*, size_t, PyObject*) noexcept>raise_advice)(function, flagged_count, names)
    if result:
        Py_XDECREF(result)
        PyErr_Restore(error[0], error[1], error[2])
    else:
        for result in error:
            Py_XDECREF(result)
    return NULL


cdef int advise(function, int most_positional, set keywords, str message) except -1:
    global usual_entry
    usual_entry = usual_entry or <Vectorcall>vectorcall_of(function)
    assert vectorcall_of(function) == <void*>usual_entry
    advice[function] = most_positional, keywords, message
    set_vectorcall(function, <void*>advised)
    return 0
