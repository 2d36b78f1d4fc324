"""Loops that mix `@` with calls that wake NumPy's or SciPy's own OpenBLAS, and one of small calls
alone.

Each function returns the step to time, which is several turns of its loop, so that stalls count.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Step = Callable[[], NDArray]
NAMES = (
    "power_iteration",
    "gradient_descent",
    "ridge_path",
    "covariance_spectra",
    "gaussian_process",
    "newton_schulz",
)


def _normal(*shape: int) -> NDArray:
    return np.random.default_rng(shape).standard_normal(shape)


def power_iteration() -> Step:
    a, start = _normal(600, 600), _normal(600, 32)

    def run() -> NDArray:
        x = start
        for _ in range(20):
            x = a @ x
            x /= np.linalg.norm(x)
        return x

    return run


def gradient_descent() -> Step:
    x, y = _normal(4000, 200), _normal(4000, 10)

    def run() -> NDArray:
        weights = np.zeros((200, 10))
        for _ in range(10):
            weights -= 1e-4 * np.dot(x.T, x @ weights - y)
        return weights

    return run


def ridge_path() -> Step:
    x, y = _normal(2000, 250), _normal(2000, 4)
    return lambda: np.array(
        [np.linalg.solve(x.T @ x + penalty * np.eye(250), x.T @ y) for penalty in range(1, 6)]
    )


def covariance_spectra() -> Step:
    windows = _normal(5, 1500, 200)
    return lambda: np.array([np.linalg.eigvalsh(x.T @ x / len(x)) for x in windows])


def gaussian_process() -> Step:
    from scipy.linalg import cho_factor, cho_solve

    x, y = _normal(400, 60), _normal(400, 8)

    def posterior(noise: float) -> NDArray:
        kernel = x @ x.T
        return kernel @ cho_solve(cho_factor(kernel + noise * np.eye(400)), y)

    return lambda: np.array([posterior(noise) for noise in (0.5, 1, 2, 4, 8)])


def newton_schulz() -> Step:
    a = _normal(256, 256) / 64 + np.eye(256)

    def run() -> NDArray:
        inverse = np.linalg.solve(np.triu(a), np.eye(256))
        for _ in range(8):
            inverse = inverse @ (2 * np.eye(256) - a.dot(inverse))
            if np.linalg.norm(inverse) > 1e6:
                break
        return inverse

    return run


def small_calls() -> Step:
    start, masses = _normal(8, 3), np.ones(8)

    def run() -> NDArray:
        x, speed = start.copy(), np.zeros((8, 3))
        for _ in range(100):
            gaps = x[None] - x.reshape(8, 1, 3)
            pull = gaps / (np.sqrt((gaps**2).sum(2, keepdims=True)) + 0.1) ** 3
            speed += 0.01 * np.einsum("ijk,j->ik", pull, masses)
            x = np.where(abs(x) < 10, x + 0.01 * speed, 0) - np.dot(masses, x) / masses.sum()
            state = np.concatenate(
                [x.ravel(), np.asarray(speed.T, float).flatten(), np.array([x.max()])]
            )
        return state

    return run


SUBSCRIPTS = {
    "read": "a[i]",
    "write": "a[i] = 1.0",
    "read_two": "b[i, i]",
    "write_two": "b[i, i] = 1.0",
}
SUBSCRIPT_COUNT = 1000


def subscripts(name: str) -> Step:
    names = {"a": np.ones(10**6), "b": np.ones((SUBSCRIPT_COUNT, SUBSCRIPT_COUNT))}
    exec(
        f"def step(a=a, b=b):\n    for i in [7] * {SUBSCRIPT_COUNT}: "
        f"{SUBSCRIPTS[name]}\n    return a[:9]",
        names,
    )
    return names["step"]
