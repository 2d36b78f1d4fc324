"""A problem for each example. Run this file to check their results against plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def plays() -> tuple[Any, NDArray]:
    """How often each of 4,000 users played each of 1,000 songs, and a first guess at 16 factors for
    each song.
    """
    rng = np.random.default_rng(0)
    counts = sparse.csr_array(rng.poisson(0.02, (4000, 1000)).astype(float))
    return counts, 0.1 * rng.normal(size=(1000, 16))


def regression() -> tuple[NDArray, NDArray, float]:
    """1,000 samples of 100 features, of which 10 matter, and a penalty."""
    rng = np.random.default_rng(0)
    x = np.asfortranarray(rng.normal(size=(1000, 100)))
    return x, x[:, :10].sum(1) + rng.normal(size=1000), 50.0


def tracking() -> tuple[NDArray, ...]:
    """A body with a position and a velocity in three dimensions, whose position is measured 5,000
    times.
    """
    rng = np.random.default_rng(0)
    transition = np.eye(6) + 0.1 * np.eye(6, k=3)
    return (
        transition,
        0.01 * np.eye(6),
        np.eye(3, 6),
        np.eye(3),
        rng.normal(size=(5000, 3)).cumsum(0),
    )


def check_als() -> None:
    """The items were solved last, so each satisfies its normal equations."""
    import als

    counts, guess = plays()
    users, items = als.fit(counts, guess)
    confidences = counts.toarray()
    gradient = ((1 + confidences) * (users @ items.T - (confidences > 0))).T @ users + 0.1 * items
    assert abs(gradient).max() < 1e-8 < abs(items).max()


def check_lasso() -> None:
    """At the minimum, no slope exceeds the penalty, and that of each feature in use equals it."""
    import lasso

    x, y, penalty = regression()
    weights = lasso.fit(x, y, penalty)
    slopes = x.T @ (y - x @ weights)
    assert weights[:10].all()
    assert abs(slopes).max() < penalty + 1e-6
    np.testing.assert_allclose(slopes[weights != 0], penalty * np.sign(weights[weights != 0]))


def check_kalman() -> None:
    import kalman

    transition, process_noise, observation, observation_noise, measurements = problem = tracking()
    mean, covariance = np.zeros(6), np.eye(6)
    for measurement, found in zip(measurements, kalman.filter(*problem), strict=True):
        mean = transition @ mean
        covariance = transition @ covariance @ transition.T + process_noise
        gain = (
            covariance
            @ observation.T
            @ np.linalg.inv(observation @ covariance @ observation.T + observation_noise)
        )
        mean = mean + gain @ (measurement - observation @ mean)
        covariance = covariance - gain @ observation @ covariance
        assert abs(found - mean).max() < 1e-8


if __name__ == "__main__":
    for check in (check_als, check_lasso, check_kalman):
        check()
        print(f"{check.__name__}: right")
