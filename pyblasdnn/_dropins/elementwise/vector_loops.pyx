"""Inner loops for exp, log, pow, sin and cos in float64, where NumPy's call glibc item by item.

Each runs our kernel, and hands the items that it doubts to NumPy's own loop. Calls of every size
use them, on the team or through a shortcut. elementary.h says why the bits are the same.
"""

cimport numpy as cnp
from libc.stdint cimport uint16_t, uint64_t
from libc.string cimport memcmp, memcpy

from numpy._core import _multiarray_umath

from pyblasdnn._backends.native.elementary cimport (
    COS, ELEMENTARY_BLOCK, ELEMENTARY_COUNT, EXP, LOG, POW, SIN,
)
from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._dropins.hooks.strided_loops cimport runs_as_usual
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._system.libraries cimport has_known_libm

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.elementwise import tuned

cdef Tuned min_vector_function_items = tuned.min_vector_function_items


cdef enum:
    PROOF_BLOCKS = 8
    BLOCKS_AFTER_DOUBT = 15  # go straight to NumPy's loop, after one that was mostly doubtful

cdef enum Verdict:
    UNTRIED, SAME, DIFFERENT

# One argument or the result, from some item on.
cdef struct Run:
    char* data
    Py_ssize_t stride

cdef struct Operands:
    Run x, y, out  # y is x again, but for pow

cdef bint is_libm_known = has_known_libm()
cdef bint is_on = False
cdef Verdict verdicts[<int>ELEMENTARY_COUNT]


def calls_libm(ufunc):
    """Whether NumPy's float64 loop calls libm. With AVX-512 it has its own, but for sin and cos."""
    loops = getattr(_multiarray_umath, "__cpu_targets_info__", {}).get(ufunc.__name__, {})
    target = loops.get("d" * ufunc.nargs, {}).get("current", "")
    return ufunc in (np.sin, np.cos) or not ("AVX512" in target or "X86_V4" in target)


cdef dict functions = {np.exp: EXP, np.log: LOG, np.power: POW, np.sin: SIN, np.cos: COS}
functions = {ufunc: function for ufunc, function in functions.items() if calls_libm(ufunc)}


cdef ElementaryKernel kernel_like_libm(Elementary function) noexcept nogil:
    """The kernel of a function, or NULL if this CPU or this libm has none."""
    if is_libm_known:
        return simd.elementary[<int>function]
    return NULL


cdef inline double* item_of(Run run, Py_ssize_t index) noexcept nogil:
    return <double*>(run.data + index * run.stride)


cdef inline Run dense_run(const double* items) noexcept nogil:
    return Run(<char*>items, sizeof(double))


cdef inline void advance(Operands* operands, Py_ssize_t count) noexcept nogil:
    operands.x.data += count * operands.x.stride
    operands.y.data += count * operands.y.stride
    operands.out.data += count * operands.out.stride


cdef inline void call_numpy(
    const BoundLoop* loop, Elementary function, Operands operands, Py_ssize_t n
) noexcept nogil:
    """Run NumPy's own loop."""
    cdef char* data[3]
    cdef Py_ssize_t[3] strides = [operands.x.stride, operands.y.stride, operands.out.stride]
    data[:] = [operands.x.data, operands.y.data, operands.out.data]
    cdef int first = 0 if function == POW else 1
    loop.function(loop.context, data + first, &n, strides + first, loop.auxiliary)


cdef inline const double* as_dense(Run run, int n, double* room) noexcept nogil:
    """The next n items side by side: where they lie, or else in the room given."""
    cdef int i
    if run.stride == sizeof(double):
        return <double*>run.data
    for i in range(n):
        room[i] = item_of(run, i)[0]
    return room


cdef int run_block(
    const BoundLoop* loop, Elementary function, Operands operands, int n
) noexcept nogil:
    """Compute up to a block of results. Returns how many of them were left to NumPy's loop."""
    cdef double room_x[ELEMENTARY_BLOCK]
    cdef double room_y[ELEMENTARY_BLOCK]
    cdef double room_out[ELEMENTARY_BLOCK]
    cdef uint16_t doubtful[ELEMENTARY_BLOCK]
    cdef const double* x = as_dense(operands.x, n, room_x)
    cdef const double* y = x
    if function == POW:
        y = as_dense(operands.y, n, room_y)
    cdef double* results = <double*>operands.out.data
    if operands.out.stride != sizeof(double) or results == x or results == y:
        results = room_out
    cdef int count = simd.elementary[<int>function](results, x, y, n, doubtful)

    # The doubtful arguments move to the front of their rooms, and their results replace x.
    cdef int i
    for i in range(count):
        room_x[i] = x[doubtful[i]]
    cdef Operands left = Operands(dense_run(room_x), dense_run(room_x), dense_run(room_x))
    if function == POW:
        for i in range(count):
            room_y[i] = y[doubtful[i]]
        left.y = dense_run(room_y)
    call_numpy(loop, function, left, count)
    for i in range(count):
        results[doubtful[i]] = room_x[i]

    if operands.out.stride != sizeof(double):
        for i in range(n):
            item_of(operands.out, i)[0] = results[i]
    elif results == room_out:
        memcpy(operands.out.data, results, n * sizeof(double))
    return count


cdef Verdict compare_with_numpy(const BoundLoop* loop, Elementary function) noexcept nogil:
    """Try a few thousand arguments both ways, since another libm may have been preloaded."""
    cdef double x[ELEMENTARY_BLOCK]
    cdef double ours[ELEMENTARY_BLOCK]
    cdef double theirs[ELEMENTARY_BLOCK]
    cdef Operands operands = Operands(dense_run(x), dense_run(x), dense_run(ours))
    cdef uint64_t bits = 1
    cdef int i
    for _ in range(PROOF_BLOCKS):
        for i in range(ELEMENTARY_BLOCK):
            bits = bits * 6364136223846793005ULL + 1
            x[i] = 0.01 + bits / 2e18
        operands.out = dense_run(ours)
        run_block(loop, function, operands, ELEMENTARY_BLOCK)
        operands.out = dense_run(theirs)
        call_numpy(loop, function, operands, ELEMENTARY_BLOCK)
        if memcmp(ours, theirs, sizeof(ours)):
            return DIFFERENT
    return SAME


cdef inline bint suits_kernel(
    const BoundLoop* loop, Elementary function, Operands operands, Py_ssize_t n
) noexcept nogil:
    """Whether a run is long enough, and NumPy would give it to libm."""
    if n < min_vector_function_items.value or not is_on or kernel_like_libm(function) == NULL:
        return False
    if function == POW and operands.y.stride == 0:
        if item_of(operands.y, 0)[0] in (-1, 0, 0.5, 1, 2):
            return False  # NumPy has quicker formulas for these
    if verdicts[<int>function] == UNTRIED:
        verdicts[<int>function] = compare_with_numpy(loop, function)
    return verdicts[<int>function] == SAME


cdef int run_in_vectors(
    void* context, char** data, const Py_ssize_t* count, const Py_ssize_t* strides, void* auxiliary
) noexcept nogil:
    """The loop. Its context is NumPy's own, and `auxiliary` says which function that is."""
    cdef const BoundLoop* loop = <BoundLoop*>context
    cdef Elementary function = <Elementary><size_t>auxiliary
    cdef int inputs = 2 if function == POW else 1
    cdef Operands operands = Operands(
        Run(data[0], strides[0]),
        Run(data[inputs - 1], strides[inputs - 1]),
        Run(data[inputs], strides[inputs]),
    )
    cdef Py_ssize_t left = count[0]
    cdef Py_ssize_t n
    if not suits_kernel(loop, function, operands, left):
        return loop.function(loop.context, data, count, strides, loop.auxiliary)
    cdef bint is_doubtful = False
    while left:
        if is_doubtful:
            n = min(left, BLOCKS_AFTER_DOUBT * ELEMENTARY_BLOCK)
            call_numpy(loop, function, operands, n)
            is_doubtful = False
        else:
            n = min(left, ELEMENTARY_BLOCK)
            is_doubtful = 2 * run_block(loop, function, operands, n) > n
        advance(&operands, n)
        left -= n
    return 0


cdef bint may_have_vector_loop(ufunc) except -1:
    """Whether the row is on, and has a kernel for this ufunc."""
    return is_on and ufunc in functions and kernel_like_libm(functions[ufunc]) != NULL


cdef bint has_vector_loop(ufunc, NumpyLoop loop) except -1:
    """Whether a loop of ours can stand in for this one of NumPy's."""
    if ufunc not in functions or (<cnp.dtype>loop.dtypes[0]).type_num != cnp.NPY_DOUBLE:
        return False
    return runs_as_usual(ufunc)


cdef BoundLoop fastest_loop(ufunc, NumpyLoop loop) except *:
    """Return our loop if there is one, and else NumPy's. It serves for as long as `loop` lives."""
    if has_vector_loop(ufunc, loop):
        return BoundLoop(run_in_vectors, &loop.bound, <void*><size_t>functions[ufunc])
    return loop.bound


def install():
    """Let the loops use their kernels."""
    global is_on
    is_on = True


def remove():
    """Have the loops pass every run on to NumPy's."""
    global is_on
    is_on = False


def functions_in_vectors():
    """Return the names of the ufuncs whose kernels are in use, or will be."""
    return [
        ufunc.__name__
        for ufunc, function in functions.items()
        if may_have_vector_loop(ufunc) and verdicts[<int>function] != DIFFERENT
    ]
