"""NumPy's one-letter codes of the dtypes that the patch takes.

Two of C's integer types have one size: long and long long, or on Windows int and long. NumPy keeps
them apart, so the one that is not `np.int32` or `np.int64` is left to it.
"""

from numpy import dtype

INT32 = dtype("int32").char
UINT32 = dtype("uint32").char
INT64 = dtype("int64").char
UINT64 = dtype("uint64").char

INDICES = INT32 + INT64
INTEGERS_32 = INT32 + UINT32
INTEGERS_64 = INT64 + UINT64
INTEGERS = "bBhH" + INTEGERS_32 + INTEGERS_64
REALS = "?" + INTEGERS + "fd"
NUMBERS = "?" + INTEGERS + "efdFD"
NUMBERS_BUT_FLOAT16 = NUMBERS.replace("e", "")
