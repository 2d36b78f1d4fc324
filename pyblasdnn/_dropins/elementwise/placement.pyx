"""How the results of a ufunc's loop depend on the runs that it is given.

NumPy's loops choose between vector and scalar code by their strides, and treat the end of a run
apart. Where each result is exact or rounded once, that changes no bit.
"""

from numpy cimport dtype

from pyblasdnn._ops.arrays cimport kind_of_number
from pyblasdnn._runtime.operands cimport KIND_F16, Kind, is_complex, is_floating

from pyblasdnn._dropins.bound_numpy import np

cdef frozenset COMPARISONS = frozenset(
    [np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal]
)
cdef frozenset COMMUTATIVE = frozenset([np.add, np.multiply])
cdef frozenset EXTREMES = frozenset([np.maximum, np.minimum])
cdef frozenset LOGICAL = frozenset(
    [np.logical_and, np.logical_or, np.bitwise_and, np.bitwise_or, np.bitwise_xor]
)
cdef frozenset ROUNDED_ONCE = frozenset([np.subtract, np.divide, np.square, np.sqrt, np.absolute])
cdef frozenset PLAIN = COMMUTATIVE | COMPARISONS | EXTREMES | LOGICAL | ROUNDED_ONCE


cdef Placement placement_of(ufunc, dtype element) except *:
    """Say how the results of a ufunc's loop for this dtype depend on an item's place in a run."""
    cdef Kind kind = kind_of_number(element.type_num)
    if ufunc not in PLAIN or kind == KIND_F16 or (is_complex(kind) and ufunc is not np.add):
        return MATTERS
    if is_floating(kind) and ufunc in EXTREMES:
        return MATTERS_FOR_SPEED
    if is_floating(kind) and ufunc in COMMUTATIVE:
        return MATTERS_FOR_NANS
    return IS_FREE


cdef tuple plain_comparison(ufunc, list types):
    """Return a call's types, where a Python int that is compared with integers has theirs.

    NumPy's own loop for that allows an int of any size. One that fits compares as the array's type.
    """
    if ufunc in COMPARISONS:
        for side in range(2):
            other = types[1 - side]
            if types[side] is int and isinstance(other, dtype) and other.kind in "iu":
                types[side] = other
    return tuple(types)
