"""Attempts at the methods of `Generator` and `RandomState` that draw many values at once.

Each checks all its arguments and allocates its result before it touches the generator, so a call
that is declined has used no draw.
"""

cimport numpy as cnp
from libc.math cimport isfinite, signbit
from libc.stdint cimport UINT32_MAX
from numpy cimport ndarray

from pyblasdnn._backends.native.elementary cimport LOG
from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._backends.native.random cimport (
    MASKED_INTEGER, POLAR_NORMAL, SCALED_INTEGER, UNIFORM, ZIGGURAT_NORMAL, Distribution, Method,
    Stream, Ziggurat,
)
from pyblasdnn._dropins.common cimport is_plain_target, new_array
from pyblasdnn._dropins.elementwise.vector_loops cimport kernel_like_libm
from pyblasdnn._dropins.interceptor cimport taken
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.options cimport release_gil_for_bytes, retake_gil
from pyblasdnn._system.libraries cimport find_function, library_of

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.random import tuned

cnp.import_array()

cdef Tuned min_parallel_draws = tuned.min_parallel_draws
cdef Tuned random_task_draws = tuned.random_task_draws

include "sources.pxi"
include "filling.pxi"

cdef object float64 = np.dtype(np.float64)
cdef Ziggurat single_ziggurat, double_ziggurat


def spellings_of(codes):
    """Return dtypes by the ways in which programs usually name them."""
    found = {}
    for each in [np.dtype(code) for code in codes]:
        for spelling in (each.type, each.name, each.char, each.str[1:]):
            found[spelling] = np.dtype(spelling)
    return found


cdef dict FLOATS = spellings_of("fd") | {float: float64}
cdef dict INTEGERS = spellings_of("bBhHiIlLqQ")


cdef cnp.dtype dtype_among(dict known, spelling):
    """The dtype that an argument names, if it is one of those known. Otherwise None."""
    if isinstance(spelling, cnp.dtype):
        spelling = spelling.type if spelling.isnative else None
    return known.get(spelling) if type(spelling) in (type, str) else None


cdef object target_for(size, cnp.dtype element, out):
    """The array to fill, which is `out` or a new one, or else a reason to decline."""
    if out is not None:
        if size is not None or not is_plain_target(out) or out.dtype != element:
            return Declined.OUT
        return out if cnp.PyArray_ISONESEGMENT(out) and out.size else Declined.OUT
    lengths = size if type(size) in (tuple, list) else [size]
    if not lengths or not all([type(length) is int and length > 0 for length in lengths]):
        return Declined.ARGUMENTS
    try:
        return new_array(size, element)
    except (ValueError, MemoryError):
        return Declined.NO_MEMORY


cdef const Ziggurat* ziggurat_for(int item_bytes) except? NULL:
    """NumPy's sampler of normal values, which its module exports, and our tables of it."""
    cdef Ziggurat* kept = &single_ziggurat if item_bytes == 4 else &double_ziggurat
    if kept.sampler:
        return kept
    cdef Ziggurat found
    name = b"random_standard_normal_f" if item_bytes == 4 else b"random_standard_normal"
    cdef void* sampler = find_function(library_of(modules["numpy.random._generator"]), name)
    if sampler == NULL:
        return NULL
    found.sampler = sampler
    simd.random.measure_ziggurat(&found, item_bytes)
    # The sampler goes in last, since another thread takes it to mean that the tables are there.
    found.sampler = kept.sampler
    kept[0] = found
    kept.sampler = sampler
    return kept


cdef object draw(Source source, Distribution* wanted, size, cnp.dtype element, out=None):
    """Fill a result from the source, under its lock."""
    if element is None:
        return Declined.DTYPE
    if source is None or (wanted.method == ZIGGURAT_NORMAL and source.twister):
        return Declined.BIT_GENERATOR
    wanted.item_bytes = element.itemsize
    wanted.log_kernel = kernel_like_libm(LOG)
    if wanted.method == ZIGGURAT_NORMAL:
        wanted.ziggurat = ziggurat_for(wanted.item_bytes)
        if wanted.ziggurat == NULL:
            return Declined.BIT_GENERATOR
    result = target_for(size, element, out)
    if not isinstance(result, ndarray):
        return result

    cdef char* target = (<ndarray>result).data
    cdef Py_ssize_t n = cnp.PyArray_SIZE(result)
    cdef Stream stream
    with source.lock:
        if not source.read(&stream):
            return Declined.BIT_GENERATOR
        with nogil:
            if wanted.method == POLAR_NORMAL:
                fill_in_pairs(<double*>target, n, wanted, &stream, source.spare)
            else:
                fill(target, n, wanted, &stream)
        source.write(&stream)
    return taken(result, "draws", "the bits are made and read in blocks", element)


cdef object draw_standard(Source source, Method method, size, cnp.dtype element, out=None):
    """Draw floats from 0 to 1, or standard normal ones."""
    cdef Distribution wanted
    wanted.method = method
    wanted.is_standard = True
    return draw(source, &wanted, size, element, out)


cdef inline bint is_real(value) except -1:
    """Whether an argument is one number that a double holds."""
    if type(value) is int:
        return value.bit_length() < 53
    return type(value) is float or type(value) is np.float64


cdef object draw_scaled(Source source, Method method, double location, double scale, size):
    """Draw location + scale x, for standard values x."""
    if not isfinite(location) or not isfinite(scale) or signbit(scale):
        return Declined.ARGUMENTS
    cdef Distribution wanted
    wanted.method = method
    wanted.is_standard = False
    wanted.location = location
    wanted.scale = scale
    return draw(source, &wanted, size, float64)


cdef object draw_uniform(Source source, low, high, size):
    if not is_real(low) or not is_real(high):
        return Declined.OPTION
    return draw_scaled(source, UNIFORM, low, <double>high - <double>low, size)


cdef object draw_normal(Source source, Method method, loc, scale, size):
    if not is_real(loc) or not is_real(scale):
        return Declined.OPTION
    return draw_scaled(source, method, loc, scale, size)


cdef object draw_integers(
    Source source, Method method, low, high, bint has_end, size, cnp.dtype element
):
    """Draw integers from `low` to `high`, which is among them only if it `has_end`."""
    if high is None:
        low, high = 0, low
    for bound in (low, high):
        if type(bound) is not int and type(bound) not in INTEGERS:
            return Declined.OPTION
    if element is None:
        return Declined.DTYPE
    lowest = int(low)
    highest = int(high) if has_end else int(high) - 1
    values = 1 << <object>(8 * element.itemsize)
    least = -values // 2 if element.kind == b"i" else 0
    if not least <= lowest < highest < least + values:
        return Declined.ARGUMENTS
    cdef Distribution wanted
    wanted.method = method
    wanted.lowest = lowest % values
    wanted.range = highest - lowest
    return draw(source, &wanted, size, element)


cdef object shuffle_rows(Source source, x):
    """Shuffle an array along its first axis. As in NumPy, a RandomState keeps the GIL."""
    if source is None:
        return Declined.BIT_GENERATOR
    if not is_plain_target(x):
        return Declined.DTYPE
    if x.ndim == 0 or x.size == 0 or len(x) > UINT32_MAX:
        return Declined.LIMITS
    cdef ndarray rows = x
    cdef ndarray row = rows[0, ...]
    if not cnp.PyArray_ISONESEGMENT(row):
        return Declined.LAYOUT
    cdef Py_ssize_t row_bytes = cnp.PyArray_NBYTES(row)
    cdef Stream stream
    with source.lock:
        if not source.read(&stream):
            return Declined.BIT_GENERATOR
        state = release_gil_for_bytes(0 if source.spare else cnp.PyArray_NBYTES(rows))
        simd.random.shuffle(rows.data, rows.shape[0], rows.strides[0], row_bytes, &stream)
        retake_gil(state)
        source.write(&stream)
    return taken(None, "shuffle", "partners are drawn in blocks, and prefetched", rows.dtype)


# ---- Generator


def random(self, /, size=None, dtype=float, out=None):
    """Attempt `Generator.random`."""
    return draw_standard(source_of(self, False), UNIFORM, size, dtype_among(FLOATS, dtype), out)


def standard_normal(self, /, size=None, dtype=float, out=None):
    """Attempt `Generator.standard_normal`."""
    element = dtype_among(FLOATS, dtype)
    return draw_standard(source_of(self, False), ZIGGURAT_NORMAL, size, element, out)


def uniform(self, /, low=0.0, high=1.0, size=None):
    """Attempt `Generator.uniform`."""
    return draw_uniform(source_of(self, False), low, high, size)


def normal(self, /, loc=0.0, scale=1.0, size=None):
    """Attempt `Generator.normal`."""
    return draw_normal(source_of(self, False), ZIGGURAT_NORMAL, loc, scale, size)


def integers(self, /, low, high=None, size=None, dtype=np.int64, endpoint=False):
    """Attempt `Generator.integers`."""
    if type(endpoint) is not bool:
        return Declined.ARGUMENTS
    element = dtype_among(INTEGERS, np.intp if dtype is int else dtype)
    return draw_integers(source_of(self, False), SCALED_INTEGER, low, high, endpoint, size, element)


def shuffle(self, x, /):
    """Attempt `Generator.shuffle`."""
    return shuffle_rows(source_of(self, False), x)


# ---- RandomState


def random_sample(self, /, size=None):
    """Attempt `RandomState.random_sample`."""
    return draw_standard(source_of(self, True), UNIFORM, size, float64)


def legacy_standard_normal(self, /, size=None):
    """Attempt `RandomState.standard_normal`."""
    return draw_standard(source_of(self, True), POLAR_NORMAL, size, float64)


def legacy_uniform(self, /, low=0.0, high=1.0, size=None):
    """Attempt `RandomState.uniform`."""
    return draw_uniform(source_of(self, True), low, high, size)


def legacy_normal(self, /, loc=0.0, scale=1.0, size=None):
    """Attempt `RandomState.normal`."""
    return draw_normal(source_of(self, True), POLAR_NORMAL, loc, scale, size)


def randint(self, /, low, high=None, size=None, dtype=int):
    """Attempt `RandomState.randint`, for which `int` means C's long."""
    element = dtype_among(INTEGERS, "l" if dtype is int else dtype)
    return draw_integers(source_of(self, True), MASKED_INTEGER, low, high, False, size, element)


def legacy_shuffle(self, x, /):
    """Attempt `RandomState.shuffle`."""
    return shuffle_rows(source_of(self, True), x)
