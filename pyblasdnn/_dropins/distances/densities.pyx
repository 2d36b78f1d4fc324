"""An attempt at the sum behind `gaussian_kde`. Each task takes a block of places."""

cimport numpy as cnp
from libc.math cimport M_PI, pow
from numpy cimport ndarray

import sys

from pyblasdnn._backends.native.distances cimport Gaussians
from pyblasdnn._backends.native.elementary cimport ELEMENTARY_BLOCK, EXP
from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._dropins.elementwise.vector_loops cimport kernel_like_libm
from pyblasdnn._dropins.interceptor cimport taken
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.operands cimport OK, Status, ceil_div, round_up
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import array, require, require_finite
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.distances import tuned
from pyblasdnn._dropins.type_codes import INT64

cnp.import_array()

cdef Tuned min_dropin_density_pairs = tuned.min_dropin_density_pairs
cdef double LARGEST = 1e100  # so that no square, product or sum overflows

cdef struct Job:
    Gaussians sources
    const double* places  # in columns
    double* totals
    Py_ssize_t task_places


cdef Status estimate_some(void* shared, Py_ssize_t task) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t first = task * job.task_places
    cdef int n = min(job.task_places, job.sources.places_pitch - first)
    simd.distances.add_gaussians(job.totals + first, job.places + first, n, &job.sources)
    return OK


cdef ndarray sum_gaussians(ndarray centres, ndarray weights, ndarray places, double norm):
    """Return the density at each column of `places`, as a column. The arrays are in C order."""
    cdef Py_ssize_t n = places.shape[1]
    cdef ndarray totals = np.zeros((n, 1))
    cdef Job job
    job.sources = Gaussians(
        centres=<double*>centres.data,
        weights=<double*>weights.data,
        count=centres.shape[0],
        depth=centres.shape[1],
        places_pitch=n,
        norm=norm,
        exp_kernel=kernel_like_libm(EXP),
    )
    job.places = <double*>places.data
    job.totals = <double*>totals.data
    cdef int threads = threads_for(<double>n * job.sources.count, min_dropin_density_pairs.value)
    cdef Py_ssize_t tasks = round_up(ceil_div(n, ELEMENTARY_BLOCK), threads)
    job.task_places = round_up(ceil_div(n, tasks), 8)
    with nogil:
        run_tasks(estimate_some, &job, ceil_div(n, job.task_places), threads)
    return totals


def estimate(points, values, xi, cho_cov, dtype, /):
    """Attempt `gaussian_kernel_estimate`: the density at the rows of xi, of weighted points.

    Both are first whitened by the lower triangle of `cho_cov`.
    """
    for x in (points, values, xi, cho_cov):
        require(array(x, "d" + INT64).ndim == 2, Declined.SHAPES)
    require(cho_cov.dtype == values.dtype == np.float64 and dtype == np.float64, Declined.DTYPE)
    count, depth = points.shape
    require(values.shape == (count, 1) and xi.shape[1] == depth, Declined.SHAPES)
    require(cho_cov.shape == (depth, depth), Declined.SHAPES)
    require(cho_cov.flags.writeable and values.flags.writeable, Declined.ARGUMENTS)
    require_finite(points, values, xi, cho_cov, below=LARGEST)
    cdef double norm = pow(2 * M_PI, -depth / 2.0)
    for width in cho_cov.diagonal().tolist():
        require(width > 0, Declined.SPECIAL_VALUES)
        norm /= width
    require(norm < LARGEST, Declined.SPECIAL_VALUES)

    solve_triangular = sys.modules["scipy.linalg"].solve_triangular
    centres = np.ascontiguousarray(solve_triangular(cho_cov, points.T, lower=True).T)
    places = np.ascontiguousarray(solve_triangular(cho_cov, xi.T, lower=True))
    require_finite(centres, places, below=LARGEST)
    totals = sum_gaussians(centres, np.ascontiguousarray(values), places, norm)
    return taken(totals, "gaussians", "each lane takes a place", totals.dtype)
