"""20,000 Kalman filters that track position and velocity in three dimensions, in plain NumPy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

FILTERS, STEPS = 20_000, 3


def inverse(symmetric: NDArray) -> NDArray:
    """The inverses of a stack of symmetric 3 x 3 matrices, from their cofactors."""
    (a, b, c), (_, d, e), (_, _, f) = symmetric.transpose(1, 2, 0)
    first, second, third = d * f - e * e, c * e - b * f, b * e - c * d
    middle = b * c - a * e
    cofactors = [first, second, third, second, a * f - c * c, middle, third, middle, a * d - b * b]
    determinant = a * first + b * second + c * third
    return (np.array(cofactors) / determinant).T.reshape(-1, 3, 3)


def prepare() -> Callable[[], NDArray]:
    motion, sensor = np.eye(6) + 0.1 * np.eye(6, k=3), np.eye(3, 6)
    drift, noise = 0.01 * np.eye(6), 0.5 * np.eye(3)
    measurements = np.random.default_rng(0).standard_normal((STEPS, FILTERS, 3, 1))

    def track() -> NDArray:
        state, covariance = np.zeros((FILTERS, 6, 1)), np.tile(np.eye(6), (FILTERS, 1, 1))
        for measured in measurements:
            state = motion @ state
            covariance = motion @ covariance @ motion.T + drift
            gain = covariance @ sensor.T @ inverse(sensor @ covariance @ sensor.T + noise)
            state = state + gain @ (measured - sensor @ state)
            covariance = (np.eye(6) - gain @ sensor) @ covariance
        return state

    return track


if __name__ == "__main__":
    work = prepare()
    for _ in range(30):  # long enough that starting Python is a small part
        result = work()
    print(result[0].ravel())
