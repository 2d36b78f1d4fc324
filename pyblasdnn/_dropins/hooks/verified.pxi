# Hands each attempted call to a verifier. No frame of Python's comes between the caller and the
# callee's warnings.
#
# Part of calls.pyx. It uses:
# - from calls.pyx: Arguments, Catch, INSTANCE, verifier

from cpython.object cimport PyObject

from pyblasdnn._dropins.interceptor cimport (
    BYPASSED, CHECKED, ORDINARY, Interceptor, is_declined, swap_role,
)


def set_verifier(new):
    """Have each attempted call checked. See the folder verifying.

    The verifier is given the row's name, the original and its arguments. It returns a check, or
    None.
    """
    global verifier
    verifier = new


cdef object verified(const Catch* caught, const Arguments* call):
    """As `attempt`, under the verifier's check."""
    cdef Interceptor interceptor = <Interceptor>caught.interceptor
    names = <tuple>call.names if call.names else ()
    arguments = [<object>call.args[i] for i in range(call.count + len(names))]
    keywords = dict(zip(names, arguments[call.count:]))
    original = <object>caught.target
    # The original of a method is unbound, and so needs its instance.
    leaders = []
    if caught.leader == INSTANCE:
        leaders = [<object>call.leader]
    elif caught.receiver and caught.receiver != caught.target:
        leaders = [<object>caught.receiver]
    swap_role(BYPASSED)
    try:
        check = verifier(interceptor.name, original, leaders + arguments[:call.count], keywords)
        swap_role(ORDINARY if check is None else CHECKED)
        if check is None:
            return interceptor.try_call(call.leader, call.args, call.count, call.names)
        with check.listening():
            outcome = interceptor.try_call(call.leader, call.args, call.count, call.names)
            if check.has_loops and is_declined(outcome):
                outcome = call_original(call)
        swap_role(BYPASSED)
        if not is_declined(outcome):
            check.judge(outcome)
        return outcome
    finally:
        swap_role(ORDINARY)


ctypedef object (*RaisingVectorcall)(PyObject*, PyObject**, size_t, PyObject*)


cdef object call_original(const Arguments* call):
    return (<RaisingVectorcall>call.original)(
        call.callee, call.given, call.flagged_count, call.names
    )
