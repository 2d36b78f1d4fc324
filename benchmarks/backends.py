"""Each call on each backend: the time of our own kernel over that of BLAS and of oneDNN."""

import inspect
import re
from statistics import median
from timeit import Timer

import numpy as np

import pyblasdnn
from pyblasdnn._cli.bench.timing import seconds_per_call

# A call, and the shapes and the dtype of its operands a, b and c.
CASES = [
    *(("gemm(a, b, out=c", [(side, side)] * 3, "float32") for side in (16, 128, 512, 2048)),
    *(
        ("gemm(a, b, out=c", [(side, side)] * 3, dtype)
        for side, dtype in ((1024, "float64"), (1024, "complex128"))
    ),
    ("batched_gemm(a, b, out=c", [(10_000, 8, 8)] * 3, "float32"),
    *(("gemv(a, b, out=c", [(side, side), (side,), (side,)], "float32") for side in (256, 4096)),
    ("gemv(a, b, trans=True, out=c", [(4096, 4096), (4096,), (4096,)], "float64"),
    *(("axpy(1e-9, a, b", [(length,)] * 2, "float32") for length in (10_000, 4_000_000)),
    ("sum([a, b], out=c", [(4_000_000,)] * 3, "float32"),
    ("concat([a, b], 1, out=c", [(2000, 1000), (2000, 1000), (2000, 2000)], "float32"),
    ("split(a, 2, 1, out=[b, c]", [(2000, 2000), (2000, 1000), (2000, 1000)], "float32"),
    ("transpose(a, out=b", [(2000, 2000)] * 2, "float32"),
]


def _row(call: str, shapes: list[tuple[int, ...]], dtype: str, rounds: int) -> list[str]:
    names = dict(inspect.getmembers(pyblasdnn)) | {
        name: np.ones(shape, dtype) for name, shape in zip("abc", shapes, strict=False)
    }
    statements = {
        backend: f"{call}, backend={backend!r})" for backend in ("auto", "native", "blas", "onednn")
    }
    with pyblasdnn.trace() as calls:
        Timer(statements["auto"], globals=names).timeit(1)
    row = [f"{call.partition('(')[0]}, {' x '.join(map(str, shapes[0]))} {dtype}", calls[0].backend]
    for backend in ("blas", "onednn"):
        try:
            turns = [
                [seconds_per_call(statements[each], names) for each in ("native", backend)]
                for _ in range(rounds)
            ]
            row.append(f"{median(ours / theirs for ours, theirs in turns):.2f}")
        except NotImplementedError:
            row.append("")
    return row


def measure(pattern: str, rounds: int) -> list[list[str]]:
    return [
        _row(*case, rounds)
        for case in CASES
        if re.search(pattern, f"backends {case[0]}", re.IGNORECASE)
    ]
