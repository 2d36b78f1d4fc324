import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import special

import pyblasdnn as pb
from pyblasdnn import nn
from support import (
    HALVES,
    LAYOUTS,
    WRITEABLE_LAYOUTS,
    assert_guards_intact,
    held,
    needs_onednn,
    values,
)

ACTIVATIONS = {
    None: lambda y: y,
    "relu": lambda y: np.maximum(y, 0),
    "gelu": lambda y: y * special.ndtr(y),
    "gelu_tanh": lambda y: y * (1 + np.tanh(np.sqrt(2 / np.pi) * (y + 0.044715 * y**3))) / 2,
    "silu": lambda y: y * special.expit(y),
    "tanh": np.tanh,
    "sigmoid": special.expit,
}
ERRORS = {None: 1e-5, "bfloat16": 1e-2, "int8": 4e-2}


def relative_error(result, expected):
    assert result.shape == expected.shape
    return np.linalg.norm(result - expected) / np.linalg.norm(expected)


def parameters(k, n):
    return values((n, k), "f4", 1) / k**0.5, values(n, "f4", 2)


def normalised(x, eps=1e-5):
    x = x.astype("f8")
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps)


@pytest.mark.parametrize("dtype", ERRORS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_linear(level, team, dtype, activation):
    for shape, n in [((33,), 70), ((2, 3, 50), 17), ((601, 40), 300), ((9, 1100), 65)]:
        weight, bias = parameters(shape[-1], n)
        x, residual = values(shape, "f4"), values((*shape[:-1], n), "f4", 3)
        layer = nn.Linear(weight, bias, activation=activation, dtype=dtype)
        expected = ACTIVATIONS[activation](x.astype("f8") @ weight.T + bias)
        assert layer(x).dtype == np.float32
        assert relative_error(layer(x), expected) < ERRORS[dtype]
        np.testing.assert_allclose(
            layer(x, residual=residual), layer(x) + residual, atol=1e-6, rtol=1e-6
        )


@pytest.mark.parametrize("dtype", ERRORS)
@pytest.mark.parametrize("k", [1, 2, 7, 18, 2101])
def test_every_edge_of_linear_is_exact(level, own_kernels, dtype, k):
    # Whole numbers that reach 127 in every row lose nothing in either narrow type.
    x, weight = np.random.default_rng(0).integers(-127, 128, (2, 83, k)).astype("f4")
    x[:, 0], weight[:, 0] = 127, -127
    for n in (1, 2, 3, 5, 8, 13, 16, 17, 31, 64, 83):
        layer = nn.Linear(weight[:n], dtype=dtype)
        for rows in (*range(1, 14), 53):
            with pb.trace() as calls:
                result = layer(x[:rows])
            assert calls[0].kernel == "packed_fused"
            assert np.array_equal(result, x[:rows].astype("f8") @ weight[:n].T), (rows, n)
        assert np.array_equal(pickle.loads(pickle.dumps(layer))(x), layer(x))


def test_int8_sums_beyond_int32_do_not_wrap(level):
    k = 140_001
    np.testing.assert_allclose(
        nn.Linear(np.ones((20, k)), dtype="int8")(np.ones((40, k))), k, rtol=1e-5
    )


@needs_onednn
def test_linear_on_onednns_packed_weights(team, small_int8):
    # One large weight in each channel keeps the others' levels small enough for any CPU.
    weight, bias = parameters(70, 50)
    weight[:, 0], weight[:, 1] = 1.5, 0
    layer = nn.Linear(weight, bias, activation="relu", dtype="int8")
    for rows in (1, 7, 600):
        x = values((rows, 70), "f4")
        with pb.trace() as calls:
            result = layer(x, residual=x[:, :50])
        assert calls[0].kernel == "packed_matmul"
        assert relative_error(result, np.maximum(x @ weight.T + bias, 0) + x[:, :50]) < 4e-2
    state = layer.__getstate__()
    assert np.array_equal(state["weight"], np.rint(weight / state["scales"][:, None]))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activations_are_accurate_everywhere(level, activation):
    tiny = np.geomspace(1e-30, 1, 500)
    x = np.concatenate([np.linspace(-20, 20, 20001), tiny, -tiny, [-1e30, -200, 200, 1e30]]).astype(
        "f4"
    )
    layer = nn.Linear([[1]], activation=activation)
    atol = 0 if activation == "tanh" else 2e-7
    np.testing.assert_allclose(
        layer(x[:, None])[:, 0], ACTIVATIONS[activation](x.astype("f8")), 5e-7, atol
    )
    limits = {None: [-np.inf, np.inf], "tanh": [-1, 1], "sigmoid": [0, 1]}.get(
        activation, [0, np.inf]
    )
    np.testing.assert_array_equal(layer([[-np.inf], [np.inf], [np.nan]])[:, 0], [*limits, np.nan])


@pytest.mark.parametrize("n", [1, 255, 256, 257, 1024, 1025, 5003])
def test_bfloat16_gelu_rounds_once_at_any_length(level, n):
    x = values(n, "bfloat16")
    expected = nn.gelu(x.astype("f4"))
    np.testing.assert_allclose(expected, ACTIVATIONS["gelu"](x.astype("f8")), 5e-7, 2e-7)
    out = held(x, "C")
    assert nn.gelu(out, out=out).tobytes() == expected.astype(x.dtype).tobytes()
    assert_guards_intact(out)


@pytest.mark.parametrize("dtype", ERRORS)
def test_one_row_never_affects_another(dtype):
    layer = nn.Linear(*parameters(64, 48), activation="relu", dtype=dtype)
    x = values((6, 64), "f4")
    clean = layer(x)
    x[1] *= 1e6
    x[2, 5], x[3], x[4] = np.nan, 0, 1e-42
    result = layer(x)
    assert np.array_equal(result[[0, 5]], clean[[0, 5]])
    assert np.isnan(result[2]).all()
    assert np.isfinite(result[[1, 3, 4]]).all()


@pytest.mark.parametrize("dtype", ERRORS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_linear_takes_arrays_as_users_hold_them(dtype, layout):
    (weight, bias), x = parameters(20, 20), values((3, 5, 20), "f4")
    expected = nn.Linear(weight, bias, dtype=dtype)(x, residual=x)
    layer = nn.Linear(held(weight, layout), held(bias, layout), dtype=dtype)
    assert np.array_equal(layer(held(x, layout), residual=held(x, layout)), expected)
    if layout in WRITEABLE_LAYOUTS:
        out = held(x, layout)
        assert layer(out, residual=out, out=out) is out
        assert np.array_equal(out, expected)
        assert_guards_intact(out)


@pytest.mark.parametrize("dtype", ERRORS)
def test_linear_with_nothing_in_or_out(dtype):
    assert nn.Linear(np.ones((4, 3)), dtype=dtype)(np.ones((0, 3))).shape == (0, 4)
    assert nn.Linear(np.ones((0, 3)), dtype=dtype)(np.ones((2, 3))).shape == (2, 0)
    layer = pickle.loads(
        pickle.dumps(nn.Linear(np.ones((2, 0)), [-1, 2], activation="relu", dtype=dtype))
    )
    assert layer(np.ones((3, 0))).tolist() == [[0, 2]] * 3


def test_weights_are_copied_and_held_once():
    weight, bias = parameters(512, 512)
    layers = [nn.Linear(weight, bias, dtype=dtype) for dtype in ERRORS]
    before = layers[0](weight[0])
    x = weight[0].copy()
    weight[:], bias[:] = 0, 0
    assert np.array_equal(layers[0](x), before)
    np.testing.assert_allclose(
        [sys.getsizeof(layer) / weight.nbytes for layer in layers], [1, 0.5, 0.25], 0.05
    )


@pytest.mark.parametrize("dtype", ERRORS)
def test_linear_pickles_whole(dtype):
    layer, x = (
        nn.Linear(*parameters(600, 70), activation="silu", dtype=dtype),
        values((5, 600), "f4"),
    )
    assert np.array_equal(pickle.loads(pickle.dumps(layer))(x), layer(x))


def test_format_1_pickles_open():
    stored = pickle.loads((Path(__file__).parent / "data" / "format1.pickle").read_bytes())
    x = stored["x"]
    expected = ACTIVATIONS["gelu"](x.astype("f8") @ stored["weight"].T + stored["bias"])
    for dtype, error in ERRORS.items():
        assert relative_error(stored["layers"][dtype](x), expected) < error
    assert stored["memory"].layout == "nChw8c"
    assert np.array_equal(stored["memory"], np.arange(24).reshape(1, 3, 2, 4))


@pytest.mark.parametrize("value", [nn.Linear(np.eye(2)), pb.Memory(np.eye(2), "nc")])
def test_a_newer_format_is_refused(value):
    with pytest.raises(ValueError, match="format 2"):
        value.__setstate__(value.__getstate__() | {"format": 2})


FUNCTIONS = {
    "gelu": (nn.gelu, ACTIVATIONS["gelu"]),
    "gelu_tanh": (lambda x, **k: nn.gelu(x, approximate="tanh", **k), ACTIVATIONS["gelu_tanh"]),
    "softmax": (nn.softmax, lambda x: special.softmax(x, -1)),
    "softmax_0": (lambda x, **k: nn.softmax(x, 0, **k), lambda x: special.softmax(x, 0)),
    "layer_norm": (nn.layer_norm, normalised),
}


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("shape", [(1,), (3, 37), (40, 9, 130), (2, 20_001), (5000, 3)])
def test_functions(level, team, name, shape):
    function, reference = FUNCTIONS[name]
    x = 3 * values(shape, "f4")
    with pb.trace() as calls:
        result = function(x)
    np.testing.assert_allclose(
        result, reference(x.astype("f8")), rtol=2e-5, atol=2e-5 if name == "layer_norm" else 2e-6
    )
    assert calls[0].backend == "native"
    assert np.array_equal(function(x, out=x), result)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "bfloat16"])
@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
def test_functions_keep_dtypes_in_any_layout(name, dtype, layout):
    function, reference = FUNCTIONS[name]
    x = held(values((30, 50), dtype), layout)
    expected, tolerance = reference(x.astype("f8")), {"f8": 1e-12, "f4": 1e-5}.get(dtype, 1e-2)
    assert function(x).dtype == dtype
    function(x, out=x[::-1])
    np.testing.assert_allclose(x[::-1].astype("f8"), expected, tolerance, tolerance)
    assert_guards_intact(x)
    assert function(x[:0]).shape == (0, 50)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("cols", [5, 2000])
def test_functions_at_infinities_and_nans(dtype, cols):
    x = np.zeros((5, cols), dtype)
    x[:4, 1] = [np.nan, np.inf, -np.inf, 1e30]
    for approximate in (False, True):
        np.testing.assert_allclose(
            nn.gelu(x, approximate=approximate)[:, 1], [np.nan, np.inf, 0, 1e30, 0], 1e-6
        )
    weights = nn.softmax(x)
    assert np.isnan(weights[:2]).all()
    np.testing.assert_allclose(weights[2:, 1], [0, 1, 1 / cols], 1e-6)
    assert np.isnan(nn.layer_norm(x)[:3]).all()
    assert (nn.layer_norm(x)[4] == 0).all()


@pytest.mark.parametrize("rows", [1, 100])
def test_layer_norm_scales_shifts_and_survives_an_offset(rows):
    x, (weight, bias) = values((rows, 384), "f4") + 1000, values((2, 384), "f4", 1)
    np.testing.assert_allclose(
        nn.layer_norm(x, weight, bias, eps=0.1), normalised(x, 0.1) * weight + bias, atol=2e-3
    )


@pytest.mark.parametrize("dtype", ["f4", "f8", *HALVES])
@pytest.mark.parametrize("shape", [(2, 768), (300, 5), (1, 50_001)])
@pytest.mark.parametrize("value", [54321.7, -3e-3, "largest"])
def test_layer_norm_of_a_constant_row_is_zero(level, dtype, shape, value):
    value = {"f8": 1.7e308, "float16": 6e4}.get(dtype, 3e38) if value == "largest" else value
    assert not nn.layer_norm(np.full(shape, value, dtype)).any()


@pytest.mark.parametrize(
    ("dtype", "size", "eps"),
    [
        ("f4", 1e18, 1e-5),
        ("f4", 3e38, 1e-5),
        ("bfloat16", 1e30, 1e-5),
        ("f8", 1e160, 1e-5),
        ("f8", 1.7e308, 1e-5),
        ("f4", 1e-30, 0),
        ("f4", 1e-42, 0),
        ("f8", 1e-200, 0),
        ("f8", 1e-320, 0),
    ],
)
@pytest.mark.parametrize("repeats", [1, 512])
def test_layer_norm_survives_squares_that_overflow_or_vanish(level, dtype, size, eps, repeats):
    result = nn.layer_norm(np.tile(np.array([size, -size], dtype), repeats), eps=eps)
    np.testing.assert_allclose(result.astype("f8"), [1, -1] * repeats, 1e-6)


@pytest.mark.parametrize(("dtype", "offset", "tolerance"), [("f4", 1e6, 5e-6), ("f8", 1e14, 1e-13)])
@pytest.mark.parametrize("first", [0, 3000])
def test_layer_norm_loses_nothing_to_a_large_mean_or_an_outlier(
    level, dtype, offset, tolerance, first
):
    x = values((3, 4000), dtype) + offset
    x[:, 0] += first
    centred = x.astype(np.longdouble) - offset
    centred -= centred.mean(1, keepdims=True)
    expected = centred / np.sqrt((centred**2).mean(1, keepdims=True) + 1e-5)
    np.testing.assert_allclose(nn.layer_norm(x), expected, tolerance, tolerance)


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2"])
@pytest.mark.parametrize("shape", [(4, 50_000), (600_000, 3), (30, 40, 50)])
def test_softmax_copies_nothing_to_reach_an_axis(dtype, shape):
    with pb.trace() as calls:
        result = nn.softmax(np.ones(shape, dtype), len(shape) - 2)
    assert (calls[0].kernel, calls[0].copied_bytes) == ("across", 0)
    np.testing.assert_allclose(result, np.array(1 / shape[-2], dtype), 1e-6)
