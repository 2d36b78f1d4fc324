"""pyblasdnn on a Dask cluster: a Linear and our functions in map_blocks, and `@` patched."""

from typing import Any

import dask.array as da
import numpy as np
from distributed import Client
from numpy.typing import NDArray

import pyblasdnn
from pyblasdnn import nn


def set_up_worker() -> None:
    # Dask already runs a task on each core. The patch lasts as long as the worker.
    pyblasdnn.set_num_threads(1)
    pyblasdnn.patch()


def backend_of_matmul() -> str:
    with pyblasdnn.trace() as calls:
        np.ones((32, 32)) @ np.ones((32, 32))
    return calls[0].backend


def local_client() -> Any:
    return Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def scores(client: Any, x: NDArray, weight: NDArray, mixing: NDArray) -> NDArray:
    """``(relu(x @ weight.T) @ mixing).sum(1)``, in blocks of rows."""
    client.register_worker_callbacks(set_up_worker)
    layer = nn.Linear(weight, activation="relu")
    rows = da.from_array(x, chunks=(256, -1))
    hidden = rows.map_blocks(layer, chunks=(rows.chunks[0], len(weight)), meta=x[:0])
    mixed = (hidden @ mixing).rechunk({1: -1})
    return mixed.map_blocks(pyblasdnn.rowwise_sum, drop_axis=1, meta=x[0, :0]).compute()


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    arrays = [rng.standard_normal(shape, np.float32) for shape in ((1000, 64), (32, 64), (32, 8))]
    with local_client() as cluster:
        print(scores(cluster, *arrays)[:4], cluster.run(backend_of_matmul))
