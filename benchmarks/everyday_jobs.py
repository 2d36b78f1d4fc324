"""Programs whose arrays are small or fit the cache, as in teaching code, solvers' callbacks and
first simulations.

Each function prepares seeded inputs, and returns the step to time.
"""

import numpy as np
from numpy.typing import NDArray

from field_jobs import Step

SMALL = (
    "lorenz_runge_kutta",
    "metropolis_fit",
    "nelder_mead",
    "kalman_track",
    "softmax_minibatches",
)
MID_SIZE = ("shallow_water", "phase_separation", "charged_particles", "mixing_channels")

# Up to about 1,000 items


def lorenz_runge_kutta() -> Step:
    """The Lorenz 96 model on 40 cells."""
    cells = np.arange(40)
    ahead, behind, far_behind = (cells + 1) % 40, cells - 1, cells - 2

    def slope(x: NDArray) -> NDArray:
        return (x[ahead] - x[far_behind]) * x[behind] - x + 8.0

    def run() -> NDArray:
        x, dt = 8 + np.sin(cells), 0.01
        for _ in range(3000):
            a = slope(x)
            b = slope(x + dt / 2 * a)
            c = slope(x + dt / 2 * b)
            x = x + dt / 6 * (a + 2 * b + 2 * c + slope(x + dt * c))
        return x

    return run


def metropolis_fit() -> Step:
    """A Markov chain that fits a decay to 100 readings."""
    times = np.linspace(0, 1, 100)
    seen = 2 * np.exp(-3 * times) + np.random.default_rng(0).normal(0, 0.1, 100)

    def log_likelihood(p: NDArray) -> float:
        return -0.5 * np.sum((seen - p[0] * np.exp(-p[1] * times)) ** 2 / 0.01)

    def run() -> NDArray:
        rng, p, chain = np.random.default_rng(1), np.ones(2), []
        level = log_likelihood(p)
        for _ in range(6000):
            proposal = p + 0.05 * rng.normal(size=2)
            new_level = log_likelihood(proposal)
            if np.log(rng.random()) < new_level - level:
                p, level = proposal, new_level
            chain.append(p)
        return np.array(chain)

    return run


def nelder_mead() -> Step:
    """SciPy's simplex search on Rosenbrock's valley."""
    from scipy import optimize

    def valley(x: NDArray) -> float:
        return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)

    return lambda: (
        optimize.minimize(valley, np.zeros(10), method="Nelder-Mead", options={"maxiter": 2000}).x
    )


def kalman_track() -> Step:
    """One Kalman filter with four states."""
    move, observe, identity = np.eye(4) + np.eye(4, k=2), np.eye(2, 4), np.eye(4)
    readings = np.random.default_rng(0).normal(size=(3000, 2))

    def run() -> NDArray:
        x, spread = np.zeros(4), identity
        for z in readings:
            x, spread = move @ x, move @ spread @ move.T + 0.01 * identity
            gain = spread @ observe.T @ np.linalg.inv(observe @ spread @ observe.T + np.eye(2))
            x, spread = x + gain @ (z - observe @ x), (identity - gain @ observe) @ spread
        return x

    return run


def softmax_minibatches() -> Step:
    """A linear classifier, trained on batches of 16."""
    rng = np.random.default_rng(0)
    features, labels = (
        rng.normal(size=(2000, 16, 20)).astype("f4"),
        rng.integers(5, size=(2000, 16)),
    )

    def run() -> NDArray:
        weight, bias = np.zeros((20, 5), "f4"), np.zeros(5, "f4")
        for x, y in zip(features, labels, strict=True):
            scores = x @ weight + bias
            p = np.exp(scores - scores.max(axis=1, keepdims=True))
            p /= p.sum(axis=1, keepdims=True)
            p[np.arange(16), y] -= 1
            weight -= 0.01 * (x.T @ p)
            bias -= 0.01 * p.mean(axis=0)
        return weight

    return run


# From 2,000 to 65,000 items


def shallow_water() -> Step:
    """Slices of a 50 x 50 grid."""
    y, x = np.mgrid[-1:1:50j, -1:1:50j]
    drop = np.exp(-30 * (x**2 + y**2))

    def run() -> NDArray:
        h, u, v, dt = 1 + 0.1 * drop, np.zeros_like(drop), np.zeros_like(drop), 0.05
        for _ in range(1000):
            u[1:-1, 1:-1] -= dt * ((h[1:-1, 2:] - h[1:-1, :-2]) / 2 + 0.1 * u[1:-1, 1:-1])
            v[1:-1, 1:-1] -= dt * ((h[2:, 1:-1] - h[:-2, 1:-1]) / 2 + 0.1 * v[1:-1, 1:-1])
            east, north = h * u, h * v
            h[1:-1, 1:-1] -= (
                dt / 2 * (east[1:-1, 2:] - east[1:-1, :-2] + north[2:, 1:-1] - north[:-2, 1:-1])
            )
            h[0], h[-1], h[:, 0], h[:, -1] = h[1], h[-2], h[:, 1], h[:, -2]
        return h

    return run


def phase_separation() -> Step:
    """A periodic 128 x 128 grid."""
    start = np.random.default_rng(0).uniform(-0.1, 0.1, (128, 128))

    def laplacian(c: NDArray) -> NDArray:
        return np.roll(c, 1, 0) + np.roll(c, -1, 0) + np.roll(c, 1, 1) + np.roll(c, -1, 1) - 4 * c

    def run() -> NDArray:
        c = start
        for _ in range(500):
            c = c + 0.01 * laplacian(c * (c**2 - 1) - 0.5 * laplacian(c))
        return c

    return run


def charged_particles() -> Step:
    """All pairs of 120 particles."""
    start = np.random.default_rng(0).normal(size=(120, 3))

    def run() -> NDArray:
        position, velocity = start.copy(), np.zeros_like(start)
        for _ in range(300):
            apart = position[:, None] - position
            distance = np.sqrt((apart**2).sum(axis=2) + 0.01)
            velocity += 0.001 * (
                (apart / (distance * distance**2)[..., None]).sum(axis=1) - 20 * position
            )
            position += 0.01 * velocity
        return position

    return run


def mixing_channels() -> Step:
    """Planes of a 90 x 200 x 8 array, read and written one at a time."""
    start = np.random.default_rng(0).random((90, 200, 8))

    def run() -> NDArray:
        field = start.copy()
        for _ in range(60):
            total = field.sum(axis=2)
            for k in range(8):
                field[:, :, k] = 0.9 * np.roll(field[:, :, k], k - 4, axis=k % 2) + 0.1 * total / 8
            field = np.clip(field, 0.01, 0.99)
        return field

    return run
