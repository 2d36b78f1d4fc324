"""Convolution and pooling, against float64."""

import os
import pickle
import random
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, ndtr

import pyblasdnn as pb
from pyblasdnn import nn
from pyblasdnn._engine import tuning
from pyblasdnn._runtime import scratch
from support import (
    LAYOUTS,
    WRITEABLE_LAYOUTS,
    assert_guards_intact,
    bfloat16,
    held,
    needs,
    needs_onednn,
    threads,
    values,
)
from system import forks

pytestmark = needs_onednn
EPS = np.finfo("f4").eps
ACTIVATIONS = {
    None: lambda y: y,
    "relu": lambda y: np.maximum(y, 0),
    "gelu": lambda y: y * ndtr(y),
    "sigmoid": expit,
}


def windows_of(x, sizes, strides, pads, dilations, fill=0.0):
    padded = np.pad(x.astype("f8"), [(0, 0), (0, 0), *pads], constant_values=fill)
    spans = [(size - 1) * step + 1 for size, step in zip(sizes, dilations, strict=True)]
    windows = sliding_window_view(padded, spans, range(2, x.ndim))
    return windows[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]


def convolved(x, weight, strides, pads, dilations, groups):
    windows = windows_of(x, weight.shape[2:], strides, pads, dilations)
    grouped = windows.reshape(len(x), groups, weight.shape[1], -1, weight[0, 0].size)
    filters = weight.astype("f8").reshape(groups, -1, weight.shape[1], weight[0, 0].size)
    sums = np.einsum("ngipk,goik->ngop", grouped, filters, optimize=True)
    return sums.reshape(len(x), len(weight), *windows.shape[2 : x.ndim])


def laid_out(draw, x, layouts=LAYOUTS):
    layout = draw.choice([*layouts, *["last"] * 6])
    return (
        np.moveaxis(held(np.moveaxis(x, 1, -1), "C"), -1, 1)
        if layout == "last"
        else held(x, layout)
    )


def any_cutting(draw):
    return tuning.overridden(
        window_piece_bytes=draw.choice([2000, 20_000, 1 << 18]),
        window_staged_bytes=draw.choice([20_000, 1 << 21]),
        filter_slab_bytes=draw.choice([1000, 1 << 20]),
        filter_slab_channels=16,
        min_parallel_work=0,
    )


@pytest.mark.parametrize("seed", range(300))
def test_convolution(seed):
    """Within (terms + 8) roundings of the sum of magnitudes. bfloat16 rounds its operands first,
    and no more.
    """
    draw = random.Random(seed)
    rank, groups = draw.randint(1, 3), draw.choice([1, 1, 1, 2, 3, 20])
    inputs, outputs = (draw.choice([1, 1, 2] if groups > 3 else [1, 3, 8, 16, 35]) for _ in "io")
    sizes, strides, dilations, pads = (
        draw.choices(each, k=rank)
        for each in ([1, 2, 3, 3, 5], [1, 1, 2, 3], [1, 1, 1, 2], [0, 0, 1, 1, 2, 4])
    )
    spans = [(size - 1) * step + 1 for size, step in zip(sizes, dilations, strict=True)]
    space = [
        max(1, span - 2 * pad) + draw.randrange([0, 90, 22, 7][rank])
        for span, pad in zip(spans, pads, strict=True)
    ]
    padding, edges = pads, [(pad, pad) for pad in pads]
    if draw.random() < 0.15:
        padding, strides, edges = (
            "same",
            [1] * rank,
            [((span - 1) // 2, span // 2) for span in spans],
        )
    dtype, activation = draw.choice([None, None, "bfloat16"]), draw.choice(list(ACTIVATIONS))
    x = values(
        (draw.choice([1, 1, 2, 5]), inputs * groups, *space),
        draw.choice(["f4", "f4", "f4", "f2"]),
        seed,
    )
    weight, bias = (
        values((outputs * groups, inputs, *sizes), "f4", 1),
        values(outputs * groups, "f4", 2),
    )
    rounded = [each.astype("f4").astype(bfloat16) if dtype else each for each in (x, weight)]
    sums, magnitudes = (
        convolved(*pair, strides, edges, dilations, groups) for pair in (rounded, map(abs, rounded))
    )
    extras = {
        name: values(sums.shape, "f4", len(name) + 9 * (name < "s"))
        for name in ("shortcut", "residual")
    }
    extras = {name: each for name, each in extras.items() if draw.random() < 0.4}
    expected = ACTIVATIONS[activation](
        sums + bias.reshape(-1, *[1] * rank) + extras.get("shortcut", 0)
    )
    out = (
        laid_out(draw, np.zeros(sums.shape, "f4"), WRITEABLE_LAYOUTS)
        if draw.random() < 0.4
        else None
    )
    with any_cutting(draw), threads(draw.choice([1, 2, 3])), pb.trace() as calls:
        options = {"stride": strides, "padding": padding, "dilation": dilations, "groups": groups}
        conv = nn.Conv(weight, bias, activation=activation, dtype=dtype, **options)
        result = conv(
            laid_out(draw, x),
            out=out,
            **{name: laid_out(draw, each) for name, each in extras.items()},
        )
        assert np.array_equal(
            pickle.loads(pickle.dumps(conv)).__getstate__()["weight"], conv.__getstate__()["weight"]
        )
    assert (calls[0].op, calls[0].backend, calls[0].kernel) == ("Conv", "onednn", "convolution")
    assert result.shape == sums.shape
    assert (
        abs(result - expected - extras.get("residual", 0))
        <= (weight[0].size + 8) * EPS * (magnitudes + 8)
    ).all()
    if out is None:
        assert (type(result), result.dtype, np.moveaxis(result, 1, -1).flags.c_contiguous) == (
            np.ndarray,
            "f4",
            True,
        )
    else:
        assert result is out
        assert_guards_intact(out)


@pytest.mark.parametrize("seed", range(200))
def test_pooling(seed):
    """A maximum is exact, and a mean within (terms + 2) roundings.

    Some inputs hold NaN and infinities.
    """
    draw = random.Random(seed)
    rank = draw.randint(1, 3)
    sizes, strides = (
        draw.choices([1, 2, 3, 3, 7], k=rank),
        draw.choice([None, draw.choices([1, 2, 3], k=rank)]),
    )
    pads = [draw.randint(0, size // 2) for size in sizes]
    space = [
        size - 2 * pad + draw.randint(1, [0, 200, 30, 9][rank])
        for size, pad in zip(sizes, pads, strict=True)
    ]
    x = values(
        (draw.choice([1, 3]), draw.choice([1, 3, 16, 37]), *space),
        draw.choice(["f4", "f4", "bfloat16"]),
        seed,
    )
    for special in draw.sample([np.nan, np.inf, -np.inf], draw.choice([0, 0, 1, 3])):
        x[values(x.shape, "f4", draw.randrange(99)) > (-0.5 if special < 0 else 2)] = special
    geometry = sizes, strides or sizes, [(pad, pad) for pad in pads], [1] * rank
    axes = tuple(range(-rank, 0))
    with any_cutting(draw), threads(draw.choice([1, 3])), np.errstate(invalid="ignore"):
        largest, mean = (
            f(laid_out(draw, x), sizes, stride=strides, padding=pads)
            for f in (nn.max_pool, nn.avg_pool)
        )
        np.testing.assert_array_equal(largest, windows_of(x, *geometry, -np.inf).max(axes))
        np.testing.assert_allclose(
            mean, windows_of(x, *geometry).mean(axes), 0, (np.prod(sizes) + 2) * EPS * 5
        )
    assert largest.dtype == mean.dtype == "f4"


@pytest.mark.parametrize("dtype", [None, "bfloat16"])
def test_nan_and_infinities_pass_through_relu(dtype):
    x = np.ones((1, 20, 9, 9), "f4")
    x[0, 3, 0, 0], x[0, 4, 4, 4], x[0, 5, 8, 8] = np.nan, np.inf, -np.inf
    result = nn.Conv(np.ones((20, 20, 3, 3)), padding=1, activation="relu", dtype=dtype)(x)
    expected = np.maximum(convolved(x, np.ones((20, 20, 3, 3)), [1, 1], [(1, 1)] * 2, [1, 1], 1), 0)
    np.testing.assert_array_equal(result, expected)


@needs("torch")
def test_the_reference_is_pytorchs():
    import torch
    from torch.nn import functional

    x, weight = values((2, 4, 9, 8), "f4"), values((6, 2, 4, 3), "f4")
    x[0, 0, 0, :3], x[1, 1, :3, :3] = (np.nan, np.inf, 0), -np.inf
    tensor = torch.from_numpy(x)
    for ours, theirs in [
        (
            nn.Conv(weight, padding="same", groups=2)(x),
            functional.conv2d(tensor, torch.tensor(weight), None, 1, "same", 1, 2),
        ),
        (nn.max_pool(x, 3, stride=2, padding=1), functional.max_pool2d(tensor, 3, 2, 1)),
        (nn.avg_pool(x, (3, 2), padding=1), functional.avg_pool2d(tensor, (3, 2), padding=1)),
    ]:
        np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-5)


@pytest.mark.parametrize("shared", ["x", "shortcut", "residual", "shifted"])
def test_out_may_overlap_any_input(shared):
    conv = nn.Conv(values((8, 8, 3, 3), "f4"), padding=1, activation="relu")
    x, whole = (np.moveaxis(values((n, 30, 30, 8), "f4", n), -1, 1) for n in (2, 3))
    out = whole[:2]
    given = {"x": x} | ({"residual": whole[1:]} if shared == "shifted" else {shared: out})
    with tuning.overridden(window_piece_bytes=2000):
        expected = conv(**given)
        assert np.array_equal(conv(**given, out=out), expected)


X, W = np.ones((1, 4, 5, 5), "f4"), np.ones((6, 4, 3, 3), "f4")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: nn.Conv(W[0, 0]), ValueError, r"\(3, 3\)"),
        (lambda: nn.Conv(W[:0]), ValueError, r"\(0, 4, 3, 3\)"),
        (lambda: nn.Conv(W, np.ones(5)), ValueError, r"bias has shape \(5,\)"),
        (lambda: nn.Conv(W, groups=4), ValueError, "groups"),
        (lambda: nn.Conv(W, groups=0), ValueError, "groups"),
        (lambda: nn.Conv(W, stride=0), ValueError, "stride"),
        (lambda: nn.Conv(W, stride=1.5), TypeError, "stride"),
        (lambda: nn.Conv(W, dilation=(1, 1, 1)), ValueError, "dilation"),
        (lambda: nn.Conv(W, padding=-1), ValueError, "padding"),
        (lambda: nn.Conv(W, padding="same", stride=2), ValueError, "padding"),
        (lambda: nn.Conv(W, activation="tan"), ValueError, "activation"),
        (lambda: nn.Conv(W, dtype="int8"), ValueError, "dtype"),
        (lambda: nn.Conv(W)(X[0]), ValueError, r"\(4, 5, 5\)"),
        (lambda: nn.Conv(W)(1), ValueError, r"shape \(\)"),
        (lambda: nn.Conv(W)(X[:, :3]), ValueError, r"\(1, 3, 5, 5\)"),
        (lambda: nn.Conv(W)(X[..., :2]), ValueError, r"\(1, 4, 5, 2\)"),
        (lambda: nn.Conv(W)(X * 1j), TypeError, "real"),
        (lambda: nn.Conv(W)(X, shortcut=X), ValueError, "shortcut has shape"),
        (lambda: nn.Conv(W)(X, out=X), ValueError, "out has shape"),
        (lambda: nn.Conv(W)(X, out=np.ones((1, 6, 3, 3))), TypeError, "dtype"),
        (lambda: nn.Conv(W, padding=10**8)(X), MemoryError, "more than"),
        (lambda: nn.max_pool(X[0, 0], 2), ValueError, r"\(5, 5\)"),
        (lambda: nn.max_pool(X, 6), ValueError, r"\(1, 4, 5, 5\)"),
        (lambda: nn.avg_pool(X, 3, padding=2), ValueError, "half"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
    assert (X == 1).all()


def test_an_empty_batch():
    assert nn.Conv(W)(X[:0]).shape == (0, 6, 3, 3)
    assert nn.max_pool(X[:0], 2).shape == (0, 4, 2, 2)


@pytest.mark.parametrize("dtype", [None, "bfloat16"])
def test_a_layer_holds_its_weights_once_and_pickles_as_plain_arrays(dtype):
    weight, x = values((256, 128, 3, 3), "f4"), values((1, 128, 12, 12), "f4")
    conv = nn.Conv(weight, values(256, "f4"), stride=2, padding=1, activation="gelu", dtype=dtype)
    expected, kept = conv(x), weight.astype(dtype or "f4")
    weight[...] = 0
    assert sys.getsizeof(conv) < 1.1 * weight.nbytes
    assert conv.__getstate__()["weight"].tobytes() == kept.tobytes()
    stored = pickle.dumps(conv)
    assert b"_ops" not in stored
    assert np.array_equal(pickle.loads(stored)(x), expected)


def test_a_layer_serves_many_threads():
    conv = nn.Conv(values((70, 24, 3, 3), "f4").round(), padding=1)
    inputs = [values((1, 24, side, side), "f4").round() for side in range(5, 25)] * 3
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(conv, inputs))
    assert all(np.array_equal(result, conv(x)) for x, result in zip(inputs, results, strict=True))


@forks
def test_a_layer_serves_a_forked_child():
    conv = nn.Conv(values((70, 24, 3, 3), "f4").round(), padding=1)
    x = values((1, 24, 24, 24), "f4").round()
    expected = conv(x)
    if (child := os.fork()) == 0:
        os._exit(not np.array_equal(conv(x), expected))
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.measures_memory
@pytest.mark.parametrize("shape", [(8, 32, 300, 300), (1, 32, 3, 500, 500), (1, 32, 700_000)])
@pytest.mark.parametrize("is_last", [False, True])
def test_memory_is_bounded(shape, is_last):
    x = (
        np.moveaxis(np.ones((shape[0], *shape[2:], 32), "f4"), -1, 1)
        if is_last
        else np.ones(shape, "f4")
    )
    conv = nn.Conv(np.ones((32, 32, *[3] * (x.ndim - 2))), padding=1)
    scratch.take_peak_bytes()
    tracemalloc.start()
    result = conv(x)
    peak = tracemalloc.get_traced_memory()[1] + scratch.take_peak_bytes()
    tracemalloc.stop()
    assert peak < result.nbytes + (4 << 20)
    assert result.max() == 32 * 3 ** (x.ndim - 2)


@pytest.mark.parametrize("dtype", ["f8", "f2", "u1", "i8", "?"])
def test_a_bfloat16_convolution_takes_every_real_dtype(dtype):
    x = (values((2, 8, 30), "f4") * 3 % 2).astype(dtype)
    conv = nn.Conv(values((4, 8, 3), "f4"), dtype="bfloat16")
    assert np.array_equal(conv(x), conv(x.astype("f4")))
