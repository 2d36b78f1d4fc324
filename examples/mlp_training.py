"""Stochastic gradient descent on a two-layer classifier, in plain NumPy."""

from collections.abc import Callable

import numpy as np
from encoder import softmax, weight
from numpy.typing import NDArray

BATCHES, BATCH, FEATURES, HIDDEN, CLASSES, RATE = 20, 128, 784, 256, 10, 0.05


def prepare() -> Callable[[], NDArray]:
    rng = np.random.default_rng(0)
    samples = rng.standard_normal((BATCHES, BATCH, FEATURES), np.float32)
    labels = samples[..., :CLASSES].argmax(-1)
    initial = weight(rng, FEATURES, HIDDEN), weight(rng, HIDDEN, CLASSES)

    def train() -> NDArray:
        first, second = (layer.copy() for layer in initial)
        for x, label in zip(samples, labels, strict=True):
            hidden = np.maximum(x @ first, 0)
            error = softmax(hidden @ second)
            error[np.arange(BATCH), label] -= 1
            error *= RATE / BATCH
            first -= x.T @ (error @ second.T * (hidden > 0))
            second -= hidden.T @ error
        return second

    return train


if __name__ == "__main__":
    work = prepare()
    for _ in range(30):  # long enough that starting Python is a small part
        result = work()
    print(result[0])
