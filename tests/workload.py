"""Calls on every backend with exactly known results, for tests of threads and processes."""

import numpy as np

import pyblasdnn as pb
from support import HAS_ONEDNN, without_thresholds  # noqa: F401  (for scripts that import *)

MOVE_BACKENDS = ["native", *["onednn"] * HAS_ONEDNN]
PRODUCT_BACKENDS = ["auto", "blas", *MOVE_BACKENDS]
SIDE = 260
LAYERS = [
    pb.nn.Linear(np.eye(SIDE), activation="relu", dtype=d) for d in (None, "bfloat16", "int8")
]


def check_everything(seed=0):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 128, (SIDE, SIDE)).astype("f4")
    x[:, 0] = 127  # so that int8 represents each row exactly
    order = rng.permutation(SIDE)
    shuffle = np.eye(SIDE, dtype="f4")[order]
    for backend in PRODUCT_BACKENDS:
        for dtype in ("f4", "bfloat16", "i1"):
            result = pb.gemm(shuffle.astype(dtype), x.astype(dtype), backend=backend)
            assert np.array_equal(result, x[order])
    for backend in MOVE_BACKENDS:
        assert np.array_equal(pb.sum([x, x, x], backend=backend), 3 * x)
        assert np.array_equal(pb.concat(pb.split(x, 2, 1, backend=backend), 1, backend=backend), x)
        assert np.array_equal(pb.transpose(x, backend=backend), x.T)
    for layer in LAYERS:
        assert np.allclose(layer(x), x)
    assert np.allclose(pb.nn.softmax(x).sum(1), 1)
    assert np.array_equal(pb.colwise_sum(x), x.sum(0))


def small_calls():
    x = np.ones((9, 9), "f4")
    for backend in MOVE_BACKENDS:
        pb.gemm(x, x, out=x.copy(), backend=backend)
        pb.sum([x] * 20, out=x[::-1], scales=[0.05] * 20, backend=backend)
        pb.concat(pb.split(x, 3, backend=backend), out=x, backend=backend)
        pb.transpose(x, out=x, backend=backend)
    pb.batched_gemm([x], [x])
    pb.rowwise_mean(x)
    pb.numpy.stack([x, x])
    LAYERS[2](np.ones(SIDE, "f4"))
