"""One step of a GPT-2-sized decoder for 8 sequences, with cached keys and values, in NumPy."""

from collections.abc import Callable

import numpy as np
from encoder import HEADS, heads, normalised, softmax, weight
from numpy.typing import NDArray

BATCH, WIDTH, CONTEXT, VOCABULARY, LAYERS = 8, 768, 64, 50257, 4


def prepare() -> Callable[[], NDArray]:
    rng = np.random.default_rng(0)
    shapes = [(WIDTH, 3 * WIDTH), (WIDTH, WIDTH), (WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)]
    layers = [[weight(rng, *shape) for shape in shapes] for _ in range(LAYERS)]
    caches = rng.standard_normal((LAYERS, 2, BATCH, HEADS, CONTEXT, WIDTH // HEADS), np.float32)
    embeddings = weight(rng, VOCABULARY, WIDTH)

    def step() -> NDArray:
        x = embeddings[:BATCH, None]
        for (attend, output, up, down), (keys, values) in zip(layers, caches, strict=True):
            query, key, value = map(heads, np.split(normalised(x) @ attend, 3, -1))
            keys[:, :, -1:], values[:, :, -1:] = key, value
            mixed = softmax(query @ keys.mT / (WIDTH / HEADS) ** 0.5) @ values
            x = x + mixed.reshape(x.shape) @ output
            x = x + np.maximum(normalised(x) @ up, 0) @ down
        return normalised(x[:, 0]) @ embeddings.T

    return step


if __name__ == "__main__":
    work = prepare()
    for _ in range(30):  # long enough that starting Python is a small part
        result = work()
    print(result.argmax(-1))
