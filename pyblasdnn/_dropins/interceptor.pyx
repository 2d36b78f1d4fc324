"""What every drop-in does with a call: test its size, run the attempt, and record the outcome.

An attempt has the original's signature. It returns `taken(result, ...)`, or else a `Declined`
before it has written anything. In Python, `require` hands that over on its behalf. The interceptor
keeps the clock and writes the record, for calls that are taken and for those that are not.
"""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.string cimport memcpy

from functools import partial
from sys import intern

from numpy._core import _multiarray_umath

from pyblasdnn._runtime.tracing cimport enter_our_code, leave_our_code, record, start_time
from pyblasdnn._system.floats cimport has_default_float_mode
from pyblasdnn._system.threads cimport (
    ThreadKey, create_key, set_thread_value, this_process, this_thread, thread_value,
)

from pyblasdnn._dropins.declined import Declined, Declining

cnp.import_array()

include "size_tests.pxi"
include "outcomes.pxi"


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

cdef enum:
    MOST_METHOD_ARGUMENTS = 15
    MANY_ITEMS = 1 << 15

cdef object declining_type = Declining
cdef object too_small = Declined.TOO_SMALL
cdef object rare_arguments = Declined.ARGUMENTS
# Until NumPy 2.2.
cdef object get_promotion_state = getattr(_multiarray_umath, "_get_promotion_state", None)
cdef int proofs_running = 0
cdef ThreadKey role_key
if create_key(&role_key, NULL):
    raise OSError("no thread-local key is left for pyblasdnn's hooks")


cdef Role role() noexcept nogil:
    """What hooks do with this thread's calls."""
    return <Role><size_t>thread_value(role_key)


cdef Role swap_role(Role new) noexcept nogil:
    """Give this thread a role, and return the one that it had."""
    cdef Role found = role()
    set_thread_value(role_key, <void*><size_t>new)
    return found


cdef object call_in_role(Role wanted, function, tuple arguments, dict keywords):
    cdef Role found = swap_role(wanted)
    try:
        return function(*arguments, **keywords)
    finally:
        swap_role(found)


def bypassing(function, /, *arguments, **keywords):
    """Call a function as if there were no patch."""
    return call_in_role(BYPASSED, function, arguments, keywords)


@cython.final
cdef class Unpatched:
    """The context of `unpatched`. No signal handler can come between its two steps."""

    cdef dict found  # by thread, the roles to go back to

    def __cinit__(self):
        self.found = {}

    def __enter__(self):
        self.found.setdefault(this_thread(), []).append(role())
        swap_role(BYPASSED)

    def __exit__(self, _type, _error, _traceback):
        swap_role(self.found[this_thread()].pop())


def unpatched():
    """Send this thread's calls to NumPy and SciPy themselves, inside a ``with`` block.

    Other threads stay patched. Freed buffers are still kept.

    Returns
    -------
    context manager
        Blocks may nest, and each must end on the thread that it began on.

    Examples
    --------
    >>> with pyblasdnn.patch(), pyblasdnn.trace() as calls, pyblasdnn.unpatched():
    ...     c = np.ones((100, 100)) @ np.ones((100, 100))
    >>> calls
    []
    """
    return Unpatched()


def unverified(function, /, *arguments, **keywords):
    """Call a function under the patch, but with no check by `run --verify`."""
    return call_in_role(CHECKED, function, arguments, keywords)


def is_proving():
    """Whether this thread's call is an example, which an attempt takes though it gains nothing."""
    return role() == PROVING


cpdef bint is_main_interpreter() noexcept:
    """Whether this is the main interpreter, the only one whose GIL our threads can take."""
    return PyInterpreterState_Get() == PyInterpreterState_Main()


cdef bint has_usual_modes() except -1:
    """Whether floats and dtypes follow the rules that every attempt assumes."""
    if not has_default_float_mode():
        return False
    return get_promotion_state is None or get_promotion_state() == "weak"


cdef bint may_take_shortcuts() noexcept:
    """Whether this thread's small calls may go to shortcuts."""
    if role() == BYPASSED or Py_IsFinalizing() or not is_main_interpreter():
        return False
    return has_usual_modes()


cdef object why_not_tried(list operands):
    """Explain why a size test turned a call away, since the test itself does not say."""
    arrays = [x for x in operands if isinstance(x, cnp.ndarray)]
    has_subclass = any([type(x) is not cnp.ndarray for x in arrays])
    has_list = any([type(x) is list for x in operands[:2]])
    if not arrays or has_subclass or has_list:
        return Declined.NOT_NDARRAY
    if max([x.size for x in arrays]) >= MANY_ITEMS:
        return Declined.NO_FASTER
    return too_small


@cython.final
cdef class Interceptor:
    """Gives a row's calls to its attempt, which returns a result or a `Declined`.

    The attempt sees only calls that fit its own signature, and none of the program's until `proof`
    has passed.
    """

    def __init__(
        self, name, attempt, SizeTest size_test not None, owner, traces_declined="large", proof=None
    ):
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
        """Note the attempt's parameters. `inspect` would be one more module in the program."""
        function = self.attempt
        bound = int(hasattr(function, "__func__"))  # a method's own instance
        if type(function) is partial:
            bound = len(function.args)
            function = function.func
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
            if self.proving_thread and self.proving_process == this_process():
                return False
            if self.calls_before_proof:
                self.calls_before_proof -= 1
                return False
            self.proving_thread = this_thread()
            self.proving_process = this_process()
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
        """Whether the attempt's signature accepts so many arguments, and these keywords."""
        cdef Py_ssize_t supplied = min(count, self.required)
        cdef Py_ssize_t first_free = self.positional_only
        cdef Py_ssize_t place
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

    cdef object run_attempt(self, PyObject** args, Py_ssize_t count, PyObject* keywords):
        """Return the attempt's result, which is recorded if a trace is open, or a `Declined`."""
        cdef double started = start_time()
        cdef unsigned char* mark = enter_our_code()
        try:
            outcome = PyObject_Vectorcall(self.attempt, args, count, keywords)
        except declining_type as declining:
            return declining.args[0]
        finally:
            leave_our_code(mark)
        if type(outcome) is Taken:
            return recorded(outcome, self.name, started)
        return outcome

    cdef object try_call(
        self, PyObject* receiver, PyObject** args, Py_ssize_t count, PyObject* keywords
    ):
        """Offer a call to the attempt. Returns its result, or a `Declined`.

        The receiver of a method, if it is not NULL, goes before the arguments.
        """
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
        outcome = self.run_attempt(args, count, keywords)
        if is_example and not is_declined(outcome):
            self.examples_taken += 1
        return outcome

    cdef int note_declined(
        self, name, reason, PyObject* first, PyObject** args, Py_ssize_t count, double started
    ) except -1:
        """Record a call that went to the original, with the reason and its first array's dtype."""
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
        dtype = dtypes[0] if dtypes else None
        return record(name, self.original_owner, name, 0, reason.value, dtype, started)
