"""Linear blend skinning of a 6,890-vertex mesh in 128 poses, in plain NumPy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

POSES, VERTICES, JOINTS = 128, 6890, 24


def prepare() -> Callable[[], NDArray]:
    rng = np.random.default_rng(0)
    influence = rng.dirichlet(np.ones(JOINTS), VERTICES).astype(np.float32)
    joints = rng.standard_normal((POSES, JOINTS, 16), np.float32)
    rest = rng.standard_normal((VERTICES, 4, 1), np.float32)

    def skin() -> NDArray:
        transforms = (influence @ joints).reshape(POSES, VERTICES, 4, 4)
        return (transforms @ rest)[..., :3, 0]

    return skin


if __name__ == "__main__":
    work = prepare()
    for _ in range(30):  # long enough that starting Python is a small part
        result = work()
    print(result[0, 0])
