"""Why a call was left to NumPy or SciPy. An attempt gives one of these in place of a result."""

from enum import Enum


class Declined(Enum):
    """A reason. The values are for users: `trace()` and the report show them."""

    TOO_SMALL = "too small to gain"
    NOT_NDARRAY = "not plain ndarrays"
    DTYPE = "this dtype is not accelerated"
    MIXED_DTYPES = "mixed dtypes"
    UNALIGNED = "unaligned or byte-swapped"
    ARGUMENTS = "rare or invalid arguments"
    OPTION = "an option that our kernel does not have"
    SHAPES = "shapes that do not match, are empty or have one item"
    EMPTY = "an empty or 0-d array"
    LIMITS = "more axes, operands or items than our kernel takes"
    UNWRITABLE = "the target is read-only, or overlaps itself"
    OVERLAP = "the target may overlap an operand"
    UNSORTED = "the table is not in order, or has NaNs"
    CHANGED = "another thread changed an operand meanwhile"
    LAYOUT = "a rare memory order"
    OUT = "out differs from the result in dtype, shape or order, or overlaps an operand"
    NO_COPY = "nothing is copied"
    NO_MEMORY = "no memory for the result or for working"
    SPECIAL_VALUES = (
        "NaN, -0.0, values out of range or floating-point errors, "
        "which the original has its own way with"
    )
    ONE_THREAD = "only one thread is allowed"
    NOT_THREAD_SAFE = "its loop may call Python or report errors, so it stays on one thread"
    NO_FASTER = "the original is as fast for these operands"
    SETTINGS = (
        "the program has changed the floating-point mode, "
        "or NumPy's promotion, buffer size or loops"
    )
    INTERPRETER = "called in a sub-interpreter"
    BUSY_THREAD = "another Python thread is busy, and each of our tasks would wait for the GIL"
    EMPTY_ROWS = "many rows of the matrix are empty, and SciPy leaves their zeros untouched"
    LIBRARY_THREADS = (
        "LAPACK may start threads of its own, which could change its bits or clash with ours"
    )
    PEAK = "each thread would need too much memory of its own"
    UNPROVEN = "our bits are not yet shown to be the original's in this process"
    CONVERSIONS = "arguments that SciPy must convert or judge"
    BIT_GENERATOR = "a bit generator whose stream we do not follow"


# Python 3.11 finds a member through a descriptor written in Python, which takes longer than a small
# call.
for _member in Declined:
    type.__setattr__(Declined, _member.name, _member)


class Declining(Exception):
    """Carries a reason out of an attempt's helpers. The interceptor catches it."""


# What a user can do about it, for the report.
ADVICE = {
    Declined.TOO_SMALL: "batch such calls into larger ones",
    Declined.NOT_NDARRAY: "pass np.asarray() of a subclass or list",
    Declined.DTYPE: "see the manual for those that are",
    Declined.MIXED_DTYPES: "cast the operands to one",
    Declined.UNALIGNED: "astype() them to a native dtype once",
    Declined.LAYOUT: "keep the operands in C order",
    Declined.OUT: "leave it out",
    Declined.ONE_THREAD: "see get_num_threads()",
    Declined.CONVERSIONS: "pass arrays of the routine's dtype",
    Declined.SPECIAL_VALUES: "remove such values first",
    Declined.NOT_THREAD_SAFE: "use floats, or the default error state",
    Declined.PEAK: "work on shorter lines",
    Declined.BIT_GENERATOR: "use np.random.default_rng()",
}
