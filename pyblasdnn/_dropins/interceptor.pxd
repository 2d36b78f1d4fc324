"""The interceptor, its size tests and the outcomes of attempts, for compiled families and hooks."""

cimport cython
from cpython.object cimport PyObject

from pyblasdnn._dropins.quick_looks cimport length_of
from pyblasdnn._runtime.operands cimport Call


# Most calls are small. A size test turns them away before anything is parsed or allocated.
cdef struct Sizing:
    # `rest` holds the `count` arguments after the first, those by keyword too. It returns -1 if it
    # has raised.
    bint (*is_large)(const Sizing*, PyObject* first, PyObject** rest, Py_ssize_t count) noexcept
    # If it is not NULL, this is asked instead, and of calls with no array too.
    bint (*is_large_call)(
        const Sizing*, PyObject** args, Py_ssize_t count, PyObject* keywords
    ) noexcept
    # The rest is for those functions' own use.
    Py_ssize_t argument
    double weight
    PyObject* least  # a Tuned
    PyObject* predicate

ctypedef bint (*IsLarge)(const Sizing*, PyObject* first, PyObject** rest, Py_ssize_t count) noexcept


cdef class SizeTest:
    cdef Sizing sizing
    cdef bint is_for_hooks_alone  # `pyblasdnn.numpy` skips it
    cdef readonly list thresholds


cdef SizeTest size_test(IsLarge is_large, list thresholds)

cdef object taken_by(result, const Call* call, dtype)
cpdef object taken(result, kernel, reason, dtype, op=*, backend=*)
cdef bint is_declined(outcome) noexcept


cdef extern from "Python.h":
    object PyObject_Vectorcall(object, PyObject**, size_t, PyObject* keywords)
    Py_ssize_t PyVectorcall_NARGS(size_t)


@cython.final
cdef class Interceptor:
    cdef readonly object name
    cdef public object attempt  # a proof may put in another, with the same parameters
    cdef object original_owner  # "numpy" or "scipy"
    cdef bint notes_declined, notes_small
    cdef SizeTest size_test
    cdef const Sizing* sizing  # that of the size test, except during a proof

    # The attempt's signature.
    cdef tuple parameters
    cdef Py_ssize_t required, positional_only, most_positional

    cdef object proof  # None once it has passed, or if the row needs none
    cdef readonly Py_ssize_t examples_taken  # while it ran
    cdef Py_ssize_t calls_before_proof, proofs_in_vain
    cdef unsigned long proving_thread
    cdef long proving_process

    cdef int read_signature(self) except -1
    cdef bint claim_proof(self) noexcept
    cdef bint is_proven(self) except -1
    cdef bint fits(self, Py_ssize_t count, PyObject* keywords) noexcept
    cdef object run_attempt(self, PyObject** args, Py_ssize_t count, PyObject* keywords)
    cdef object try_call(
        self, PyObject* receiver, PyObject** args, Py_ssize_t count, PyObject* keywords
    )
    cdef int note_declined(
        self, name, reason, PyObject* first, PyObject** args, Py_ssize_t count, double started
    ) except -1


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
cdef bint may_take_shortcuts() noexcept
