"""Why a call was left to NumPy or SciPy. An attempt returns one of these in place of a result."""

from enum import Enum


class Declined(Enum):
    """The values are for users: `trace()` and the report show them."""

    TOO_SMALL = "too small to gain; batch such calls into larger ones"
    NOT_NDARRAY = "not plain ndarrays; np.asarray() of a subclass or list would be taken"
    DTYPE = "this dtype is not accelerated; float32 and float64 are"
    MIXED_DTYPES = "mixed dtypes; cast the operands to one"
    UNALIGNED = "unaligned or byte-swapped; astype() to a native dtype would be taken"
    ARGUMENTS = "rare or invalid arguments, such as where= or dtype="
    SHAPES = "empty, scalar or mismatched shapes"
    LAYOUT = "a rare memory order; C-ordered operands would be taken"
    OUT = "out does not match the result, or overlaps an operand; leave it out"
    NO_COPY = "nothing is copied"
    NO_MEMORY = "no memory for the result or for working"
    SPECIAL_VALUES = "NaN, -0.0 or floating-point errors, which the original handles in its own way"
    ONE_THREAD = "only one thread is allowed; see get_num_threads()"
    NOT_THREAD_SAFE = "its loop may call Python or report errors, so it stays on one thread"
    NO_FASTER = "the original is as fast for these operands; nothing to do"
    CONVERSIONS = "operands need SciPy's conversions; pass arrays of the routine's dtype"
