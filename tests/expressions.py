"""A seeded differential test of NumPy expressions, patched against plain.

Results must have NumPy's bits, but for the floating products and factorings that we take: each item
of those is bounded by its own terms. Every case also runs on two thread counts, and within a bound
on its peak memory.

`python tests/expressions.py COUNT [FIRST_SEED]` runs it long; `make fuzz` does that.
"""

import faulthandler
import math
import random
import re
import sys
import tracemalloc
import warnings
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import pyblasdnn as pb
import pyblasdnn.numpy
import support
from pyblasdnn._backends.native import kernels
from pyblasdnn._engine import tuning
from pyblasdnn._runtime import scratch

LONGEST_DRIFT = 128  # in roundings. However long a sum is, we add it in slices.
REALS = ["f4", "f8"]
NUMBERS = [
    *REALS * 4,
    "c8",
    "c16",
    "f2",
    "?",
    "i1",
    "u1",
    "i2",
    "u2",
    "i4",
    "u4",
    "i8",
    "i8",
    "u8",
    "q",
]
UNARY = [
    "exp",
    "log",
    "sqrt",
    "tanh",
    "sin",
    "abs",
    "negative",
    "square",
    "sign",
    "isnan",
    "floor",
    "modf",
    "conj",
    "logical_not",
    "reciprocal",
]
BINARY = [
    "add",
    "subtract",
    "multiply",
    "divide",
    "power",
    "maximum",
    "fmin",
    "arctan2",
    "less",
    "equal",
    "floor_divide",
    "divmod",
    "bitwise_and",
]


class Subclass(np.ndarray):
    pass


@dataclass
class Case:
    text: str  # in the operands a, b, c and out
    operands: dict
    # In each item of a product, or the side of a factored matrix. With 0, the bits must be NumPy's.
    terms: int = 0
    product: str = ""  # the same product, written to no operand


@dataclass
class Outcome:
    case: Case
    result: object
    warnings: set
    peak_bytes: int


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
            if self.random() < 0.3:
                x.flat[self.randrange(x.size)] = self.choice([np.nan, -np.nan, -np.inf])
        if x.ndim > 1 and x.size and self.random() < 0.2:
            x[...] = x.take([0], self.randrange(x.ndim))  # equal rows
        if x.ndim and x.size and not is_written and self.random() < 0.05:
            return np.broadcast_to(x.take([0], self.randrange(x.ndim)), shape)
        if x.ndim == 2 and x.size and not is_written and self.random() < 0.05:
            return sliding_window_view(x.ravel()[: sum(shape) - 1], shape[1])
        if x.ndim > 1 and self.random() < 0.25:
            return self.sliced(x)
        x = support.held(
            x,
            self.choice(
                ["C"] * 12
                + ["F", "permuted", "padded", "stepped", "reversed"] * 2
                + support.LAYOUTS
            ),
        )
        return x.view(Subclass) if self.random() < 0.01 else x

    def sliced(self, x):
        """A view whose axes are each cut, stepped, reversed or whole, in any order: only some of
        them merge.
        """
        order = self.sample(range(x.ndim), x.ndim) if self.random() < 0.5 else list(range(x.ndim))
        sides = [x.shape[axis] for axis in order]
        cuts = [
            self.choice(
                [(n, np.s_[:])] * 3
                + [(n + 2, np.s_[1:-1])] * 2
                + [(2 * n, np.s_[::2]), (n, np.s_[::-1])]
            )
            for n in sides
        ]
        lengths, slices = zip(*cuts, strict=True)
        view = np.zeros(lengths, x.dtype)[slices].transpose(np.argsort(order))
        view[...] = x
        return view

    def broadcastable(self, shape):
        return tuple(
            self.choice([side] * 3 + [1]) for side in shape[self.choice([0, 0, 0, 1, 2]) :]
        )

    def axes(self, rank):
        several = tuple(self.sample(range(rank), self.randint(0, rank)))
        return self.choice(
            [None, self.randint(-rank, rank), self.randint(-rank, max(rank - 1, 0)), several]
        )

    def case(self, text, terms=0, product="", **operands):
        return Case(text, operands, terms, product)


def matmul(draw):
    m, k, n = (draw.side(draw.choice([9, 70])) for _ in range(3))
    batch = tuple(draw.side(4) for _ in range(draw.randint(0, 3)))
    if draw.random() < 0.05:
        m, k, n, batch = draw.side(20), draw.side(12_000), draw.side(9), ()
    forms = [("a @ b", (m, k), (k, n))] * 4 + [
        ("a @ b", (k,), (k, n)),
        ("np.matmul(a, b)", (m, k), (k,)),
        ("a @ a.mT", (m, k), ()),
        ("np.vecdot(a, b)", (k,), (k,)),
        ("np.vecdot(a, b, axis=-2)", (k, n), (k, n)),
        ("a.__imatmul__(b)", (m, k), (k, k)),
        *[("np.matvec(a, b)", (m, k), (k,)), ("np.vecmat(a, b)", (k,), (k, n))]
        * hasattr(np, "matvec"),
    ]
    text, left, right = draw.choice(forms)
    a, b = (draw.array((*draw.broadcastable(batch), *core)) for core in (left, right))
    if draw.random() < 0.2 and text == "a @ b":
        return draw.case(
            "np.matmul(a, b, out=out)",
            k,
            text,
            a=a,
            b=b,
            out=draw.array((*batch, m, n), is_written=True),
        )
    return draw.case(text, k, "a @ b" if "imatmul" in text else text, a=a, b=b)


def dot(draw):
    k, (left, right) = (
        draw.side(60),
        ([draw.side(8) for _ in range(draw.randint(0, 3))] for _ in "ab"),
    )
    text = draw.choice(
        ["np.dot(a, b)", "a.dot(b)", "np.inner(a, b)", "np.vdot(a, a)", "np.dot(a, b, out)"]
    )
    a, b = (
        draw.array((*left, k)),
        draw.array((*right, k) if "inner" in text else (*right[:-1], k, *right[-1:])),
    )
    out = draw.array((*left, *right), is_written=True)
    return draw.case(
        text, a.size if "vdot" in text else k, text.replace(", out", ""), a=a, b=b, out=out
    )


def tensordot(draw):
    left = tuple(draw.side(7) for _ in range(draw.randint(1, 4)))
    summed = draw.sample(range(len(left)), draw.randint(0, len(left)))
    right = draw.sample([*summed, "x", "y"], len(summed) + 2)
    b = draw.array([left[axis] if axis in summed else draw.side(5) for axis in right])
    text = f"np.tensordot(a, b, ({summed}, {[right.index(axis) for axis in summed]}))"
    return draw.case(text, math.prod(left[axis] for axis in summed), text, a=draw.array(left), b=b)


def einsum(draw):
    sides = {
        letter: draw.side(draw.choice([5, 5, 20]))
        for letter in draw.sample("ijkAB", draw.randint(1, 5))
    }
    pick = draw.sample if draw.random() < 0.9 else draw.choices
    terms = [
        "".join(pick(list(sides), k=draw.randint(0, min(4, len(sides)))))
        for _ in range(draw.choice([2, 2, 3]))
    ]
    letters = sorted(set("".join(terms)))
    kept = "".join(draw.sample(letters, draw.randint(0, len(letters))))
    dots, batch = ("...", (draw.side(3),)) if draw.random() < 0.15 else ("", ())
    shapes = [
        (*batch, *(sides[letter] if draw.random() < 0.97 else 1 for letter in term))
        for term in terms
    ]
    operands = {name: draw.array(shape) for name, shape in zip("abc", shapes, strict=False)}
    text = ",".join(dots + term for term in terms) + draw.choice([f"->{dots}{kept}"] * 4 + [""])
    arguments = ", ".join([repr(text), *operands])
    if not dots and draw.random() < 0.2:
        numbered = [
            f"{name}, {[letters.index(x) for x in term]}"
            for name, term in zip(operands, terms, strict=True)
        ]
        arguments = ", ".join([*numbered, str([letters.index(x) for x in kept])])
    product = f"np.einsum({arguments})"
    if draw.random() < 0.15:
        operands["out"] = draw.array((*batch, *map(sides.get, kept)), is_written=True)
        arguments += ", out=out"
    summed = [
        x
        for x in letters
        if (x not in kept if "->" in arguments or "[" in arguments else text.count(x) > 1)
    ]
    return draw.case(
        f"np.einsum({arguments})", 2 * math.prod(sides[x] or 1 for x in summed), product, **operands
    )


def reduction(draw):
    shape = draw.shape()
    if draw.random() < 0.15:  # runs around the size of NumPy's buffer
        shape = draw.sample([draw.side(4), draw.side(6), draw.side(12_000)], 3)
    a = draw.array(shape)
    name = draw.choice(["sum", "sum", "sum", "mean", "var", "std", "max", "min", "prod"])
    axes = draw.axes(a.ndim)
    options = f"axis={axes}" + draw.choice(
        [
            "",
            "",
            "",
            ", keepdims=True",
            ", dtype=np.float64",
            ", dtype=np.float32",
            ", where=True",
            ", out=out",
        ]
    )
    reduced = (
        range(a.ndim) if axes is None else [axis % max(a.ndim, 1) for axis in np.atleast_1d(axes)]
    )
    out = draw.array(
        [side for axis, side in enumerate(shape) if axis not in reduced], is_written=True
    )
    weights = draw.array(draw.choice([shape, [shape[axis] for axis in reduced if shape]]))
    text = draw.choice(
        [f"np.{name}(a, {options})", f"a.{name}({options})"] * 5
        + ["np.linalg.norm(a, axis=-1)", f"np.average(a, {axes}, b)"]
    )
    return draw.case(text, a=a, b=weights, out=out)


def join(draw):
    shape = draw.shape()
    a, b, c = (
        draw.array(shape if draw.random() < 0.9 else draw.broadcastable(shape)) for _ in range(3)
    )
    axis = draw.randint(-len(shape), len(shape))
    name = draw.choice(["hstack", "vstack", "dstack", "column_stack", "array", "asarray"])
    return draw.case(
        draw.choice(
            [
                f"np.concatenate((a, b, c), {axis})",
                f"np.stack([a, b], {axis})",
                f"np.{name}([a, b, c])",
            ]
        ),
        a=a,
        b=b,
        c=c,
    )


def copy(draw):
    a, order, dtype = (
        draw.array(draw.shape()),
        draw.choice("CCFAK"),
        draw.choice([*NUMBERS, draw.dtype, "U3"]),
    )
    sides = draw.sample(a.shape, a.ndim) if draw.random() < 0.5 else list(a.shape)
    cut = draw.randint(0, a.ndim)
    shape = draw.choice(
        [(-1,), (*sides[:cut], -1), (-1, *sides[cut:]), (*sides, 1), (2, -1), (3, 5)]
    )
    text = draw.choice(
        [
            "a.copy()",
            f"a.copy({order!r})",
            "np.copy(a)",
            f"a.ravel({order!r})",
            f"a.flatten({order!r})",
            "np.ravel(a)",
            f"a.reshape{shape}",
            f"np.reshape(a, {shape}, order={order!r})",
            f"a.reshape({shape}, order={order!r})",
            f"np.array(a, order={order!r})",
            f"np.array(a, {dtype!r})",
            f"np.asarray(a, {dtype!r}, {order!r})",
            "np.array(a, copy=np._CopyMode.IF_NEEDED, dtype='f4', ndmin=1)",
            f"np.array(a, copy=None, order={order!r})",
            "np.ascontiguousarray(a)",
            "np.asfortranarray(a)",
            f"np.ascontiguousarray(a, {dtype!r})",
            f"a.astype({dtype!r})",
            f"(a * 100).astype({dtype!r}, {order!r})",
            f"a.astype({dtype!r}, {order!r}, copy=False)",
            "np.copyto(a, b)",
            "np.copyto(a, b, casting='unsafe')",
            f"np.copyto(a, {draw.choice([1, -1, 300, 0.5, 1e300, True])})",
            f"np.ones_like(a, {dtype!r})",
        ]
    )
    return draw.case(text, a=a, b=draw.array(draw.broadcastable(a.shape)))


def elementwise(draw):
    shape = draw.shape(1)
    a, b = draw.array(shape), draw.array(draw.broadcastable(shape))
    number = draw.choice(
        [
            "2",
            "-1",
            "300",
            "0.5",
            "2.4",
            "1e300",
            "1j",
            "True",
            "np.float32(3)",
            "np.int8(0)",
            "2**70",
        ]
    )
    operator = draw.choice(["+", "-", "*", "/", "//", "%", "**", "<", "==", "&", ">>"])
    other = draw.choice(["b", "b", number, "a", "a[::-1]"])
    text = draw.choice(
        [
            f"a {operator} {other}",
            f"{other} {operator} a",
            f"(a + a) {operator} {other}",
            f"np.{draw.choice(UNARY)}(a)",
            f"np.{draw.choice(BINARY)}(a, {other})",
            f"np.{draw.choice(BINARY)}(a, {other}, "
            f"dtype=a.dtype{draw.choice(['', '', ', out=out'])})",
            f"np.{draw.choice(BINARY)}(a, {other}, out={draw.choice(['a', 'out'])})",
            f"np.{draw.choice(UNARY)}(b, out)",
            f"a.__i{draw.choice(['add', 'mul', 'truediv', 'pow'])}__({other})",
            f"a.clip(b, {number})",
            f"np.where(c, a, {other})",
            f"np.where(c, {number}, {other})",
        ]
    )
    return draw.case(
        text,
        a=a,
        b=b,
        c=draw.array(draw.broadcastable(shape), "?"),
        out=draw.array(shape, is_written=True),
    )


def linalg(draw):
    side, batch = (
        draw.side(draw.choice([4, 40])),
        [draw.side(25) for _ in range(draw.randint(1, 2))],
    )
    dtype = np.dtype(draw.choice([*REALS, "f8", "c16"]))
    a = support.values((*batch, side, side), dtype)
    a = (a @ a.mT.conj() / max(side, 1) + np.eye(side)).astype(dtype)
    text = draw.choice(
        [
            "inv(a)",
            "solve(a, b)",
            "solve(a, c)",
            "det(a)",
            "slogdet(a)",
            "cholesky(a)",
            "cholesky(a, upper=True)",
            "eigh(a)",
            "eigvalsh(a, 'U')",
            "inv(a[..., ::-1, :])",
            "det(a[..., ::-1])",
            "slogdet(a[..., ::-1, :])",
        ]
    )
    if a.size and draw.random() < 0.2:
        a[(*map(draw.randrange, batch), -1)] = draw.choice([0, np.nan]) if "eig" not in text else 0
    b, c = (
        draw.array((*draw.broadcastable(batch), side, draw.side(4)), dtype),
        draw.array((side,), dtype),
    )
    a = support.held(a, draw.choice(["C", "C", *support.LAYOUTS]))
    return draw.case(f"np.linalg.{text}", 0 if "eig" in text else side, a=a, b=b, c=c)


FAMILIES = [
    matmul,
    matmul,
    dot,
    tensordot,
    einsum,
    einsum,
    reduction,
    reduction,
    join,
    copy,
    copy,
    linalg,
]
FAMILIES += [elementwise] * 3


def compares_with_wide_integer(case):
    has_both = re.search("<|==|less|equal", case.text) and re.search(
        r"-1\b(?!])|\b300|2\*\*70", case.text
    )
    return has_both and case.operands["a"].dtype.kind in "iub"


def evaluate(seed, module, setting=ExitStack):
    draw = Draw(seed)
    case = draw.choice(FAMILIES)(draw)
    if case.text.startswith("np.einsum") and not all(x.size for x in case.operands.values()):
        case.text = "None"  # np.einsum corrupts the heap on some empty shapes
    if np.__version__ == "2.0.0" and compares_with_wide_integer(case):
        case.text = "None"  # plain NumPy may crash
    errors = "raise" if draw.random() < 0.1 and not case.terms else "warn"
    code = compile(case.text, "case", "eval")
    with (
        warnings.catch_warnings(record=True) as caught,
        np.errstate(all=errors, under="ignore"),
        setting(),
    ):
        warnings.simplefilter("always")
        scratch.take_peak_bytes()
        tracemalloc.start()
        try:
            result = eval(code, {"np": module}, case.operands)
        except Exception as error:
            result = error
        peak = tracemalloc.get_traced_memory()[1] + scratch.take_peak_bytes()
        tracemalloc.stop()
    return Outcome(case, result, {(each.category, str(each.message)) for each in caught}, peak)


def redrawn(seed):
    draw = Draw(seed)
    return draw.choice(FAMILIES)(draw)


def assert_product_is_close(ours, theirs, case):
    """`case` has the operands as they were. What we keep exactly is checked too."""
    factors = {
        name: x
        for name, x in case.operands.items()
        if name in re.findall(r"\b[abc]\b", case.product)
    }
    working = np.result_type(*factors.values())
    if working.kind not in "fc":
        return support.assert_same_bits(ours, theirs)
    wide = {name: support.widened(x.astype(working)) for name, x in factors.items()}
    exact, magnitudes = (
        np.reshape(x, ours.shape)
        if np.ndim(x) > ours.ndim
        else np.broadcast_to(x, ours.shape)  # as `out` may be
        for x in (
            eval(case.product, {"np": np}, each)
            for each in (wide, {name: abs(x) for name, x in wide.items()})
        )
    )
    summing = np.promote_types(working, "f4")
    rounding = max(support.eps_of(working), support.eps_of(ours.dtype))
    steps = min(case.terms + 2, LONGEST_DRIFT)
    if np.finfo(exact.dtype).eps == np.finfo(summing).eps:
        steps += case.terms  # the reference's own error, where a long double is only a double
    bound = steps * (
        support.eps_of(summing) * magnitudes + np.finfo(summing).tiny
    ) + rounding * abs(exact)
    bound += np.finfo(ours.dtype).smallest_subnormal + np.finfo(working).smallest_subnormal
    assert np.array_equal(np.isfinite(ours), np.isfinite(theirs)) or "f2" in (working, ours.dtype)
    assert (abs(ours - exact) <= bound)[np.isfinite(ours)].all()
    # Rows that are rotations of each other have equal exact sums too, and NumPy rounds those apart.
    for axis in range(0 if ours.tobytes() == theirs.tobytes() else ours.ndim):
        if case.terms > 2 and (exact == exact.take([0], axis)).all() and has_equal_rows(factors):
            assert np.array_equal(
                ours, np.broadcast_to(ours.take([0], axis), ours.shape), equal_nan=True
            ), "equal rows"
    if case.text == "a @ a.mT":
        assert np.array_equal(ours, ours.mT, equal_nan=True), "symmetry"


def has_equal_rows(operands):
    return any(
        side > 1 and (x == x.take([0], axis)).all()
        for x in operands.values()
        for axis, side in enumerate(x.shape)
    )


def assert_factoring_is_close(ours, theirs, case):
    """The matrices are well conditioned, so an item's terms are no larger than its own matrix's
    result.
    """
    rank = 0 if "det" in case.text else 1 if "c)" in case.text else 2
    finite = np.isfinite(theirs)
    largest = abs(np.where(finite, theirs, 0)).max(tuple(range(-rank, 0)), keepdims=True) + (
        "slogdet" in case.text
    )
    bound = 50 * case.terms * support.eps_of("f8") * largest + support.eps_of(ours.dtype) * abs(
        theirs
    )
    assert np.array_equal(np.isfinite(ours), finite)
    assert (abs(ours - theirs) <= bound)[finite].all()


def describe(result, case):
    """Everything about an array but its values."""
    array, operands = np.asarray(result), case.operands.values()
    return (
        type(result),
        array.dtype,
        array.dtype.char,
        array.shape,
        array.size and array.strides,
        result.flags.owndata,
        result.flags.writeable,
        [result is x for x in operands],
        [np.may_share_memory(result, x) for x in operands],
    )


def assert_same(ours, theirs, our_case, their_case, assert_values):
    assert type(ours) is type(theirs), (ours, theirs)
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, our_case, their_case, assert_values)
    elif isinstance(theirs, (np.ndarray, np.generic)):
        descriptions = describe(ours, our_case), describe(theirs, their_case)
        assert descriptions[0] == descriptions[1], descriptions
        assert_values(np.asarray(ours), np.asarray(theirs))
    else:
        assert str(ours) == str(theirs)


def assert_same_numbers(ours, theirs):
    assert np.array_equal(ours, theirs, equal_nan=theirs.dtype.kind in "fc")


def judge(seed, ours, plain, is_taken=True):
    case = plain.case

    def assert_values(ours, theirs):
        if not (case.terms and is_taken and theirs.size) or theirs.dtype.kind not in "fc":
            assert ours.tobytes() == theirs.tobytes()
        else:
            with np.errstate(all="ignore"):
                (assert_product_is_close if case.product else assert_factoring_is_close)(
                    ours, theirs, redrawn(seed)
                )

    assert_same(ours.result, plain.result, ours.case, case, assert_values)
    # After this error, NumPy writes a buffer back that it has only partly filled.
    is_spoilt = isinstance(plain.result, ValueError) and "negative integer powers" in str(
        plain.result
    )
    for name, operand in case.operands.items():
        assert (
            is_spoilt
            or operand is plain.result
            or ours.case.operands[name].tobytes() == operand.tobytes()
        )
    # BLAS's idle lanes warn of operations that the result does not hold, and the order of a sum
    # decides others.
    is_order_free = not case.terms or all(
        np.isfinite(x).all() and x.dtype != "f2" for x in case.operands.values()
    )
    assert ours.warnings == plain.warnings or not is_order_free, (ours.warnings, plain.warnings)


def spare_bytes(case, threads, piece_bytes):
    """What a call may hold beyond a quarter more than NumPy does.

    None of it grows with the operands.
    """
    calls_ufuncs = "axis" not in case.text or re.search("mean|average|var|std", case.text)
    # Of NumPy's iterator.
    buffers = (threads + 1) * 4 * 8192 * 16 * bool(not case.terms and calls_ufuncs)
    return 6 * piece_bytes + buffers + (48 << 10)


def run_case(seed):
    """Returns the records of the calls that reached us."""
    settings = random.Random(-seed)
    module = pyblasdnn.numpy if settings.random() < 0.15 else np
    thresholds = settings.choice([support.PATCH_THRESHOLDS] * 5 + [("min_nogil",)])
    level, thread_counts = settings.choice(kernels.LEVELS), settings.sample([1, 2, 3, 5], 2)
    sizes = {
        "elementwise_task_nanoseconds": settings.choice([1, 1000]),
        "piece_bytes": settings.choice([2048, 1 << 22]),
    }
    calls = []

    def patched(threads):
        stack = ExitStack()
        stack.enter_context(support.threads(threads))
        stack.enter_context(support.without_thresholds(*thresholds))
        stack.enter_context(tuning.overridden(**sizes))
        stack.callback(tuning.use_level, kernels.LEVELS[-1])
        tuning.use_level(level)
        if module is np:
            stack.enter_context(pb.patch(skip=["pools"]))
        calls.append(stack.enter_context(pb.trace()))
        return stack

    plain = evaluate(seed, np)
    first, second = (evaluate(seed, module, partial(patched, count)) for count in thread_counts)
    try:
        judge(seed, first, plain, any(call.backend != "numpy" for call in calls[0]))
        if plain.case.terms:
            assert_same(second.result, first.result, second.case, first.case, assert_same_numbers)
        else:
            judge(seed, second, plain)
        # The second, since the first may fill a cache.
        most = 1.25 * plain.peak_bytes + spare_bytes(
            plain.case, thread_counts[1], sizes["piece_bytes"]
        )
        assert second.peak_bytes <= most, (
            f"a peak of {second.peak_bytes} bytes, against {plain.peak_bytes}"
        )
    except AssertionError as error:
        layouts = {
            name: (x.dtype.str, x.shape, x.strides) for name, x in plain.case.operands.items()
        }
        error.add_note(
            f"{plain.case.text} on {layouts}\nrepeat with: python tests/expressions.py 1 {seed}"
        )
        raise
    return calls[0] + calls[1]


if __name__ == "__main__":
    faulthandler.enable()
    count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    kernels_reached = Counter(
        call.kernel
        for case in range(first, first + count)
        for call in run_case(case)
        if call.backend != "numpy"
    )
    print(f"{count} cases passed, on {dict(kernels_reached.most_common())}")
