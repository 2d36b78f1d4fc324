"""The calling thread's floating-point mode and flags. floats.h describes each function."""

cdef extern from "pyblasdnn/_system/floats.h" nogil:
    enum:
        FLAG_INVALID, FLAG_DIVIDE, FLAG_OVERFLOW, FLAG_UNDERFLOW
    int take_flags()
    void raise_flags(int flags)
    bint has_default_float_mode()
