# The table from a ufunc and its operands' types to NumPy's inner loop.
#
# Part of shortcuts.pyx. It uses:
# - from operands.pxi: CATEGORY_COUNT, dtypes, kinds, PYTHON_INT

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from pyblasdnn._dropins.elementwise.placement cimport (
    COMPARISONS, EXTREMES, Placement, placement_of, plain_comparison,
)
from pyblasdnn._dropins.elementwise.vector_loops cimport fastest_loop
from pyblasdnn._dropins.hooks.strided_loops cimport (
    BoundLoop, NumpyLoop, loop_count, loop_types, loops_of, numpy_loop,
)
from pyblasdnn._runtime.operands cimport KIND_COUNT, KIND_OTHER, Kind, is_integral

from pyblasdnn._dropins.bound_numpy import np


cdef extern from "numpy/ufuncobject.h":
    """
    #define store_finished(place, pointer) __atomic_store_n(place, pointer, __ATOMIC_RELEASE)
    #define load_finished(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
    """
    # Another thread that finds the pointer finds all that it points to.
    void store_finished(PyObject** place, PyObject* pointer)
    PyObject* load_finished(PyObject** place)


cdef enum:
    MOST_INPUTS = 3

cdef object power = np.power
cdef list weak_types = [int, float, complex]  # from PYTHON_INT on


@cython.final
@cython.internal
cdef class Loop:
    """One of NumPy's inner loops, with all that running it needs."""

    cdef NumpyLoop owner  # None if these types are left to NumPy
    cdef BoundLoop bound
    cdef Kind kinds[MOST_INPUTS + 1]  # of each input, and then of the result
    cdef Placement placement
    cdef bytes name
    # Where the ufunc lists this loop, and what it held. mkl_umath, for one, swaps loops at any
    # time.
    cdef void** listed
    cdef void* listed_function

    cdef inline bint was_swapped(self) noexcept:
        return self.listed != NULL and self.listed[0] != self.listed_function


cdef void** listing_of(ufunc, const Kind* wanted, int count) except? NULL:
    """Where a ufunc lists its function for inputs of these kinds, or NULL."""
    cdef int operands = ufunc.nargs
    cdef int index, i, number
    for index in range(loop_count(ufunc)):
        for i in range(count):
            number = loop_types(ufunc)[index * operands + i]
            if number > cnp.NPY_CDOUBLE or kinds[number] != wanted[i]:
                break
        else:
            return &loops_of(ufunc)[index]
    return NULL


@cython.final
@cython.internal
cdef class Table:
    """The loops of one ufunc, each of which NumPy is asked for when it is first needed."""

    cdef object ufunc
    cdef int inputs
    cdef bint takes_third  # as `out`, with no warning
    # By the categories of the first input, and of all the others.
    cdef PyObject* loops[CATEGORY_COUNT][CATEGORY_COUNT]

    def __cinit__(self, ufunc):
        self.ufunc = ufunc
        self.inputs = ufunc.nin
        self.takes_third = ufunc not in EXTREMES

    cdef tuple types_for(self, int first, int others):
        """The categories as `ufunc.resolve_dtypes` wants them."""
        types = []
        for category in [first, others, others][:self.inputs]:
            if category < KIND_COUNT:
                types.append(<object>dtypes[<int>category])
            else:
                types.append(weak_types[category - PYTHON_INT])
        return plain_comparison(self.ufunc, [*types, None])

    cdef Loop resolve(self, int first, int others):
        """Ask NumPy for the loop that it would run."""
        cdef Loop loop = Loop.__new__(Loop)
        if first >= KIND_COUNT and others >= KIND_COUNT and self.ufunc in COMPARISONS:
            return loop  # two Python ints of any size are compared as objects
        cdef NumpyLoop found = numpy_loop(self.ufunc, self.types_for(first, others))
        if found is None:
            return loop
        for i, element in enumerate(found.dtypes):
            if element.num > cnp.NPY_CDOUBLE or kinds[<int>element.num] == KIND_OTHER:
                return loop
            loop.kinds[<int>i] = kinds[<int>element.num]
        if self.ufunc is power and is_integral(loop.kinds[0]):
            return loop  # a negative exponent raises from inside it
        loop.owner = found
        loop.bound = fastest_loop(self.ufunc, found)
        loop.placement = placement_of(self.ufunc, found.dtypes[0])
        loop.name = self.ufunc.__name__.encode()
        loop.listed = listing_of(self.ufunc, loop.kinds, self.inputs)
        if loop.listed:
            loop.listed_function = loop.listed[0]
        return loop

    cdef PyObject* fill(self, int first, int others) except NULL:
        """Enter the loop for these categories in the table, and return it."""
        loop = self.resolve(first, others)
        Py_INCREF(loop)  # for good, since another thread may be running the one that it replaces
        store_finished(&self.loops[first][others], <PyObject*>loop)
        return <PyObject*>loop

    cdef inline Loop find(self, int first, int others):
        """Return the loop for inputs of these categories, or None if NumPy should run it."""
        cdef PyObject* known = load_finished(&self.loops[first][others])
        if known == NULL or (<Loop>known).was_swapped():
            known = self.fill(first, others)
        if (<Loop>known).owner is None:
            return None
        return <Loop>known


cdef dict tables = {}


cdef Table table_for(ufunc):
    """Return the one table of a ufunc."""
    if ufunc not in tables:
        tables[ufunc] = Table(ufunc)
    return tables[ufunc]


cdef inline void run_once(
    const BoundLoop* loop, char** data, Py_ssize_t count, const Py_ssize_t* strides
) noexcept nogil:
    loop.function(loop.context, data, &count, strides, loop.auxiliary)
