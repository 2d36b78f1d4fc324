# Hands each attempted call to a verifier. No frame of Python's comes between the caller and the callee's warnings.


def set_verifier(new):
    """It is given the row's name, the original and the arguments, and returns a check or None. See verifying/."""
    global verifier
    verifier = new


cdef object verified(const Catch* caught, const Arguments* call):
    cdef Interceptor interceptor = <Interceptor>caught.interceptor
    names = <tuple>call.names if call.names else ()
    arguments = [<object>call.args[i] for i in range(call.count + len(names))]
    keywords = dict(zip(names, arguments[call.count:]))
    leaders = (
        [<object>call.leader] if caught.leader == INSTANCE else [<object>caught.receiver] if caught.receiver else []
    )
    original = <object>caught.target
    if caught.receiver == caught.target:
        leaders = []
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
    return (<RaisingVectorcall>call.original)(call.callee, call.given, call.flagged_count, call.names)
