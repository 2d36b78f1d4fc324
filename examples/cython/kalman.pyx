# cython: boundscheck=False, wraparound=False
"""A Kalman filter.

Its products are tiny, so they go to cython_api, whose own kernels start sooner than BLAS's.
"""

import numpy as np

from pyblasdnn cimport cython_api as pb
from pyblasdnn cimport cython_lapack as lapack


def filter(
    const double[:, ::1] transition,
    const double[:, ::1] process_noise,
    const double[:, ::1] observation,
    const double[:, ::1] observation_noise,
    const double[:, ::1] measurements,
):
    """Return the mean of the state after each measurement, starting from zeros with a covariance of
    1.

    With F the transition and H the observation, the state is x = F @ x + noise, and a measurement H
    @ x + noise.
    """
    cdef Py_ssize_t states = transition.shape[0]
    cdef Py_ssize_t outputs = observation.shape[0]
    cdef Py_ssize_t step, i, j
    if process_noise.shape[0] != states or process_noise.shape[1] != states:
        raise ValueError("the process noise must have the shape of the transition")
    if (
        not observation_noise.shape[0]
        == observation_noise.shape[1]
        == measurements.shape[1]
        == outputs
    ):
        raise ValueError(
            "the observation noise and each measurement must have a row "
            "for each of the observation's"
        )
    result = np.zeros((measurements.shape[0], states))
    cdef double[:, ::1] means = result
    cdef double[::1] mean = np.zeros(states)
    cdef double[::1] predicted = np.empty(states)
    cdef double[:, ::1] covariance = np.eye(states)
    cdef double[:, ::1] moved = np.empty((states, states))
    cdef double[:, ::1] cross = np.empty((outputs, states))  # H @ covariance
    cdef double[:, ::1] gain = np.empty((outputs, states))  # the Kalman gain, transposed
    cdef double[:, ::1] spread = np.empty((outputs, outputs))  # the covariance of the innovation
    cdef double[::1] innovation = np.empty(outputs)
    cdef int failures = 0

    with nogil:
        for step in range(measurements.shape[0]):
            # Predict: mean = F @ mean, and covariance = F @ covariance @ F.T + process_noise.
            failures += pb.dgemv(pb.NO_TRANS, 1, transition, mean, 0, predicted)
            failures += pb.dgemm(pb.NO_TRANS, pb.NO_TRANS, 1, transition, covariance, 0, moved)
            for i in range(states):
                for j in range(states):
                    covariance[i, j] = process_noise[i, j]
            failures += pb.dgemm(pb.NO_TRANS, pb.TRANS, 1, moved, transition, 1, covariance)

            # Weigh: gain = solve(H @ covariance @ H.T + observation_noise, H @ covariance).
            failures += pb.dgemm(pb.NO_TRANS, pb.NO_TRANS, 1, observation, covariance, 0, cross)
            for i in range(outputs):
                innovation[i] = measurements[step, i]
                for j in range(outputs):
                    spread[i, j] = observation_noise[i, j]
                for j in range(states):
                    gain[i, j] = cross[i, j]
            failures += pb.dgemm(pb.NO_TRANS, pb.TRANS, 1, cross, observation, 1, spread)
            failures += lapack.dposv(lapack.LOWER, spread, gain) != 0

            # Correct: mean += gain.T @ (measurement - H @ mean), and covariance -= gain.T @ H @
            # covariance.
            failures += pb.dgemv(pb.NO_TRANS, -1, observation, predicted, 1, innovation)
            failures += pb.dgemv(pb.TRANS, 1, gain, innovation, 1, predicted)
            failures += pb.dgemm(pb.TRANS, pb.NO_TRANS, -1, gain, cross, 1, covariance)
            if failures:
                break
            for i in range(states):
                means[step, i] = mean[i] = predicted[i]
    if failures:
        raise ValueError("the shapes do not match, or a covariance is not positive definite")
    return result
