"""What every drop-in does with a call: test its size, fit its arguments to an attempt, and record a refusal."""

cimport cython
cimport numpy as cnp
from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.object cimport PyObject, PyTypeObject
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.ref cimport Py_INCREF
from libc.string cimport memcpy
from posix.unistd cimport getpid

from functools import partial
from sys import intern

from numpy._core import _multiarray_umath

from pyblasdnn._runtime.posix cimport (
    clock, pthread_getspecific, pthread_key_create, pthread_key_t, pthread_setspecific, this_thread,
)
from pyblasdnn._runtime.tracing cimport open_traces, record

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._engine.tuning import mirror

cnp.import_array()

include "size_tests.pxi"


cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX < 0x030d0000
    #define Py_IsFinalizing _Py_IsFinalizing
    #endif
    """
    bint Py_IsFinalizing()
    const int CO_VARARGS
    void* PyInterpreterState_Get()
    void* PyInterpreterState_Main()
    int __sync_add_and_fetch(int*, int)

cdef extern from "pyblasdnn/_runtime/float_mode.h":
    bint has_default_float_mode()

cdef enum:
    MOST_METHOD_ARGUMENTS = 15
    MANY_ITEMS = 1 << 15

cdef object declined_type = Declined
cdef object too_small = Declined.TOO_SMALL
cdef object rare_arguments = Declined.ARGUMENTS
cdef object get_promotion_state = getattr(_multiarray_umath, "_get_promotion_state", None)  # until NumPy 2.2
cdef int proofs_running = 0
cdef pthread_key_t role_key
if pthread_key_create(&role_key, NULL):
    raise OSError("no thread-local key is left for pyblasdnn's hooks")


cdef Role role() noexcept nogil:
    return <Role><size_t>pthread_getspecific(role_key)


cdef Role swap_role(Role new) noexcept nogil:
    cdef Role found = role()
    pthread_setspecific(role_key, <void*><size_t>new)
    return found


cdef object call_in_role(Role wanted, function, tuple arguments, dict keywords):
    cdef Role found = swap_role(wanted)
    try:
        return function(*arguments, **keywords)
    finally:
        swap_role(found)


def unpatched(function, /, *arguments, **keywords):
    """Call it as if there were no patch."""
    return call_in_role(BYPASSED, function, arguments, keywords)


def unverified(function, /, *arguments, **keywords):
    """Call it under the patch, but with no check by `run --verify`."""
    return call_in_role(CHECKED, function, arguments, keywords)


def is_proving():
    """Whether this thread's call is an example, which an attempt should take though it gains nothing."""
    return role() == PROVING


cpdef bint is_main_interpreter() noexcept:
    """Hooks serve the whole process, but our threads can take the GIL only for its main interpreter."""
    return PyInterpreterState_Get() == PyInterpreterState_Main()


cdef bint has_usual_modes() except -1:
    """Whether floats and dtypes follow the rules that every attempt assumes."""
    return has_default_float_mode() and (get_promotion_state is None or get_promotion_state() == "weak")


cdef bint is_declined(outcome) noexcept:
    return type(outcome) is declined_type


cdef object why_not_tried(list operands):
    """A size test says only that it was not worth an attempt."""
    arrays = [x for x in operands if isinstance(x, cnp.ndarray)]
    if not arrays or any([type(x) is not cnp.ndarray for x in arrays] + [type(x) is list for x in operands[:2]]):
        return Declined.NOT_NDARRAY
    return Declined.NO_FASTER if max([x.size for x in arrays]) >= MANY_ITEMS else too_small


@cython.final
cdef class Interceptor:
    """Gives a row's calls to its attempt, which returns a result or a `Declined`.

    The attempt sees only calls that fit its own signature, and none of the program's until `proof` has passed.
    """

    def __init__(self, name, attempt, SizeTest size_test not None, owner, traces_declined="large", proof=None):
        self.name = name
        self.attempt = attempt
        self.proof = proof
        self.size_test = size_test
        self.sizing = &size_test.sizing
        self.original_owner = owner
        self.notes_declined = traces_declined != "none"
        self.notes_small = traces_declined == "all"
        self.read_signature()

    cdef int read_signature(self) except -1:
        attempt = self.attempt
        # As `inspect.signature`, which would be one more module for the program to see.
        bound = len(attempt.args) if type(attempt) is partial else hasattr(attempt, "__func__")
        function = attempt.func if type(attempt) is partial else attempt
        function = getattr(function, "__wrapped__", function)
        code = function.__code__
        names = code.co_varnames[bound:code.co_argcount + code.co_kwonlyargcount]
        self.parameters = tuple([intern(name) for name in names])
        self.most_positional = code.co_argcount - bound
        self.required = self.most_positional - len(function.__defaults__ or ())
        self.positional_only = max(0, code.co_posonlyargcount - bound)
        if code.co_flags & CO_VARARGS:
            self.positional_only = self.most_positional
            self.most_positional = PY_SSIZE_T_MAX
        return 0

    cdef bint claim_proof(self) noexcept:
        """Whether this thread is to run the proof now."""
        with cython.critical_section(self):
            # A child of a fork does not have the thread that was proving.
            if self.proving_thread and self.proving_process == getpid():
                return False
            if self.calls_before_proof:
                self.calls_before_proof -= 1
                return False
            self.proving_thread = this_thread()
            self.proving_process = getpid()
        return True

    cdef bint is_proven(self) except -1:
        """Run the proof if it is due, and return whether it has passed.

        Its state is set and cleared here, where no signal handler can run between two statements.
        """
        proof = self.proof
        if proof is None:
            return True
        if not self.claim_proof():
            return False
        cdef Role found = swap_role(PROVING)
        self.sizing = &any_size.sizing
        __sync_add_and_fetch(&proofs_running, 1)
        try:
            if proof(self):
                self.proof = None
            else:
                # It has shown nothing. It takes milliseconds, so each new try waits twice as long.
                self.calls_before_proof = (1 << min(self.proofs_in_vain, 20)) - 1
                self.proofs_in_vain += 1
        finally:
            self.sizing = &self.size_test.sizing
            __sync_add_and_fetch(&proofs_running, -1)
            self.proving_thread = 0
            swap_role(found)
        return self.proof is None

    cdef bint fits(self, Py_ssize_t count, PyObject* keywords) noexcept:
        cdef Py_ssize_t place, supplied = min(count, self.required), first_free = self.positional_only
        if self.most_positional != PY_SSIZE_T_MAX:
            first_free = max(first_free, count)
        if keywords:
            for keyword in <tuple>keywords:
                for place in range(first_free, len(self.parameters)):
                    if self.parameters[place] is keyword:
                        if place < self.required:
                            supplied += 1
                        break
                else:
                    return False
        return supplied == self.required and count <= self.most_positional

    cdef object try_call(self, PyObject* receiver, PyObject** args, Py_ssize_t count, PyObject* keywords):
        """The receiver of a method, if not NULL, comes first."""
        cdef PyObject* joined[MOST_METHOD_ARGUMENTS + 1]
        cdef Py_ssize_t total = count + keyword_count(keywords)
        if Py_IsFinalizing():
            return rare_arguments  # the modules that an attempt needs may be gone
        if receiver:
            if total > MOST_METHOD_ARGUMENTS:
                return rare_arguments
            joined[0] = receiver
            if total:
                memcpy(joined + 1, args, total * sizeof(PyObject*))
            args = joined
            count += 1
        if not self.fits(count, keywords):
            return rare_arguments
        if not is_main_interpreter():
            return Declined.INTERPRETER
        if not has_usual_modes():
            return Declined.SETTINGS
        cdef bint is_example = self.proving_thread != 0 and self.proving_thread == this_thread()
        if not is_example and not self.is_proven():
            return Declined.UNPROVEN
        outcome = PyObject_Vectorcall(self.attempt, args, count, keywords)
        if is_example and not is_declined(outcome):
            self.examples_taken += 1
        return outcome

    cdef int note_declined(
        self, name, reason, PyObject* first, PyObject** args, Py_ssize_t count, double started
    ) except -1:
        if Py_IsFinalizing():
            return 0
        operands = [<object>args[i] for i in range(count)]
        if first:
            operands.insert(0, <object>first)
        if operands and type(operands[0]) in (list, tuple):
            operands = operands[0][:1]
        if reason is too_small:
            reason = why_not_tried(operands)
        dtypes = [(<cnp.ndarray>x).descr for x in operands if isinstance(x, cnp.ndarray)]
        return record(name, self.original_owner, name, 0, reason.value, dtypes[0] if dtypes else None, started)


include "wrapper.pxi"
