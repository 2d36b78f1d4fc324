"""What each library runs for an operation, as its best user would, and how it is checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import prod
from typing import Any

import ml_dtypes  # noqa: F401  (for the name "bfloat16")
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, softmax

from pyblasdnn._system.machine import has_instructions

Names = dict[str, Any]
Shape = tuple[int, ...]

HAS_INSTRUCTIONS = {
    "bfloat16": has_instructions("avx512_bf16"),
    "int8": has_instructions("avx512_vnni") or has_instructions("avx_vnni"),
}
# What a multiply-add costs at the peak, in float32 ones.
MADD_COSTS = {
    "float64": 2,
    "complex64": 4,
    "complex128": 8,
    "bfloat16": 0.5 if HAS_INSTRUCTIONS["bfloat16"] else 1,
    "int8": 0.25 if HAS_INSTRUCTIONS["int8"] else 0.5,
}


@dataclass(frozen=True)
class Operation:
    """Each statement leaves its result in `out`, or is an expression for it."""

    label: str
    inputs: Callable[[], Names]
    statements: dict[str, list[str]]
    is_right: Callable[[Names, Any], bool]
    traffic: float  # bytes read and written
    float32_madds: float = 0  # of another dtype, as many as take the same time at the peak
    setup: dict[str, str] = field(default_factory=dict)
    larger: Callable[[], "Operation"] | None = None  # about ten times the work
    written: float = 0  # the part of the traffic that is written without being read first


@cache
def _pool() -> NDArray:
    return np.random.default_rng(0).standard_normal(1_000_003, np.float32)


def _random(shape: Shape, dtype: str, seed: int = 0) -> NDArray:
    values = np.roll(_pool(), 7919 * seed)[: prod(shape)]
    values = (values * 25).astype(np.int8) if "int" in dtype else values
    return np.resize(values.astype(dtype), shape).copy()


def _close(result: Any, expected: Any, dtype: str) -> bool:
    tolerance = {"float64": 1e-12, "float32": 1e-5, "int8": 1e-12}.get(dtype, 2e-2)
    error = np.linalg.norm(np.asarray(result, np.float64) - expected)
    return bool(error <= tolerance * np.linalg.norm(expected))


def _text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def _bytes(dtype: str, *shapes: Shape) -> int:
    return sum(map(prod, shapes)) * np.dtype(dtype).itemsize


def _tenfold(shape: Shape) -> Shape:
    longest = shape.index(max(shape))
    return (*shape[:longest], 10 * shape[longest], *shape[longest + 1 :])


def product(
    m: int,
    k: int,
    n: int,
    dtype: str,
    batch: int = 0,
    *,
    transposed: bool = False,
    shared: bool = False,
) -> Operation:
    stack = (batch,) if batch else ()
    a_shape, c_shape = (*stack, m, k), (*stack, m, n)
    b_shape = (*(() if shared else stack), *((n, k) if transposed else (k, n)))

    def inputs() -> Names:
        a, b = _random(a_shape, dtype), _random(b_shape, dtype, 1)
        out = np.zeros(c_shape, "int32" if dtype == "int8" else dtype)
        return {"a": a, "b": b.mT if transposed else b, "out": out}

    def is_right(names: Names, result: Any) -> bool:
        # Through a random vector, which costs far less than the product.
        probe = _random((n,), "float64", 2)
        along_k = np.einsum("...kn,n->...k", names["b"], probe, dtype="f8")
        expected = np.einsum("...mk,...k->...m", names["a"], along_k, dtype="f8")
        return _close(np.einsum("...mn,n->...m", result.reshape(c_shape), probe), expected, dtype)

    statements = {
        "ours": [f"{'batched_gemm' if batch else 'gemm'}(a, b, out=out)"],
        "numpy": ["matmul(a, b, out)"],
        "torch": [f"{'matmul' if batch else 'mm'}(a, b, out=out)"],
    }
    setup = {}
    if dtype in ("float32", "float64") and not batch:
        # SciPy is given Fortran order, so that it copies nothing.
        setup["scipy"] = f"gemm = {'s' if dtype == 'float32' else 'd'}gemm; at, ct = a.T, out.T"
        setup["scipy"] += "; bt = b" if transposed else "; bt = b.T"
        statements["scipy"] = [f"gemm(1.0, bt, at, 0.0, ct, {int(transposed)}, 0, 1)"]
    if m * k * n <= 4096 and not batch:
        statements["numpy"].append("a.dot(b, out)")
    if shared:
        statements["numpy"].append(f"matmul(a.reshape(-1, {k}), b, out.reshape(-1, {n}))")
    if dtype == "float16":
        del statements["torch"]
    elif dtype in ("bfloat16", "int8"):
        # NumPy has neither, so its best user goes through float32, exact for these int8 sums.
        statements["numpy"] = ["copyto(out, a.astype('f4') @ b.astype('f4'), 'unsafe')"]
        if dtype == "int8":
            statements["torch"] = ["_int_mm(a, b, out=out)"]

    def larger() -> Operation:
        if batch:
            return product(m, k, n, dtype, 10 * batch, transposed=transposed, shared=shared)
        sides = _tenfold((m, k, n)) if min(m, k, n) < 64 else [round(s * 2.154) for s in (m, k, n)]
        return product(sides[0], sides[1], sides[2], dtype, transposed=transposed)

    label = f"{batch} of " * bool(batch) + f"{m}x{k}x{n}" + " shared" * shared + " b.T" * transposed
    madds = max(batch, 1) * m * k * n * MADD_COSTS.get(dtype, 1)
    out_bytes = _bytes("int32" if dtype == "int8" else dtype, c_shape)
    traffic = _bytes(dtype, a_shape, b_shape) + out_bytes
    return Operation(
        f"{label} {dtype}", inputs, statements, is_right, traffic, madds, setup, larger, out_bytes
    )


def gemv(n: int, dtype: str, *, transposed: bool = False) -> Operation:
    def inputs() -> Names:
        a = _random((n, n), dtype)
        return {
            "a": a.T if transposed else a,
            "x": _random((n,), dtype, 1),
            "out": np.zeros(n, dtype),
        }

    statements = {
        "ours": ["gemv(a, x, out=out)"],
        "numpy": ["a.dot(x, out)"],
        "scipy": [f"gemv(1.0, f, x, 0.0, out, 0, 1, 0, 1, {int(not transposed)}, 1)"],
        "torch": ["mv(a, x, out=out)"],
    }
    return Operation(
        f"gemv {n}{' a.T' * transposed} {dtype}",
        inputs,
        statements,
        lambda v, result: _close(result, np.einsum("ij,j", v["a"], v["x"], dtype="f8"), dtype),
        _bytes(dtype, (n, n)),
        setup={"scipy": f"gemv = get_blas_funcs('gemv', [a]); f = a{'.T' * (not transposed)}"},
        larger=lambda: gemv(round(n * 3.162), dtype, transposed=transposed),
    )


def axpy(n: int, dtype: str) -> Operation:
    return Operation(
        f"axpy {n} {dtype}",
        lambda: {"x": _random((n,), dtype), "out": np.zeros(n, dtype)},
        {
            "ours": ["axpy(0.5, x, out)"],
            "numpy": ["add(out, 0.5 * x, out)"],
            "scipy": [f"axpy(x, out, {n}, 0.5)"],
            "torch": ["out.add_(x, alpha=0.5)"],
        },
        lambda v, result: _close(result, 0.5 * v["x"], dtype),
        2 * _bytes(dtype, (n,)),
        setup={"scipy": "axpy = get_blas_funcs('axpy', [x])"},
        larger=lambda: axpy(10 * n, dtype),
    )


def array_sum(count: int, n: int, dtype: str) -> Operation:
    chain = ["add(xs[0], xs[1], out=out)\nfor x in xs[2:]: add(out, x, out=out)"]
    return Operation(
        f"{count} of {n} {dtype}",
        lambda: {"xs": [_random((n,), dtype, i) for i in range(count)], "out": np.zeros(n, dtype)},
        {"ours": ["sum(xs, out=out)"], "numpy": chain, "torch": chain},
        lambda v, result: _close(result, sum(x.astype("f8") for x in v["xs"]), dtype),
        (count + 1) * _bytes(dtype, (n,)),
        larger=lambda: array_sum(count, 10 * n, dtype),
        written=_bytes(dtype, (n,)),
    )


def join(count: int, shape: Shape, axis: int, dtype: str, *, splits: bool = False) -> Operation:
    def inputs() -> Names:
        whole = _random((*shape[:axis], count * shape[axis], *shape[axis + 1 :]), dtype)
        parts = [part.copy() for part in np.split(whole, count, axis)]
        if splits:
            return {"x": whole, "out": [np.zeros_like(part) for part in parts]}
        return {"xs": parts, "out": np.zeros_like(whole)}

    def is_right(names: Names, result: Any) -> bool:
        parts, whole = (result, names["x"]) if splits else (names["xs"], result)
        return np.array_equal(np.concatenate(parts, axis), whole)

    statements = {
        "ours": [f"concat(xs, {axis}, out=out)"],
        "numpy": [f"concatenate(xs, {axis}, out)"],
        "torch": [f"cat(xs, {axis}, out=out)"],
    }
    if splits:
        cut = f"{':, ' * axis}i * {shape[axis]} : (i + 1) * {shape[axis]}"
        statements = {
            "ours": [f"split(x, {count}, {axis}, out=out)"],
            "numpy": [f"for i, part in enumerate(out): part[...] = x[{cut}]"],
            "torch": [f"split_copy(x, {shape[axis]}, {axis}, out=out)"],
        }
    return Operation(
        f"{'split' if splits else 'concat'} {count} of {_text(shape)} axis {axis} {dtype}",
        inputs,
        statements,
        is_right,
        2 * count * _bytes(dtype, shape),
        larger=lambda: join(count, _tenfold(shape), axis, dtype, splits=splits),
        written=count * _bytes(dtype, shape),
    )


def transpose(shape: Shape, axes: Shape, dtype: str) -> Operation:
    return Operation(
        f"{_text(shape)} to {''.join(map(str, axes))} {dtype}",
        lambda: {"x": _random(shape, dtype), "out": np.zeros([shape[i] for i in axes], dtype)},
        {
            "ours": [f"transpose(x, {axes}, out=out)"],
            "numpy": [f"copyto(out, x.transpose{axes})"],
            "torch": [f"out.copy_(x.permute{axes})"],
        },
        lambda v, result: np.array_equal(result, v["x"].transpose(axes)),
        2 * _bytes(dtype, shape),
        larger=lambda: transpose((10 * shape[0], *shape[1:]), axes, dtype),
        written=_bytes(dtype, shape),
    )


def axis_sum(shape: Shape, axis: int, dtype: str) -> Operation:
    name = "rowwise_sum" if axis else "colwise_sum"
    return Operation(
        f"{name} {_text(shape)} {dtype}",
        lambda: {"x": _random(shape, dtype), "out": np.zeros(shape[1 - axis], dtype)},
        {
            "ours": [f"{name}(x, out=out)"],
            "numpy": [f"x.sum({axis}, out=out)"],
            "torch": [f"sum(x, {axis}, out=out)"],
        },
        # Loose, because NumPy's own running sum down a column drifts.
        lambda v, result: _close(result, v["x"].sum(axis, "f8"), "float16"),
        _bytes(dtype, shape, (shape[1 - axis],)),
        larger=lambda: axis_sum(_tenfold(shape), axis, dtype),
        written=_bytes(dtype, (shape[1 - axis],)),
    )


def fill(shape: Shape, dtype: str) -> Operation:
    return Operation(
        f"fill {_text(shape)} {dtype}",
        lambda: {"out": np.zeros(shape, dtype)},
        {"ours": ["fill(out, 1.5)"], "numpy": ["out.fill(1.5)"], "torch": ["out.fill_(1.5)"]},
        lambda _, result: bool((result == 1.5).all()),
        _bytes(dtype, shape),
        larger=lambda: fill(_tenfold(shape), dtype),
        written=_bytes(dtype, shape),
    )


def rowwise_add(shape: Shape, dtype: str) -> Operation:
    peers = ["add(x, v, out=out)"]
    return Operation(
        f"rowwise_add {_text(shape)} {dtype}",
        lambda: {
            "x": _random(shape, dtype),
            "v": _random(shape[1:], dtype, 1),
            "out": np.zeros(shape, dtype),
        },
        {"ours": ["rowwise_add(x, v, out=out)"], "numpy": peers, "torch": peers},
        lambda v, result: np.array_equal(result, v["x"] + v["v"]),
        2 * _bytes(dtype, shape),
        larger=lambda: rowwise_add(_tenfold(shape), dtype),
        written=_bytes(dtype, shape),
    )


def linear(rows: int, k: int, n: int, dtype: str) -> Operation:
    """Linear with gelu. In low precision, the peer is our own float32 layer."""

    def is_right(names: Names, result: Any) -> bool:
        y = names["x"][:8].astype("f8") @ names["w"].T + names["b"]
        return _close(result[:8], y * ndtr(y), "float32" if dtype == "float32" else "float16")

    layer = "layer = nn.Linear(w, b, activation='gelu', dtype='{}')"
    peer = {"torch": ["nn.functional.gelu(nn.functional.linear(x, w, b))"]}
    return Operation(
        f"{rows}x{k}x{n} {dtype}",
        lambda: {
            "x": _random((rows, k), "float32"),
            "w": _random((n, k), "float32", 1) / k**0.5,
            "b": _random((n,), "float32", 2),
        },
        {"ours": ["layer(x)"]} | (peer if dtype == "float32" else {"our float32": ["layer(x)"]}),
        is_right,
        _bytes(dtype, (n, k)) + _bytes("float32", (rows, k), (rows, n)),
        rows * k * n * MADD_COSTS.get(dtype, 1),
        {"ours": layer.format(dtype), "our float32": layer.format("float32")},
        lambda: linear(10 * rows, k, n, dtype),
    )


def convolution(
    batch: int, inputs: int, outputs: int, space: Shape, size: int, stride: int = 1, groups: int = 1
) -> Operation:
    """With relu, on a channels-last input. PyTorch is timed in both of its layouts."""
    rank, pad = len(space), size // 2
    filters = (outputs, inputs // groups, *[size] * rank)
    result = (batch, outputs, *(-(-length // stride) for length in space))

    def is_right(names: Names, found: Any) -> bool:
        """In its first pixel, where only the kernel's last corner meets the input."""
        corner = (
            names["x"][(0, slice(None), *[slice(size - pad)] * rank)]
            .astype("f8")
            .reshape(groups, 1, -1)
        )
        weights = names["w"][(..., *[slice(pad, None)] * rank)].reshape(
            groups, outputs // groups, -1
        )
        expected = np.maximum((weights * corner).sum(-1).ravel() + names["b"], 0)
        return _close(found[(0, slice(None), *[0] * rank)], expected, "float32")

    call = f"nn.functional.conv{rank}d({{}}, b, {stride}, {pad}, 1, {groups}).relu_()"
    return Operation(
        f"{batch}x{inputs}x{_text(space)} to {outputs}, size {size}, "
        f"stride {stride}, {groups} groups",
        lambda: {
            "x": np.moveaxis(_random((batch, *space, inputs), "float32"), -1, 1),
            "w": _random(filters, "float32", 1) / prod(filters[1:]) ** 0.5,
            "b": _random((outputs,), "float32", 2),
        },
        {"ours": ["layer(x)"], "torch": [call.format("x, last"), call.format("first, w")]},
        is_right,
        _bytes("float32", (batch, inputs, *space), filters, result),
        prod(result) * prod(filters[1:]),
        {
            "ours": f"layer = nn.Conv(w, b, stride={stride}, padding={pad}, "
            f"groups={groups}, activation='relu')",
            "torch": "first, last = x.contiguous(), w.movedim(1, -1).contiguous().movedim(-1, 1)",
        },
        lambda: convolution(10 * batch, inputs, outputs, space, size, stride, groups),
    )


def numpy_product(m: int, k: int, n: int, dtype: str, batch: int = 1) -> Operation:
    """`matmul` in a dtype that only the drop-ins keep, beside NumPy's.

    Integers span their range, and wrap.
    """

    def drawn(*shape: int) -> NDArray:
        rng = np.random.default_rng(shape)
        if "complex" in dtype:
            return (rng.integers(-8, 8, shape) + 1j * rng.integers(-8, 8, shape)).astype(dtype)
        return (
            rng.random(shape) < 0.05
            if dtype == "bool"
            else rng.integers(-(2**63), 2**63, shape).astype(dtype)
        )

    def is_right(names: Names, result: Any) -> bool:
        return np.array_equal(
            result[:, -8:], np.einsum("bik,bkj->bij", names["a"][:, -8:], names["b"])
        )

    return Operation(
        f"{batch} of " * (batch > 1) + f"{m}x{k}x{n} {dtype}",
        lambda: {
            "a": drawn(batch, m, k),
            "b": drawn(batch, k, n),
            "out": np.zeros((batch, m, n), dtype),
        },
        {"ours": ["matmul(a, b, out)"], "numpy": ["matmul(a, b, out)"]},
        is_right,
        batch * _bytes(dtype, (m, k), (k, n), (m, n)),
        batch * m * k * n * MADD_COSTS.get(dtype, 0),
        larger=lambda: numpy_product(m, k, n, dtype, 10 * batch),
        written=batch * _bytes(dtype, (m, n)),
    )


def layer_function(name: str, shape: Shape, dtype: str, axis: int = -1) -> Operation:
    def is_right(names: Names, result: Any) -> bool:
        x = names["x"].astype("f8")
        if name == "layer_norm":
            expected = (x - x.mean(-1, keepdims=True)) / np.sqrt(
                x.var(-1, keepdims=True) + 1e-5
            ) * names["w"] + names["w"]
        else:
            expected = x * ndtr(x) if name == "gelu" else softmax(x, axis)
        return _close(result, expected, dtype)

    ours = {"gelu": "x", "softmax": f"x, {axis}", "layer_norm": "x, w, w"}[name]
    theirs = ours.replace("x, w", "x, w.shape, w")
    return Operation(
        f"{name} {_text(shape)}{' axis 0' * (axis == 0)} {dtype}",
        lambda: {"x": _random(shape, dtype), "w": _random(shape[-1:], dtype, 1)},
        {"ours": [f"nn.{name}({ours})"], "torch": [f"nn.functional.{name}({theirs})"]},
        is_right,
        2 * _bytes(dtype, shape),
        larger=lambda: layer_function(name, (10 * shape[0], *shape[1:]), dtype, axis),
        written=_bytes(dtype, shape),
    )
