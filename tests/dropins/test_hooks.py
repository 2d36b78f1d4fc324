"""The hooks, on rows of our own that stand in for anything."""

import math
import operator
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import ndimage, signal, sparse
from scipy.spatial import distance

import pyblasdnn as pb
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import calls
from pyblasdnn._dropins.row import Row
from pyblasdnn._dropins.switch import Switch
from support import compiled_callable, script

X = np.arange(12.0).reshape(3, 4)
SOS = signal.butter(2, 0.5, output="sos")


@contextmanager
def switched_on(*fields, **named):
    switch = Switch(Row("row", *fields, **named))
    switch.turn_on()
    try:
        yield switch
    finally:
        switch.turn_off()


def assigned():
    x = X.copy()
    x[1] = 5
    return x


@pytest.mark.parametrize(
    ("target", "call"),
    [
        ("numpy:asarray", lambda: np.asarray(X, dtype="f4")),  # FASTCALL with keywords
        ("numpy:promote_types", lambda: np.promote_types("f4", "i4").itemsize),  # FASTCALL
        ("numpy:frombuffer", lambda: np.frombuffer(b"12", dtype="u1")),  # VARARGS with keywords
        ("scipy.ndimage._nd_image:correlate1d", lambda: ndimage.sobel(X)),  # VARARGS
        ("numpy:ndarray.tolist", lambda: X.tolist()),  # a method with VARARGS
        ("numpy:ndarray.__copy__", lambda: X.__copy__()),
        ("numpy:ndarray.cumsum", lambda: X.cumsum(axis=1)),
        ("numpy:ndarray.cumsum", lambda: getattr(X, "cumsum")(1)),  # noqa: B009  (bound first)
        ("numpy:multiply.outer", lambda: np.multiply.outer(X, X)),  # one instance's method
        ("numpy:negative", lambda: -X),  # a ufunc, through an operator
        ("numpy:ndarray.__getitem__", lambda: X[X > 4]),
        ("numpy:ndarray.__setitem__", assigned),
        (
            "scipy.signal._sosfilt:_sosfilt",
            lambda: signal.sosfilt(SOS, X),
        ),  # fused Cython, imported by name
        (
            "scipy.signal._upfirdn_apply:_output_len",
            lambda: signal.upfirdn([1, 2], X),
        ),  # plain Cython, likewise
        ("scipy.sparse._sparsetools:csr_matvec", lambda: sparse.csr_array(X) @ X[0]),
        (
            "scipy.spatial._distance_pybind:cdist_euclidean",
            lambda: distance.cdist(X, X),
        ),  # pybind11
    ],
)
def test_every_calling_convention_is_caught_and_passed_on(target, call):
    seen, expected, identity = [], call(), hash(compiled_callable(target))

    def attempt(*arguments, dtype=None, axis=None, out=None, w=None):
        seen.append(arguments)
        return Declined.NO_FASTER

    with switched_on(target, [], attempt) as switch:
        results = [call() for _ in range(100)]  # enough for the interpreter to specialise
        count = len(seen)
        assert hash(compiled_callable(target)) == identity
    assert switch.failure is None
    assert count >= 100
    assert all(np.array_equal(result, expected) for result in [*results, call()])
    assert len(seen) == count


@pytest.mark.parametrize(
    ("target", "call"),
    [
        ("math:fabs", lambda: math.fabs(-1)),  # METH_O
        ("sys:getrecursionlimit", sys.getrecursionlimit),  # NOARGS, which has nothing to be large
    ],
)
def test_the_simplest_conventions(monkeypatch, target, call):
    monkeypatch.setattr("pyblasdnn._dropins.hooks.versions.is_tested", lambda package: True)
    expected = call()
    with switched_on(target, [], lambda *arguments: "ours") as switch:
        results = {call() for _ in range(100)}
    assert (switch.failure, results, call()) == (
        None,
        {"ours" if "fabs" in target else expected},
        expected,
    )


def test_a_slot_keeps_errors_deletion_and_subclasses():
    class Subclass(np.ndarray):
        pass

    slots = calls("numpy:ndarray.__getitem__", "numpy:ndarray.__setitem__")
    with switched_on(slots, [], lambda *arguments: Declined.NO_FASTER):
        assert X.view(Subclass)[1, 1] == np.ma.array(X)[1, 1] == 5
        for error, call in [(IndexError, operator.getitem), (ValueError, operator.delitem)]:
            with pytest.raises(error):
                call(X, 7)
        with pytest.raises(IndexError):
            X[7] = 0


def test_any_number_of_receivers_share_a_method():
    names = [
        name for name, each in vars(np).items() if isinstance(each, np.ufunc) and each.nin == 2
    ][:30]
    with switched_on(
        calls(*(f"numpy:{name}.outer" for name in names)), [], lambda *arguments: "ours"
    ):
        assert {getattr(np, name).outer(X, X) for name in names} == {"ours"}


@pytest.mark.slow
@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize("version", ["scipy.__version__", "'1.99.0'"])
def test_scipy_is_caught_whenever_it_loads_unless_it_is_untested(is_late, version):
    code = f"""
        import scipy
        from pyblasdnn._dropins.patching import limitations
        scipy.__version__ = {version}
        pb.set_num_threads(2)
        if not {is_late}:
            import scipy.special
        with pb.patch(), pb.trace() as calls:
            from scipy.special import erf
            erf(np.zeros(100_000))
        print([call.op for call in calls if call.op == "erf"], limitations())
    """
    untested = "[] SciPy 1.99.0 is untested, so its own functions are left as they are\n"
    assert script(code) == (untested if "99" in version else "['erf'] \n")


@pytest.mark.parametrize("error", [0, 1e-15])
def test_a_row_proves_its_bits_before_its_first_call(error):
    sizes, beside = [], []

    def attempt(x, axis):
        sizes.append(x.shape)
        if len(sizes) == 1:
            thread = threading.Thread(target=lambda: beside.append(X.cumsum(0)))
            thread.start()
            thread.join()
        return pb.sum([np.add.accumulate(x, axis)], scales=[1 + error])

    example = Example("a.cumsum(0)", (5, 7), dtypes="d")
    with (
        switched_on("numpy:ndarray.cumsum", [example], attempt, proves_bits=True) as switch,
        pb.trace() as records,
    ):
        results = [X.cumsum(0), X.cumsum(0), *beside]
    assert all(np.array_equal(result, X.cumsum(0)) for result in results)
    assert sizes == [(5, 7)] + [X.shape] * (0 if error else 2)
    assert "bits differ" in switch.failure if error else switch.failure is None
    assert sum(record.backend == "native" for record in records) == (0 if error else 2)


def test_a_proof_that_has_shown_nothing_is_tried_again():
    is_in_the_way = True

    def attempt(x, axis):
        return Declined.NO_FASTER if is_in_the_way else pb.sum([np.add.accumulate(x, axis)])

    example = Example("a.cumsum(0)", (5, 7), dtypes="d")
    with (
        switched_on("numpy:ndarray.cumsum", [example], attempt, proves_bits=True) as switch,
        pb.trace() as records,
    ):
        X.cumsum(0)
        is_in_the_way = False
        X.cumsum(0)
    assert switch.failure is None
    assert [record.backend for record in records] == ["numpy", "native"]


def test_an_example_that_raises_is_not_the_programs_concern():
    example = Example("a.cumsum(0) + missing", (5, 7), dtypes="d")
    with switched_on("numpy:ndarray.cumsum", [example], lambda x, axis: 1 / 0, proves_bits=True):
        assert X.cumsum(0)[-1, 0] == 12


@pytest.mark.slow
def test_a_first_call_inside_set_workers_does_not_end_a_row():
    code = """
        from scipy import fft
        x = np.ones((500, 500), complex)
        pb.set_num_threads(2)
        with pb.patch(), pb.trace() as calls:
            with fft.set_workers(2):
                fft.fft2(x)
            fft.fft2(x)
        print([call.backend for call in calls])
    """
    assert script(code) == "['scipy', 'native']\n"


@pytest.mark.slow
def test_a_proof_passes_with_no_trace_open():
    """Only a trace makes the hooks look at calls that are as tiny as its examples.

    A tally does not.
    """
    code = """
        from pyblasdnn._runtime.tracing import set_tally
        class Tally:
            def add(self, record, *_): print(record.op, record.backend)
            def see_operands(self, *_): pass
        set_tally(Tally())
        pb.patch(only=["sorting"])
        np.nanquantile(np.ones((300, 100)), 0.9, 0)
    """
    assert script(code) == "nanquantile native\n"
