cimport cython
from cpython.object cimport PyObject


cdef extern from "numpy/arrayobject.h":
    """
    #define AS_ARRAY(object) ((PyArrayObject *)(object))
    static inline Py_ssize_t items_in(PyObject *object) {
        if (!PyArray_CheckExact(object)) return 0;
        const npy_intp *length = PyArray_DIMS(AS_ARRAY(object));
        const int rank = PyArray_NDIM(AS_ARRAY(object));
        if (!rank) return 1;
        /* With no branch on the usual ranks, which a program mixes. */
        size_t count = length[0] * (1 + ((length[rank > 1] - 1) & -(rank > 1)));
        count *= 1 + ((length[2 * (rank > 2)] - 1) & -(rank > 2));
        for (int axis = 3; __builtin_expect(axis < rank, 0); axis++) count *= length[axis];
        return count;
    }
    #define item_bytes(object) PyArray_ITEMSIZE(AS_ARRAY(object))
    #define rank_of(object) PyArray_NDIM(AS_ARRAY(object))
    #define length_along(object, axis) PyArray_DIM(AS_ARRAY(object), axis)
    #define stride_along(object, axis) PyArray_STRIDE(AS_ARRAY(object), axis)
    #define type_number(object) PyArray_TYPE(AS_ARRAY(object))
    #define is_c_contiguous(object) PyArray_IS_C_CONTIGUOUS(AS_ARRAY(object))
    #define is_f_contiguous(object) PyArray_IS_F_CONTIGUOUS(AS_ARRAY(object))
    #define is_list_or_tuple(object) (PyList_CheckExact(object) || PyTuple_CheckExact(object))
    #define ascii_text(object) \\
        (PyUnicode_CheckExact(object) && PyUnicode_IS_ASCII(object) ? (const char *)PyUnicode_DATA(object) : NULL)
    """
    Py_ssize_t items_in(PyObject*)  # 0 unless it is a plain ndarray, which the next seven must be
    Py_ssize_t item_bytes(PyObject*)
    int rank_of(PyObject*)
    Py_ssize_t length_along(PyObject*, int axis)
    Py_ssize_t stride_along(PyObject*, int axis)
    int type_number(PyObject*)
    bint is_c_contiguous(PyObject*)
    bint is_f_contiguous(PyObject*)
    bint is_list_or_tuple(PyObject*)
    const char* ascii_text(PyObject*)  # NULL for anything else
    long as_long "PyLong_AsLongAndOverflow"(PyObject*, int* overflow)
    Py_ssize_t length_of "Py_SIZE"(PyObject*)
    PyObject** entries_of "PySequence_Fast_ITEMS"(PyObject*)


# Most calls are small. A size test turns them away before anything is parsed or allocated.
cdef struct Sizing:
    # `rest` holds the `count` arguments after the first, those by keyword too. It returns -1 if it has raised.
    bint (*is_large)(const Sizing*, PyObject* first, PyObject** rest, Py_ssize_t count) noexcept
    # For that function's own use.
    Py_ssize_t argument, least
    double weight
    PyObject* predicate

ctypedef bint (*IsLarge)(const Sizing*, PyObject* first, PyObject** rest, Py_ssize_t count) noexcept


@cython.final
cdef class SizeTest:
    cdef Sizing sizing
    cdef bint is_for_hooks_alone  # `pyblasdnn.numpy` skips it


cdef SizeTest size_test(IsLarge is_large)


cdef inline Py_ssize_t bytes_in(PyObject* array) noexcept:
    cdef Py_ssize_t items = items_in(array)
    return items * item_bytes(array) if items else 0


cdef inline int axis_among(PyObject* array, PyObject** rest, Py_ssize_t count, Py_ssize_t place, int usual) noexcept:
    """The axis that this argument names, or -1 for none. Keywords may come in any order, so it is a guess."""
    cdef int overflow = 0
    cdef long axis = usual
    if place < count and type(<object>rest[place]) is not int:
        return -1
    if place < count:
        axis = as_long(rest[place], &overflow)
    return (axis + rank_of(array)) % rank_of(array) if -rank_of(array) <= axis < rank_of(array) else -1


cdef inline bint is_contiguous(PyObject* array) noexcept:
    return is_c_contiguous(array) or is_f_contiguous(array)


cdef extern from "Python.h":
    object PyObject_Vectorcall(object, PyObject**, size_t, PyObject* keywords)
    Py_ssize_t PyVectorcall_NARGS(size_t)


@cython.final
cdef class Interceptor:
    cdef readonly object attempt, name
    cdef object proof  # None once it has passed, or if the row needs none
    cdef readonly Py_ssize_t examples_taken  # while it ran
    cdef Py_ssize_t calls_before_proof, proofs_in_vain
    cdef unsigned long proving_thread
    cdef long proving_process
    cdef SizeTest size_test
    cdef const Sizing* sizing
    cdef object original_owner
    cdef bint notes_declined, notes_small
    cdef tuple parameters
    cdef Py_ssize_t required, positional_only, most_positional

    cdef int read_signature(self) except -1
    cdef bint claim_proof(self) noexcept
    cdef bint is_proven(self) except -1
    cdef bint fits(self, Py_ssize_t count, PyObject* keywords) noexcept
    cdef object try_call(self, PyObject* receiver, PyObject** args, Py_ssize_t count, PyObject* keywords)
    cdef int note_declined(
        self, name, reason, PyObject* first, PyObject** args, Py_ssize_t count, double started
    ) except -1


cdef bint is_declined(outcome) noexcept


cdef inline Py_ssize_t keyword_count(PyObject* keywords) noexcept:
    return length_of(keywords) if keywords else 0


# What hooks do with a thread's calls.
cdef enum Role:
    ORDINARY
    CHECKED  # inside a call that is being verified, so the calls that it makes are not
    PROVING  # they are a row's examples, to be taken at any size
    BYPASSED  # all go to the original, and leave no record

cdef int proofs_running  # whose examples are tiny, and must still reach their rows

cdef Role role() noexcept nogil
cdef Role swap_role(Role new) noexcept nogil
