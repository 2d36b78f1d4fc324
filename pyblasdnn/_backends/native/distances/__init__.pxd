"""The kernel for distances between points. distances.h describes it."""


cdef extern from "pyblasdnn/_backends/native/distances/distances.h" nogil:
    enum:
        DISTANCE_ROWS

    ctypedef enum Metric:
        pass

    ctypedef struct DistanceKernels:
        void (*tile)(
            char* target, Py_ssize_t pitch, const double* rows, const double* columns,
            Py_ssize_t depth, Metric,
        ) noexcept nogil
