"""What is accepted as an array, and how everything else is refused."""

import array
import inspect
import pickle
import threading

import numpy as np
import pytest
from numpy.exceptions import AxisError
from numpy.lib.stride_tricks import as_strided

import pyblasdnn as pb
from pyblasdnn import nn
from support import held

A, V = np.ones((2, 3)), np.ones(3)
FROZEN, MASKED = held(A, "readonly"), np.ma.array(A)
HUGE = np.broadcast_to(1.0, (2**31, 2**27))
REFUSED = [
    (ValueError, r"\(2, 3\).*\(2, 3\)", lambda out: pb.gemm(A, A, out=out)),
    (ValueError, "2-D", lambda out: pb.gemm(V, A)),
    (ValueError, "2-D", lambda out: pb.gemm(A[None], A.T)),
    (ValueError, "broadcast", lambda out: pb.batched_gemm(np.ones((2, 1, 1)), np.ones((3, 1, 1)))),
    (ValueError, r"out has shape \(2, 3\).*\(2, 2\)", lambda out: pb.gemm(A, A.T, out=out)),
    (
        TypeError,
        "out has dtype float64.*float32",
        lambda out: pb.gemm(np.eye(2, dtype="f4"), A.astype("f4"), out=out),
    ),
    (ValueError, "out is needed", lambda out: pb.gemm(A, A.T, beta=1)),
    (ValueError, "trans_a", lambda out: pb.gemm(A, A, trans_a="yes")),
    (ValueError, "trans_b", lambda out: pb.gemm(A, A, trans_b=3)),
    (TypeError, "trans ", lambda out: pb.gemv(A, V, trans=None)),
    (TypeError, "trans_a", lambda out: pb.gemm(A, A, trans_a=1.0)),
    (TypeError, "alpha", lambda out: pb.gemm(A, A.T, alpha="2")),
    (TypeError, "alpha", lambda out: pb.gemm(A, A.T, alpha=V)),
    (TypeError, "beta", lambda out: pb.gemm(A, A.T, beta=None)),
    (ValueError, "alpha", lambda out: pb.gemm(A, A.T, alpha=10**400)),
    (ValueError, "backend", lambda out: pb.gemm(A, A.T, backend="gpu")),
    (TypeError, "object", lambda out: pb.gemm(A.astype(object), A.T)),
    (TypeError, "masked", lambda out: pb.gemm(MASKED, A.T)),
    (TypeError, "in place", lambda out: pb.gemv(A, V, out=[0.0, 0.0])),
    (ValueError, "read-only", lambda out: pb.gemm(np.eye(2), A, out=FROZEN)),
    (
        ValueError,
        "overlaps itself",
        lambda out: pb.gemm(np.eye(2), A, out=as_strided(out, strides=(8, 8))),
    ),
    (ValueError, "length", lambda out: pb.batched_gemm([A], [A.T, A.T])),
    (ValueError, "product 1", lambda out: pb.batched_gemm([np.eye(2), A], [A, A], out=[out, out])),
    (ValueError, "overlap", lambda out: pb.batched_gemm([np.eye(2)] * 2, [A, A], out=[out, out])),
    (MemoryError, "", lambda out: pb.gemm(HUGE[:, :1], HUGE[:, :1].T)),
    (ValueError, r"\(3,\).*\(2, 3\)", lambda out: pb.axpy(1, V, out)),
    (TypeError, "floating", lambda out: pb.axpy(1, A, A.astype(int))),
    (TypeError, "complex", lambda out: pb.axpy(1j, A, out)),
    (TypeError, "complex", lambda out: pb.axpy(1, A * 1j, out)),
    (TypeError, "in place", lambda out: pb.axpy(1, V, [1.0, 2.0, 3.0])),
    (TypeError, "colwise_sum", lambda out: pb.sum(A)),
    (ValueError, "empty", lambda out: pb.sum([])),
    (ValueError, r"\(3,\).*\(2, 3\)", lambda out: pb.sum([A, V], out=out)),
    (ValueError, "scales", lambda out: pb.sum([A, A], scales=[1], out=out)),
    (TypeError, "dtype", lambda out: pb.sum([A], dtype=int)),
    (TypeError, "<U1", lambda out: pb.sum([np.array(["a"])])),
    (NotImplementedError, "BLAS", lambda out: pb.sum([A], out=out, backend="blas")),
    (ValueError, "empty", lambda out: pb.concat([])),
    (ValueError, "zero-dim", lambda out: pb.concat([1.0, 2.0])),
    (AxisError, "", lambda out: pb.concat([A, A], -3)),
    (TypeError, "axis", lambda out: pb.concat([A, A], 1.0)),
    (ValueError, r"\(2, 3\).*\(3, 2\)", lambda out: pb.concat([A, A.T])),
    (ValueError, r"\(0, 4\)", lambda out: pb.concat([A, np.ones((0, 4))], out=out)),
    (TypeError, "masked", lambda out: pb.concat([A, MASKED])),
    (MemoryError, "", lambda out: pb.concat([HUGE] * 64)),
    (NotImplementedError, "BLAS", lambda out: pb.concat([A], out=out, backend="blas")),
    (NotImplementedError, "NumPy", lambda out: pb.concat([A.astype(object)], backend="native")),
    (ValueError, "equal parts", lambda out: pb.split(A, 2, 1)),
    (ValueError, "equal parts", lambda out: pb.split(A, 0)),
    (ValueError, "not np.split's indices", lambda out: pb.split(A, [1, 3], 1)),
    (ValueError, "one may be -1", lambda out: pb.split(A, [-1, -1], 1)),
    (TypeError, "integer", lambda out: pb.split(A, 1.0)),
    (ValueError, "out has 1", lambda out: pb.split(A, 2, out=[out[:1]])),
    (ValueError, "overlap", lambda out: pb.split(A, 2, out=[out[:1], out[:1]])),
    (ValueError, "read-only", lambda out: pb.split(A, 2, out=[out[:1], FROZEN[:1]])),
    (ValueError, "axes", lambda out: pb.transpose(A, (0, 0), out=out)),
    (AxisError, "", lambda out: pb.transpose(A, (0, 2))),
    (MemoryError, "", lambda out: pb.transpose(HUGE)),
    (TypeError, "scalar", lambda out: pb.fill(out, V)),
    (TypeError, "", lambda out: pb.fill(out, 1j)),
    (ValueError, "fit", lambda out: pb.fill(np.zeros(3, "i1"), 300)),
    (ValueError, r"\(2,\)", lambda out: pb.rowwise_add(A, V[:2], out=out)),
    (ValueError, "dimension", lambda out: pb.rowwise_sum(1.0)),
    (ValueError, "shape", lambda out: pb.colwise_sum(A, out=out)),
    (ValueError, "from 1 to", lambda out: pb.set_num_threads(0)),
    (TypeError, "integer", lambda out: pb.set_num_threads(1.5)),
    (ValueError, "activation", lambda out: nn.Linear(A, activation="swish")),
    (ValueError, "dtype", lambda out: nn.Linear(A, dtype="int4")),
    (ValueError, r"\(out, in\)", lambda out: nn.Linear(V)),
    (ValueError, "bias", lambda out: nn.Linear(A, V)),
    (ValueError, "finite", lambda out: nn.Linear(A * np.inf, dtype="int8")),
    (TypeError, "real", lambda out: nn.Linear(A * 1j)),
    (ValueError, r"\(3, 2\).*\(2, 3\)", lambda out: nn.Linear(A)(A.T)),
    (ValueError, "residual", lambda out: nn.Linear(A)(A, residual=A)),
    (TypeError, "float32", lambda out: nn.Linear(np.eye(3))(A, out=out)),
    (ValueError, "approximate", lambda out: nn.gelu(A, approximate="fast", out=out)),
    (AxisError, "", lambda out: nn.softmax(A, 2, out=out)),
    (ValueError, "weight", lambda out: nn.layer_norm(A, V[:2], out=out)),
    (ValueError, "eps", lambda out: nn.layer_norm(A, eps=-1, out=out)),
    (ValueError, "unknown layout", lambda out: pb.Memory(A, "nq")),
    (ValueError, "unknown layout", lambda out: pb.Memory(A, "nC")),
    (ValueError, "4 axes", lambda out: pb.Memory(A, "nchw")),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSED)
def test_bad_input_is_refused_before_anything_is_written(capfd, error, message, call):
    out = np.full((2, 3), 7.0)
    with pytest.raises(error, match=message or None):
        call(out)
    assert (out == 7).all()
    assert not [
        line for line in "".join(capfd.readouterr()).splitlines() if "AddressSanitizer" not in line
    ]


class Tensor:
    def __init__(self, data):
        self.__dlpack__, self.__dlpack_device__ = data.__dlpack__, data.__dlpack_device__


@pytest.mark.parametrize("wrap", [np.ndarray.tolist, memoryview, Tensor, np.recarray.view])
def test_array_likes_are_inputs(wrap):
    x = np.arange(4.0).reshape(2, 2).view(np.recarray if wrap is np.recarray.view else np.ndarray)
    result = pb.gemm(wrap(x), wrap(x))
    assert type(result) is np.ndarray
    assert result.tolist() == [[2, 3], [6, 11]]


def test_buffers_are_targets():
    y = array.array("d", [1, 2])
    assert pb.axpy(2, [1, 1], y) is y
    assert list(y) == [3, 4]


def test_interleaved_strides_that_never_meet_are_a_valid_target():
    out = as_strided(np.zeros(8), (3, 2), (16, 24))
    assert (pb.fill(out, 1) == 1).all()


@pytest.mark.parametrize("flag", [True, 1, np.True_, np.int8(1), "T", "t", 2, "c"])
def test_flag_spellings(flag):
    assert pb.gemv(A, V[:2], trans=flag).tolist() == [2, 2, 2]


PUBLIC = [getattr(pb, name) for name in [*pb.__all__, "sum"] if name not in ("blas", "nn")]
PUBLIC += [getattr(nn, name) for name in nn.__all__]


@pytest.mark.parametrize(
    "function", [*PUBLIC, pb.blas.sgemm, pb.numpy.concat, pb.blas.get_blas_funcs]
)
def test_public_names_pickle_by_public_name(function):
    assert pickle.loads(pickle.dumps(function)) is function
    assert "._" not in function.__module__


@pytest.mark.parametrize("function", [f for f in PUBLIC if f is not pb.matmul])
def test_help_has_a_signature_and_an_example(function):
    assert "*args" not in str(inspect.signature(function))
    assert ">>>" in function.__doc__


def test_a_star_import_keeps_the_built_in_sum():
    assert "sum" not in pb.__all__


def test_trace_records_only_its_own_thread_and_block():
    with pb.trace() as outer:
        thread = threading.Thread(target=pb.transpose, args=(A,))
        thread.start()
        thread.join()
        with pb.trace() as inner:
            pb.fill(A.copy(), 0)
        pb.numpy.sum(A)
    pb.fill(A.copy(), 0)
    assert [(call.op, call.backend) for call in outer] == [("fill", "native"), ("sum", "numpy")]
    assert inner == outer[:1]
    assert outer[1].reason == "too small to gain"


def test_axpy_refuses_long_doubles_by_type():
    with pytest.raises(TypeError):
        pb.axpy(2, np.ones(3, "u1"), np.ones(3, "longdouble"))


def meddler(victim, value):
    """An argument whose conversion reshapes another, which frees that one's shape and strides."""

    def meddle(result):
        def method(*_, **__):
            victim.shape = (*[1] * 10, -1) if victim.ndim == 2 else victim.shape
            np.empty((7,) * 2), np.empty((9,) * 2)  # these take the freed memory
            return result

        return method

    names = (
        ("__array__",) if isinstance(value, np.ndarray) else ("__index__", "__float__", "__int__")
    )
    return type(
        "Meddler",
        (),
        {name: meddle(float(value) if name == "__float__" else value) for name in names},
    )()


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y, m: pb.sum([x, m(y)]),
        lambda x, y, m: pb.sum([x, y], out=m(y)),
        lambda x, y, m: pb.sum([x, y], scales=[1, m(1)]),
        lambda x, y, m: pb.gemm(x, m(y)),
        lambda x, y, m: pb.gemm(x, y, out=m(y.copy())),
        lambda x, y, m: pb.batched_gemm([x, y], [y, m(y)]),
        lambda x, y, m: pb.concat([x, y], m(1)),
        lambda x, y, m: pb.concat([x, y], out=m(np.ones((8, 4)))),
        lambda x, y, m: pb.split(x, m(2)),
        lambda x, y, m: pb.split(x, [2, m(2)]),
        lambda x, y, m: pb.split(x, 1, out=[m(y)]),
        lambda x, y, m: pb.transpose(x, out=m(y)),
        lambda x, y, m: pb.rowwise_add(x, y[0], out=m(y)),
        lambda x, y, m: pb.colwise_sum(x, out=m(y[0])),
        lambda x, y, m: pb.axpy(1, x, m(y)),
        lambda x, y, m: pb.nn.softmax(x, out=m(y)),
        lambda x, y, m: pb.nn.layer_norm(x, m(y[0])),
        lambda x, y, m: pb.nn.Linear(y)(x, residual=m(y)),
        lambda x, y, m: pb.nn.Linear(y)(x, out=m(y.astype("f4"))),
    ],
)
def test_arguments_are_converted_before_any_fields_are_read(call):
    x, y = np.ones((4, 4)), np.ones((4, 4))
    with pytest.raises(
        ValueError, match=r"\(1, 1, 1, 1|axis of length 1|axis length 1|shape \(16,\)|\(16, 1, 1"
    ):
        call(x, y, lambda value: meddler(x, value))


@pytest.mark.parametrize(
    "cut", [lambda y, i: y[:, :, i : i + 1], lambda y, i: y[:, :, i :: y.shape[2]][::-1]]
)
def test_interleaved_targets_are_not_compared_in_pairs(monkeypatch, cut):
    compared, shares_memory = [], np.shares_memory
    monkeypatch.setattr(
        np, "shares_memory", lambda *pair: compared.append(1) or shares_memory(*pair)
    )
    x, y = np.ones((3, 2, 2000)), np.zeros((3, 2, 2000))
    targets = [cut(y, i) for i in range(2000)]
    pb.split(x, 2000, 2, out=targets)
    assert y.all()
    assert len(compared) < 2000
    with pytest.raises(ValueError, match=r"out\[7\] and out\[1999\] overlap"):
        pb.split(x, 2000, 2, out=[*targets[:-1], targets[7]])


class Unexportable:
    """Like a pyarrow array of bools, or one with nulls."""

    def __dlpack__(self, **_):
        raise TypeError("Bit-packed boolean data type not supported by DLPack.")

    def __array__(self, dtype=None, copy=None):
        return np.ones(2, bool)


class OldExporter:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_dlpack_is_not_the_only_way_in_nor_an_unchecked_way_out():
    assert pb.concat([Unexportable(), Unexportable()]).tolist() == [True] * 4
    x = np.ones(3)
    assert pb.sum([OldExporter(x), x]).tolist() == [2] * 3
    with pytest.raises(ValueError, match="read-only"):
        pb.fill(OldExporter(x), 0)
    assert x.all()


@pytest.mark.parametrize(
    ("call", "pointer"),
    [
        (lambda a: pb.sum(a, axis=0), "unexpected keyword argument 'axis'"),
        (lambda a: pb.sum(a, 0), "takes exactly 1 positional argument"),
        (lambda a: pb.sum(a), "pyblasdnn.numpy.sum"),
        (lambda a: pb.gemm(1.0, a, a), "takes exactly 2 positional arguments"),
        (lambda a: pb.gemv(1.0, a, a[0]), "takes exactly 2 positional arguments"),
        (lambda a: pb.gemm(a, a, gamma=1), "unexpected keyword argument 'gamma'"),
    ],
)
def test_a_call_in_numpys_or_scipys_style_is_refused(call, pointer):
    with pytest.raises(TypeError, match=pointer):
        call(np.eye(2))
