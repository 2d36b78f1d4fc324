"""A seeded differential test of every operation against higher-precision references.

`python tests/differential.py COUNT [FIRST_SEED]` runs it long; `make fuzz` does that.
"""

import faulthandler
import random
import sys
from contextlib import ExitStack

import numpy as np
from scipy import special

import pyblasdnn as pb
import support
from pyblasdnn._backends.native import kernels
from pyblasdnn._engine import tuning
from support import FLOATS, HALVES, LAYOUTS, WRITEABLE_LAYOUTS, held

INTEGERS = ["bool", "int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"]
NUMBERS = FLOATS + HALVES + INTEGERS + FLOATS[:2] * 3


class Draw(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.special = self.random() < 0.1
        self.flavour = self.choice(["plain"] * 8 + ["large mean", "huge", "tiny", "signed zeros"])
        self.inputs = []

    def flavoured(self, x):
        """Huge and tiny values are such that a product of two is still within the dtype's range."""
        if x.dtype.kind in "biu" or self.flavour == "plain":
            return x
        if self.flavour == "signed zeros":
            return x * np.zeros((), x.dtype)
        reach = 0 if x.dtype == "f2" else 1e150 if x.real.itemsize == 8 else 1e15
        if self.flavour == "large mean":
            return x + np.array(1e4 if reach else 0.5, x.dtype)
        return x * np.array({"huge": reach or 2, "tiny": 1 / (reach or 100)}[self.flavour], x.dtype)

    def side(self, most=40):
        if self.random() < 0.02:
            return 0
        return self.randint(1, self.choice([2, 5, 9, 20, most]) if most > 9 else most)

    def shape(self, least_rank=0):
        rank = self.randint(least_rank, 5)
        return tuple(self.side([3000, 3000, 150, 24, 9, 5][rank]) for _ in range(rank))

    def array(self, shape, dtype):
        x = np.asarray(self.flavoured(support.values(shape, dtype, self.getrandbits(32))))
        if self.special and x.size and x.dtype.kind not in "biu":
            x.flat[self.randrange(x.size)] = self.choice([np.nan, np.inf, -np.inf])
        if x.ndim and x.size and self.random() < 0.08:
            x = np.broadcast_to(x.take([0], self.randrange(x.ndim)), shape)
        elif x.ndim >= 2 and x.size and self.random() < 0.08:
            # Sliding.
            x = np.ndarray(
                shape, x.dtype, x.tobytes(), strides=(*x.strides[:-2], x.itemsize, x.itemsize)
            )
        else:
            x = held(x, self.choice(LAYOUTS + ["C", "F"] * 3))
        self.inputs.append(x)
        return x

    def target(self, shape, dtype):
        """A guarded array, which is sometimes an input or a view of one."""
        for x in self.inputs:
            if x.flags.writeable and x.dtype == dtype and self.random() < 0.4:
                for view in self.sample([x, x.T, x[::-1] if x.ndim else x], 3):
                    if view.shape == shape:
                        return view, x
        out = held(support.values(shape, dtype.name), self.choice(WRITEABLE_LAYOUTS + ["C"] * 4))
        return out, out

    def scalar(self, dtype):
        if np.dtype(dtype).kind == "c" and self.random() < 0.5:
            return 0.5 - 1.5j
        return self.choice([1, 1, 2, -3] if np.dtype(dtype).kind in "biu" else [1, 1, -0.5, 2.25])

    def backend(self, *others):
        return self.choice(
            ["auto", "auto", "native", *(b for b in others if b != "onednn" or support.HAS_ONEDNN)]
        )

    def run(self, function, expected_dtype, shape):
        """Call with or without `out`, and check that only the result was written."""
        before = [x.copy() for x in self.inputs]
        out, owner = self.target(shape, expected_dtype) if self.random() < 0.6 else (None, None)
        old = None if out is None else out.copy()
        result = function(out)
        assert out is None or result is out
        assert np.can_cast(result.dtype, expected_dtype, "equiv")
        if owner is not None:
            support.assert_guards_intact(owner)
        for x, copy in zip(self.inputs, before, strict=True):
            assert x is owner or x.tobytes() == copy.tobytes()
        return result, before, old


def product(draw):
    dtype = draw.choice(FLOATS + HALVES + ["int8", "uint8"] + FLOATS[:2] * 3)
    other = draw.choice(["int8", "uint8"]) if "int" in dtype else dtype
    if dtype in FLOATS and draw.random() < 0.1:
        other = draw.choice(["float32", "int16", "bool"])
    if dtype in FLOATS[2:] and draw.random() < 0.1:
        dtype, other = np.zeros(0, dtype).real.dtype.name, dtype
    kind = np.dtype("int32") if "int" in dtype else np.result_type(dtype, other)
    sides = [draw.side() for _ in range(3)]
    if draw.random() < 0.25:
        sides[draw.randrange(3)] = draw.randint(40, 700)
    m, k, n = [sides[0]] * 3 if sides[0] <= 40 and draw.random() < 0.15 else sides
    if draw.random() < 0.01 and dtype != "float16":
        m, k, n = draw.side(4), draw.randint(2000, 40_000), draw.choice([1, 2, 5, 70])
    form = draw.choice([pb.gemm, pb.gemm, pb.gemv, pb.batched_gemm])
    batch = tuple(
        draw.side(4) for _ in range(draw.randint(0, 3) * (form is pb.batched_gemm and k < 2000))
    )
    batches = [tuple(draw.choice([s, s, 1]) for s in batch[draw.choice([0, 0, 1]) :]) for _ in "ab"]
    flags = [draw.randrange(3), 0 if form is pb.gemv else draw.randrange(3)]
    a = draw.array((*batches[0], *((k, m) if flags[0] else (m, k))), dtype)
    b = draw.array(
        (k,) if form is pb.gemv else (*batches[1], *((n, k) if flags[1] else (k, n))), other
    )
    shape = (m,) if form is pb.gemv else (*np.broadcast_shapes(*batches), m, n)
    alpha = 0 if draw.random() < 0.03 else draw.scalar(kind)
    beta = draw.choice([0, draw.scalar(kind)])
    options = {"trans": flags[0]} if form is pb.gemv else {"trans_a": flags[0], "trans_b": flags[1]}
    options["backend"] = draw.backend("blas", *["onednn"] * support.can_multiply("onednn", kind))
    result, operands, old = draw.run(
        lambda out: form(a, b, alpha=alpha, beta=0 if out is None else beta, out=out, **options),
        kind,
        shape,
    )
    a, b = (
        x if not flag else x.mT if flag == 1 or x.dtype.kind != "c" else x.mT.conj()
        for x, flag in zip(operands, flags, strict=True)
    )
    support.assert_product(result, a, b, alpha, 0 if old is None else beta, old)


def array_sum(draw):
    shape, dtype = draw.shape(), draw.choice(NUMBERS)
    mixes = dtype != "bfloat16" and 0 not in shape and draw.random() < 0.2
    dtypes = [
        draw.choice([dtype, "float32", "uint8"]) if mixes else dtype
        for _ in range(draw.choice([1, 2, 3, 9, 18]))
    ]
    arrays, kind = [draw.array(shape, each) for each in dtypes], np.result_type(*dtypes)
    scales = [draw.scalar(kind) for _ in arrays] if 0 not in shape and draw.random() < 0.5 else None
    kind = np.dtype("f8") if scales and kind.kind in "biu" else kind
    backend = draw.backend(*["onednn"] * (kind.name in ("float32", *HALVES)))
    result, before, _ = draw.run(
        lambda out: pb.sum(arrays, scales=scales, out=out, backend=backend), kind, shape
    )
    support.assert_sum(result, before, scales)
    if (
        draw.flavour == "signed zeros"
        and kind.kind == "f"
        and not (scales or mixes or draw.special)
    ):
        assert np.array_equal(np.signbit(result), np.all([np.signbit(x) for x in before], 0))


def axpy(draw):
    shape, dtype = draw.shape(), np.dtype(draw.choice(FLOATS + HALVES))
    x, alpha = draw.array(shape, draw.choice([dtype, dtype, "int8"])), draw.scalar(dtype)
    y, owner = draw.target(shape, dtype)
    before = [y.copy(), x.copy()]
    assert (
        pb.axpy(
            alpha,
            x,
            y,
            backend=draw.backend("blas", *["onednn"] * support.can_multiply("onednn", dtype)),
        )
        is y
    )
    support.assert_guards_intact(owner)
    support.assert_sum(y, before, [1, alpha])


def concat(draw):
    shape, dtype = draw.shape(1), draw.choice(NUMBERS)
    axis = draw.randrange(-len(shape), len(shape))
    sizes = (
        [draw.side(4)] * draw.randint(1, 4)
        if draw.random() < 0.3
        else [draw.side(9) for _ in range(draw.randint(1, 20))]
    )
    shapes = [
        tuple(size if i == axis % len(shape) else s for i, s in enumerate(shape)) for size in sizes
    ]
    parts, backend = [draw.array(each, dtype) for each in shapes], draw.backend("onednn")
    expected = np.concatenate(parts, axis)
    result, _, _ = draw.run(
        lambda out: pb.concat(parts, axis, out=out, backend=backend), expected.dtype, expected.shape
    )
    support.assert_same_bits(result, expected)
    outs = [
        held(np.zeros(each, dtype), draw.choice(WRITEABLE_LAYOUTS + ["C"] * 20)) for each in shapes
    ]
    pieces = pb.split(result, sizes, axis, out=draw.choice([outs, None]), backend=backend)
    for piece, part, out in zip(
        pieces, np.split(expected, np.cumsum(sizes)[:-1], axis), outs, strict=True
    ):
        support.assert_same_bits(piece, part)
        support.assert_guards_intact(out)


def transpose(draw):
    shape = draw.shape()
    x, axes = draw.array(shape, draw.choice(NUMBERS)), draw.sample(range(len(shape)), len(shape))
    expected, backend = x.transpose(axes).copy(), draw.backend("onednn")
    result, _, _ = draw.run(
        lambda out: pb.transpose(x, axes, out=out, backend=backend), x.dtype, expected.shape
    )
    support.assert_same_bits(result, expected)


def fill(draw):
    x, owner = draw.target(draw.shape(), np.dtype(draw.choice(NUMBERS)))
    assert pb.fill(x, 3) is x
    support.assert_guards_intact(owner)
    support.assert_same_bits(x, np.full(x.shape, 3, x.dtype))


def rowwise_add(draw):
    shape, dtype = draw.shape(1), draw.choice(NUMBERS)
    x, vector = draw.array(shape, dtype), draw.array(shape[1:], dtype)
    result, (x, vector), _ = draw.run(
        lambda out: pb.rowwise_add(x, vector, out=out), np.dtype(dtype), shape
    )
    support.assert_sum(result, [x, np.broadcast_to(vector, shape)])


def reduction(draw):
    shape, dtype = draw.shape(1), draw.choice(NUMBERS)
    if draw.random() < 0.15:
        shape = tuple(draw.sample([draw.randint(1000, 20000), draw.side(5)], 2))
    function = draw.choice([pb.colwise_sum, pb.rowwise_sum, pb.rowwise_mean])
    x, mean = draw.array(shape, dtype), function is pb.rowwise_mean
    axis, kept = (
        (0, shape[1:]) if function is pb.colwise_sum else (tuple(range(1, len(shape))), shape[:1])
    )
    kind = (
        np.dtype(dtype)
        if dtype in FLOATS + HALVES
        else (np.mean if mean else np.sum)(np.ones(1, dtype)).dtype
    )
    result, (x,), _ = draw.run(lambda out: function(x, out=out), kind, kept)
    support.assert_reduction(result, x, axis, mean)
    if draw.flavour == "signed zeros" and dtype in FLOATS[:2] and x.size and not draw.special:
        assert not np.signbit(result).any()


def layer(draw):
    shape, dtype = draw.shape(1), draw.choice(FLOATS[:2] * 2 + HALVES)
    draw.special = False
    x, axis = draw.array(shape, dtype), draw.randrange(len(shape))
    function = draw.choice([pb.nn.gelu, pb.nn.softmax, pb.nn.layer_norm])
    options = {"axis": axis} if function is pb.nn.softmax else {}
    result, (x,), _ = draw.run(lambda out: function(x, out=out, **options), np.dtype(dtype), shape)
    if x.size == 0:
        return
    wide = x.astype(np.longdouble) if dtype in FLOATS else x.astype("f4").astype(np.longdouble)
    if function is pb.nn.gelu:
        expected, sizes = wide * special.ndtr(wide.astype("f8")), np.maximum(abs(wide), 1)
    elif function is pb.nn.softmax:
        powers = np.exp(wide - wide.max(axis, keepdims=True))
        expected, sizes = powers / powers.sum(axis, keepdims=True), 1
    else:
        centred = wide - wide[..., :1]
        centred -= centred.mean(-1, keepdims=True)
        expected = centred / np.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5)
        sizes = abs(expected).max(-1, keepdims=True)
    support.assert_within(result, expected, sizes, 32)


OPERATIONS = [product] * 6 + [
    array_sum,
    axpy,
    concat,
    transpose,
    transpose,
    fill,
    rowwise_add,
    reduction,
    reduction,
]
OPERATIONS += [layer] * 2


def run_case(seed):
    draw = Draw(seed)
    with ExitStack() as stack:
        stack.enter_context(support.threads(draw.choice([1, 2, 2, 3, 5])))
        lowered = draw.choice([("min_parallel",), ("min_",), ("min_nogil",)])
        stack.enter_context(support.without_thresholds(*lowered))
        if draw.random() < 0.5:  # small blocks, so that small arrays have many
            stack.enter_context(
                tuning.overridden(
                    unpacked_bytes=64,
                    unpacked_row_bytes=16,
                    panel_depth=20,
                    panel_rows=12,
                    few_rows=18,
                    few_rows_depth=20,
                    few_rows_result_bytes=4096,
                    slab_bytes=8192,
                    band_bytes=64,
                    skinny_ratio=1,
                    swept_rows=7,
                    swept_bytes_per_row=8,
                    swept_result_bytes=1024,
                    move_tile_bytes=256,
                    transpose_tile_bytes=1024,
                    tile_work=16,
                    unpacked_tile_work=1,
                    row_cut_depth=8,
                    narrow_row_depth=9,
                    short_dots_rows=1,
                )
            )
        stack.callback(tuning.use_level, kernels.LEVELS[-1])
        tuning.use_level(draw.choice(kernels.LEVELS))
        try:
            draw.choice(OPERATIONS)(draw)
        except Exception as error:
            error.add_note(f"repeat with: python tests/differential.py 1 {seed}")
            raise


if __name__ == "__main__":
    faulthandler.enable()
    count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    for case in range(first, first + count):
        run_case(case)
        if (case - first + 1) % 10_000 == 0:
            print(f"{case - first + 1} cases", flush=True)
    print(f"{count} cases passed")
