"""How the results of a ufunc's loop depend on the runs that it is given."""

from numpy cimport dtype


cdef enum Placement:
    MATTERS
    MATTERS_FOR_NANS  # only for which of two NaNs is passed on
    IS_FREE
    MATTERS_FOR_SPEED  # the loop is slow on an operand with a stride of 0

cdef frozenset COMPARISONS, EXTREMES

cdef Placement placement_of(ufunc, dtype element) except *
cdef tuple plain_comparison(ufunc, list types)
