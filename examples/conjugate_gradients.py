"""Conjugate gradients on a dense positive definite system, in plain NumPy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

SIZE, ITERATIONS = 2000, 30


def prepare() -> Callable[[], NDArray]:
    rng = np.random.default_rng(0)
    noise, wanted = rng.standard_normal((SIZE, SIZE)), rng.standard_normal(SIZE)
    matrix = (noise + noise.T) / (4 * SIZE**0.5) + np.eye(SIZE)

    def solve() -> NDArray:
        x, residual, direction = np.zeros(SIZE), wanted.copy(), wanted.copy()
        error = residual @ residual
        for _ in range(ITERATIONS):
            moved = matrix @ direction
            step = error / (direction @ moved)
            x += step * direction
            residual -= step * moved
            error, previous = residual @ residual, error
            direction = residual + error / previous * direction
        return x

    return solve


if __name__ == "__main__":
    work = prepare()
    for _ in range(30):  # long enough that starting Python is a small part
        result = work()
    print(result[:4])
