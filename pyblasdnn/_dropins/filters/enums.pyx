"""The enumerations of the filters' kernels, for attempts in Python. filters.h describes them."""


cdef extern from "pyblasdnn/_backends/native/filters/filters.h":
    cpdef enum Edge:
        NEAREST, WRAP, REFLECT, MIRROR, CONSTANT, GRID_WRAP, GRID_CONSTANT

    cpdef enum Combining:
        WEIGHED, WEIGHED_EVEN, WEIGHED_ODD, WEIGHED_IN_FOURS, LEAST, GREATEST, RANKED

    cpdef enum Recursion:
        RUNNING_MEAN, SECTIONS, DIRECT_FORM
        MIRRORED_SPLINE, WRAPPED_SPLINE, REFLECTED_SPLINE, OLDER_REFLECTED_SPLINE
