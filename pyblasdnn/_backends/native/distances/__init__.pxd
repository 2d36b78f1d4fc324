"""The kernels for distances between points. distances.h describes them."""

from pyblasdnn._backends.native.elementary cimport ElementaryKernel


cdef extern from "pyblasdnn/_backends/native/distances/distances.h" nogil:
    enum:
        DISTANCE_ROWS

    ctypedef enum Metric:
        COSINE

    ctypedef struct Gaussians:
        const double* centres
        const double* weights
        Py_ssize_t count, depth, places_pitch
        double norm
        ElementaryKernel exp_kernel

    ctypedef struct DistanceKernels:
        void (*tile)(
            char* target, Py_ssize_t pitch, const double* rows, const double* columns,
            Py_ssize_t depth, Metric,
        ) noexcept nogil
        void (*cosines)(
            double* target, const double* products, double norm, const double* norms, Py_ssize_t n
        ) noexcept nogil
        void (*add_gaussians)(
            double* totals, const double* places, int n, const Gaussians*
        ) noexcept nogil
