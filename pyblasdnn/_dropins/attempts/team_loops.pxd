from pyblasdnn._dropins.hooks.numpy_loops cimport BoundLoop


cdef enum:
    MOST_OPERANDS = 8

cdef object run_loop(BoundLoop loop, list operands, int inputs, tuple dtypes, double nanoseconds, int* flags)
