"""A seeded differential test of NumPy expressions, patched against plain.

`python tests/expressions.py COUNT [FIRST_SEED]` runs it long; `make fuzz` does that.
"""

import faulthandler
import math
import random
import sys
import warnings
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import pyblasdnn as pb
import pyblasdnn.numpy
import support
from pyblasdnn._backends.native import kernels
from pyblasdnn._engine import tuning

REALS = ["f4", "f8"]
NUMBERS = [*REALS * 4, "c8", "c16", "f2", "?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "i8", "u8", "q"]
UNARY = [
    "exp", "log", "sqrt", "tanh", "sin", "abs", "negative", "square", "sign", "isnan", "floor", "modf", "conj",
    "logical_not", "reciprocal",
]  # fmt: skip
BINARY = [
    "add", "subtract", "multiply", "divide", "power", "maximum", "fmin", "arctan2", "less", "equal", "floor_divide",
    "divmod", "bitwise_and",
]  # fmt: skip


class Subclass(np.ndarray):
    pass


@dataclass
class Case:
    text: str  # in the operands a, b, c and out
    terms: int = 0  # how many roundings a floating result may differ by; 0 for the same bits
    operands: dict = field(default_factory=dict)


class Draw(random.Random):
    """The same seed gives equal arrays in new memory."""

    def __init__(self, seed):
        super().__init__(seed)
        self.dtype, self.special = self.choice(NUMBERS), self.random() < 0.1

    def side(self, most=12):
        return self.choice([0] + [1] * 8 + [2, 3, 4] * 6 + [self.randint(1, most)] * 40)

    def shape(self, least_rank=0):
        rank = self.randint(least_rank, 4)
        return tuple(self.side([0, 30_000, 200, 30, 9][rank]) for _ in range(rank))

    def array(self, shape, dtype=None, is_written=False):
        dtype = np.dtype(dtype or (self.dtype if self.random() < 0.85 else self.choice(NUMBERS)))
        x = support.values(shape, dtype, self.getrandbits(16))
        if dtype.kind in "iu" and self.random() < 0.5:
            x = np.asarray(x % 5, dtype)
        if self.special and x.size and dtype.kind in "fc":
            x.flat[self.randrange(x.size)] = self.choice([np.nan, np.inf, -np.inf, -0.0, 0.0])
        if x.ndim and x.size and not is_written and self.random() < 0.05:
            return np.broadcast_to(x.take([0], self.randrange(x.ndim)), shape)
        if x.ndim == 2 and x.size and not is_written and self.random() < 0.05:
            return sliding_window_view(x.ravel()[: sum(shape) - 1], shape[1])
        if x.ndim > 1 and self.random() < 0.25:
            return self.sliced(x)
        x = support.held(
            x, self.choice(["C"] * 12 + ["F", "permuted", "padded", "stepped", "reversed"] * 2 + support.LAYOUTS)
        )
        return x.view(Subclass) if self.random() < 0.01 else x

    def sliced(self, x):
        """A view whose axes are each cut, stepped, reversed or whole, in any order: only some of them merge."""
        order = self.sample(range(x.ndim), x.ndim) if self.random() < 0.5 else list(range(x.ndim))
        sides = [x.shape[axis] for axis in order]
        cuts = [
            self.choice([(n, np.s_[:])] * 3 + [(n + 2, np.s_[1:-1])] * 2 + [(2 * n, np.s_[::2]), (n, np.s_[::-1])])
            for n in sides
        ]
        lengths, slices = zip(*cuts, strict=True)
        view = np.zeros(lengths, x.dtype)[slices].transpose(np.argsort(order))
        view[...] = x
        return view

    def broadcastable(self, shape):
        return tuple(self.choice([side] * 3 + [1]) for side in shape[self.choice([0, 0, 0, 1, 2]) :])

    def axes(self, rank):
        several = tuple(self.sample(range(rank), self.randint(0, rank)))
        return self.choice([None, self.randint(-rank, rank), self.randint(-rank, max(rank - 1, 0)), several])

    def case(self, text, terms=0, **operands):
        return Case(text, terms, operands)


def matmul(draw):
    m, k, n = (draw.side(draw.choice([9, 70])) for _ in range(3))
    batch = tuple(draw.side(4) for _ in range(draw.randint(0, 3)))
    forms = [("a @ b", (m, k), (k, n))] * 4 + [
        ("a @ b", (k,), (k, n)), ("np.matmul(a, b)", (m, k), (k,)), ("a @ a.mT", (m, k), ()),
        ("np.vecdot(a, b)", (k,), (k,)), ("np.vecdot(a, b, axis=-2)", (k, n), (k, n)),
        ("a.__imatmul__(b)", (m, k), (k, k)),
        *[("np.matvec(a, b)", (m, k), (k,)), ("np.vecmat(a, b)", (k,), (k, n))] * hasattr(np, "matvec"),
    ]  # fmt: skip
    text, left, right = draw.choice(forms)
    a, b = (draw.array((*draw.broadcastable(batch), *core)) for core in (left, right))
    if draw.random() < 0.2 and text == "a @ b":
        return draw.case("np.matmul(a, b, out=out)", k, a=a, b=b, out=draw.array((*batch, m, n), is_written=True))
    return draw.case(text, k, a=a, b=b)


def dot(draw):
    k, (left, right) = draw.side(60), ([draw.side(8) for _ in range(draw.randint(0, 3))] for _ in "ab")
    text = draw.choice(["np.dot(a, b)", "a.dot(b)", "np.inner(a, b)", "np.vdot(a, a)", "np.dot(a, b, out)"])
    a, b = draw.array((*left, k)), draw.array((*right, k) if "inner" in text else (*right[:-1], k, *right[-1:]))
    return draw.case(text, a.size if "vdot" in text else k, a=a, b=b, out=draw.array((*left, *right), is_written=True))


def tensordot(draw):
    left = tuple(draw.side(7) for _ in range(draw.randint(1, 4)))
    summed = draw.sample(range(len(left)), draw.randint(0, len(left)))
    right = draw.sample([*summed, "x", "y"], len(summed) + 2)
    b = draw.array([left[axis] if axis in summed else draw.side(5) for axis in right])
    return draw.case(
        f"np.tensordot(a, b, ({summed}, {[right.index(axis) for axis in summed]}))",
        math.prod(left),
        a=draw.array(left),
        b=b,
    )


def einsum(draw):
    sides = {letter: draw.side(draw.choice([5, 5, 20])) for letter in draw.sample("ijkAB", draw.randint(1, 5))}
    pick = draw.sample if draw.random() < 0.9 else draw.choices
    terms = ["".join(pick(list(sides), k=draw.randint(0, min(4, len(sides))))) for _ in range(draw.choice([2, 2, 3]))]
    letters = sorted(set("".join(terms)))
    kept = "".join(draw.sample(letters, draw.randint(0, len(letters))))
    dots, batch = ("...", (draw.side(3),)) if draw.random() < 0.15 else ("", ())
    shapes = [(*batch, *(sides[letter] if draw.random() < 0.97 else 1 for letter in term)) for term in terms]
    operands = {name: draw.array(shape) for name, shape in zip("abc", shapes, strict=False)}
    text = ",".join(dots + term for term in terms) + draw.choice([f"->{dots}{kept}"] * 4 + [""])
    arguments = ", ".join([repr(text), *operands])
    if not dots and draw.random() < 0.2:
        numbered = [f"{name}, {[letters.index(x) for x in term]}" for name, term in zip(operands, terms, strict=True)]
        arguments = ", ".join([*numbered, str([letters.index(x) for x in kept])])
    if draw.random() < 0.15:
        operands["out"] = draw.array((*batch, *map(sides.get, kept)), is_written=True)
        arguments += ", out=out"
    return draw.case(f"np.einsum({arguments})", 2 * math.prod(sides[x] or 1 for x in letters), **operands)


def reduction(draw):
    a = draw.array(draw.shape())
    name = draw.choice(["sum", "sum", "mean", "var", "std", "max", "min"])
    options = f"axis={draw.axes(a.ndim)}" + draw.choice(
        ["", "", ", keepdims=True", ", dtype=np.float64", ", where=True"]
    )
    text = draw.choice([f"np.{name}(a, {options})", f"a.{name}({options})"] * 4 + ["np.linalg.norm(a, axis=-1)"])
    return draw.case(text, 0 if "max" in text or "min" in text else 10 + a.size, a=a)


def join(draw):
    shape = draw.shape()
    a, b, c = (draw.array(shape if draw.random() < 0.9 else draw.broadcastable(shape)) for _ in range(3))
    axis = draw.randint(-len(shape), len(shape))
    name = draw.choice(["hstack", "vstack", "dstack", "column_stack", "array", "asarray"])
    return draw.case(
        draw.choice([f"np.concatenate((a, b, c), {axis})", f"np.stack([a, b], {axis})", f"np.{name}([a, b, c])"]),
        a=a,
        b=b,
        c=c,
    )


def copy(draw):
    a, order, dtype = draw.array(draw.shape()), draw.choice("CCFAK"), draw.choice([*NUMBERS, draw.dtype, "U3"])
    sides = draw.sample(a.shape, a.ndim) if draw.random() < 0.5 else list(a.shape)
    cut = draw.randint(0, a.ndim)
    shape = draw.choice([(-1,), (*sides[:cut], -1), (-1, *sides[cut:]), (*sides, 1), (2, -1), (3, 5)])
    text = draw.choice([
        "a.copy()", f"a.copy({order!r})", "np.copy(a)", f"a.ravel({order!r})", f"a.flatten({order!r})", "np.ravel(a)",
        f"a.reshape{shape}", f"np.reshape(a, {shape}, order={order!r})", f"a.reshape({shape}, order={order!r})",
        f"np.array(a, order={order!r})", f"np.array(a, {dtype!r})", f"np.asarray(a, {dtype!r}, {order!r})",
        f"np.array(a, copy=None, order={order!r})", "np.ascontiguousarray(a)", "np.asfortranarray(a)",
        f"np.ascontiguousarray(a, {dtype!r})", f"a.astype({dtype!r})", f"(a * 100).astype({dtype!r}, {order!r})",
        f"a.astype({dtype!r}, {order!r}, copy=False)", "np.copyto(a, b)", "np.copyto(a, b, casting='unsafe')",
        f"np.copyto(a, {draw.choice([1, -1, 300, 0.5, 1e300, True])})", f"np.ones_like(a, {dtype!r})",
    ])  # fmt: skip
    return draw.case(text, a=a, b=draw.array(draw.broadcastable(a.shape)))


def elementwise(draw):
    shape = draw.shape(1)
    a, b = draw.array(shape), draw.array(draw.broadcastable(shape))
    number = draw.choice(
        ["2", "-1", "300", "0.5", "2.4", "1e300", "1j", "True", "np.float32(3)", "np.int8(0)", "2**70"]
    )
    operator = draw.choice(["+", "-", "*", "/", "//", "%", "**", "<", "==", "&", ">>"])
    other = draw.choice(["b", "b", number, "a", "a[::-1]"])
    text = draw.choice([
        f"a {operator} {other}", f"{other} {operator} a", f"(a + a) {operator} {other}", f"np.{draw.choice(UNARY)}(a)",
        f"np.{draw.choice(BINARY)}(a, {other})",
        f"np.{draw.choice(BINARY)}(a, {other}, dtype=a.dtype{draw.choice(['', '', ', out=out'])})",
        f"np.{draw.choice(BINARY)}(a, {other}, out={draw.choice(['a', 'out'])})",
        f"np.{draw.choice(UNARY)}(b, out)", f"a.__i{draw.choice(['add', 'mul', 'truediv', 'pow'])}__({other})",
        f"a.clip(b, {number})", f"np.where(c, a, {other})", f"np.where(c, {number}, {other})",
    ])  # fmt: skip
    return draw.case(
        text, a=a, b=b, c=draw.array(draw.broadcastable(shape), "?"), out=draw.array(shape, is_written=True)
    )


def linalg(draw):
    side, batch = draw.side(draw.choice([4, 40])), [draw.side(25) for _ in range(draw.randint(1, 2))]
    dtype = np.dtype(draw.choice([*REALS, "f8", "c16"]))
    a = support.values((*batch, side, side), dtype)
    a = (a @ a.mT.conj() / max(side, 1) + np.eye(side)).astype(dtype)
    text = draw.choice([
        "inv(a)", "solve(a, b)", "solve(a, c)", "det(a)", "slogdet(a)", "cholesky(a)", "cholesky(a, upper=True)",
        "eigh(a)", "eigvalsh(a, 'U')", "inv(a[..., ::-1, :])", "det(a[..., ::-1])", "slogdet(a[..., ::-1, :])",
    ])  # fmt: skip
    if a.size and draw.random() < 0.2:
        a[(*map(draw.randrange, batch), -1)] = draw.choice([0, np.nan]) if "eig" not in text else 0
    b, c = draw.array((*draw.broadcastable(batch), side, draw.side(4)), dtype), draw.array((side,), dtype)
    a = support.held(a, draw.choice(["C", "C", *support.LAYOUTS]))
    return draw.case(f"np.linalg.{text}", 0 if "eig" in text else 50 * side, a=a, b=b, c=c)


FAMILIES = [matmul, matmul, dot, tensordot, einsum, einsum, reduction, reduction, join, copy, copy, linalg]
FAMILIES += [elementwise] * 3


def evaluate(seed, module):
    """The case, its result or exception, and its warnings."""
    draw = Draw(seed)
    case = draw.choice(FAMILIES)(draw)
    errors = "raise" if draw.random() < 0.1 and not case.terms else "warn"
    return case, lambda: attempt(case, module, errors)


def attempt(case, module, errors):
    with warnings.catch_warnings(record=True) as caught, np.errstate(all=errors, under="ignore"):
        warnings.simplefilter("always")
        try:
            result = eval(case.text, {"np": module}, case.operands)
        except Exception as error:
            result = error
    return result, {(each.category, str(each.message)) for each in caught}


def assert_same_values(ours, theirs, case):
    if not case.terms or theirs.dtype.kind not in "fc":
        assert ours.tobytes() == theirs.tobytes()
        return
    finite = np.isfinite(theirs)
    inputs = [x for x in case.operands.values() if x.size]
    sizes = [float(abs(np.nan_to_num(np.asarray(x, "c16"), posinf=0, neginf=0)).max()) for x in inputs]
    if "var(" in case.text and case.operands["a"].dtype.kind in "iu":
        sizes *= 2  # the mean of huge integers rounds, and a variance squares that error
    eps = max(support.eps_of(x.dtype) for x in (theirs, *inputs) if x.dtype.kind in "fc")
    bound = (
        4 * (case.terms + 2) * eps * np.maximum(abs(theirs[finite].astype("c16")), math.prod(max(1, x) for x in sizes))
    )
    assert np.array_equal(np.isfinite(ours), finite) or theirs.dtype == "f2"
    assert (abs(ours[finite].astype("c16") - theirs[finite]) <= bound)[np.isfinite(ours[finite])].all()


def describe(result, case):
    """Everything about an array but its values."""
    array, operands = np.asarray(result), case.operands.values()
    strides = [stride for stride, side in zip(array.strides, array.shape, strict=True) if side > 1 and array.size]
    return (
        type(result), array.dtype, array.dtype.char, array.shape, strides, result.flags.owndata, result.flags.writeable,
        [result is x for x in operands], [np.may_share_memory(result, x) for x in operands],
    )  # fmt: skip


def assert_same(ours, theirs, our_case, their_case):
    assert type(ours) is type(theirs), (ours, theirs)
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, our_case, their_case)
    elif isinstance(theirs, (np.ndarray, np.generic)):
        assert describe(ours, our_case) == describe(theirs, their_case), (
            describe(ours, our_case),
            describe(theirs, their_case),
        )
        assert_same_values(np.asarray(ours), np.asarray(theirs), their_case)
    else:
        assert str(ours) == str(theirs)


def run_case(seed):
    """Returns the records of the calls that reached us."""
    settings = random.Random(-seed)
    through_namespace = settings.random() < 0.15
    plain, run_plain = evaluate(seed, np)
    ours, run_ours = evaluate(seed, pyblasdnn.numpy if through_namespace else np)
    if plain.text.startswith("np.einsum") and not all(x.size for x in plain.operands.values()):
        return []  # np.einsum corrupts the heap on some empty shapes
    expected, expected_warnings = run_plain()
    with ExitStack() as stack:
        stack.enter_context(support.threads(settings.choice([1, 2, 2, 3, 5])))
        stack.enter_context(
            support.without_thresholds(*settings.choice([support.PATCH_THRESHOLDS] * 5 + [("min_nogil",)]))
        )
        stack.enter_context(tuning.overridden(elementwise_task_nanoseconds=settings.choice([1, 1000])))
        stack.callback(tuning.use_level, kernels.LEVELS[-1])
        tuning.use_level(settings.choice(kernels.LEVELS))
        if not through_namespace:
            stack.enter_context(pb.patch(skip=["pools"]))
        calls = stack.enter_context(pb.trace())
        result, warned = run_ours()
    try:
        assert_same(result, expected, ours, plain)
        # After this error, NumPy writes a buffer back that it has only partly filled.
        is_spoilt = isinstance(expected, ValueError) and "negative integer powers" in str(expected)
        for name, operand in () if is_spoilt else plain.operands.items():
            assert_same_values(np.asarray(ours.operands[name]), np.asarray(operand), plain)
        # BLAS's idle lanes warn of operations that the result does not hold, and the order of a sum decides others.
        is_order_free = not plain.terms or all(
            np.isfinite(x).all() and x.dtype != "f2" for x in plain.operands.values()
        )
        assert warned == expected_warnings or not is_order_free, (warned, expected_warnings)
    except AssertionError as error:
        layouts = {name: (x.dtype.str, x.shape, x.strides) for name, x in plain.operands.items()}
        error.add_note(f"{plain.text} on {layouts}\nrepeat with: python tests/expressions.py 1 {seed}")
        raise
    return calls


if __name__ == "__main__":
    faulthandler.enable()
    count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    kernels_reached = Counter(
        call.kernel for case in range(first, first + count) for call in run_case(case) if call.backend != "numpy"
    )
    print(f"{count} cases passed, on {dict(kernels_reached.most_common())}")
