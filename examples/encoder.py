"""A small transformer encoder in plain NumPy: python -m pyblasdnn run examples/encoder.py"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

WIDTH, HEADS, LAYERS = 384, 12, 3


def normalised(x: NDArray) -> NDArray:
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-5)


def softmax(x: NDArray) -> NDArray:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def heads(x: NDArray) -> NDArray:
    return x.reshape(*x.shape[:2], HEADS, -1).transpose(0, 2, 1, 3)


def weight(rng: np.random.Generator, rows: int, cols: int) -> NDArray:
    return rng.standard_normal((rows, cols), np.float32) / max(rows, cols) ** 0.5


def prepare() -> Callable[[], NDArray]:
    rng = np.random.default_rng(0)
    shapes = [(WIDTH, WIDTH)] * 4 + [(4 * WIDTH, WIDTH), (WIDTH, 4 * WIDTH)]
    layers = [[weight(rng, *shape) for shape in shapes] for _ in range(LAYERS)]
    tokens = rng.standard_normal((16, 21, WIDTH), np.float32)

    def encode() -> NDArray:
        x = tokens
        for query, key, value, output, up, down in layers:
            scores = heads(x @ query.T) @ heads(x @ key.T).mT / (WIDTH / HEADS) ** 0.5
            mixed = softmax(scores) @ heads(x @ value.T)
            x = normalised(x + mixed.transpose(0, 2, 1, 3).reshape(x.shape) @ output.T)
            x = normalised(x + np.maximum(x @ up.T, 0) @ down.T)
        return x

    return encode


if __name__ == "__main__":
    work = prepare()
    for _ in range(30):  # long enough that starting Python is a small part
        result = work()
    print(result[0, 0, :4])
