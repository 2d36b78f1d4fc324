"""A seeded differential test of small expressions, patched against plain.

Everything that a program can see must be equal: the result's type, dtype, shape, strides and bits,
the warnings and the lines that they name, any exception, and the operands afterwards.

`python tests/small_expressions.py COUNT [FIRST_SEED]` runs it long; `make fuzz` does that.
"""

import faulthandler
import math
import random
import re
import sys
import warnings
from functools import cache

import numpy as np

import pyblasdnn as pb
from pyblasdnn._dropins.hooks.calls import count_shortcuts

BATCH = 1000
DTYPES = [*"d" * 12, *"f" * 6, *"DDDlll??", *"bBhHiILqFeg"]
UFUNCS = sorted(
    {each.__name__ for each in vars(np).values() if isinstance(each, np.ufunc) and each.nout == 1}
    - {"matmul", "matvec", "vecmat", "vecdot"}
)
UNARY = [name for name in UFUNCS if getattr(np, name).nin == 1]
BINARY = [name for name in UFUNCS if getattr(np, name).nin == 2]
ARITHMETIC = [*"+-*/" * 4, "//", "%", "**", "&", "|", "^", "<<"]
COMPARISONS = ["<", "<=", "==", "!=", ">"]
STATISTICS = ["sum", "sum", "mean", "min", "max", "any", "all", "var", "std", "argmax", "argmin"]
PYTHON_NUMBERS = [
    *[0, 1, 2, 3, -1, 127, 128, 255, 256, -129, 2**24 + 1, 2**31, 2**53 + 1, 2**63, -(2**70)],
    *[2**60 + 2**36 + 1, 0.5, 2.0, 0.1, -1.0, 0.0, -0.0, 1e-50, 1e-42, 1e300, math.inf, math.nan],
    *[1j, 0.5 - 2j, complex(math.nan, 1), True, False],
]
ODD_FLOATS = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1e38, 1e308, 1e-40, 1e-320]
ERROR_STATES = [{}] * 8 + [{"all": "raise"}, {"all": "ignore"}, {"all": "warn"}]
# NumPy itself can, when it compares a strided array with an int that its dtype cannot hold.
CRASHES_ON_WIDE_INTS = np.lib.NumpyVersion(np.__version__) < "2.3.0"


class Subclass(np.ndarray):
    pass


@cache
def pool(dtype):
    """Values to cut arrays from."""
    rng = np.random.default_rng(0)
    values = 3 * rng.normal(size=1 << 18)
    if np.dtype(dtype).kind == "c":
        return (values + 1j * rng.normal(size=values.size)).astype(dtype)
    if dtype == "?":
        return values > 0
    if np.dtype(dtype).kind in "iu":
        return (10 * values).astype(int).astype(dtype)
    return values.astype(dtype)


class Draw(random.Random):
    """The same seed gives an equal expression, on equal operands in new memory."""

    def __init__(self, seed):
        super().__init__(seed)
        self.dtype = self.choice(DTYPES)
        self.has_odd_values = self.chance(0.25)
        self.order = "F" if self.chance(0.15) else "C"

    def chance(self, share):
        return self.random() < share

    def side(self, most=9):
        return self.choice([0] + [1] * 8 + [2, 3, 4] * 8 + [self.randint(1, most)] * 40)

    def shape(self, least_rank=0):
        rank = max(least_rank, self.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]))
        if self.chance(0.06):
            return tuple(self.side([0, 12_000, 140, 28, 11][rank]) for _ in range(rank))
        return tuple(self.side([0, 70, 20, 7, 4][rank]) for _ in range(rank))

    def broadcast_with(self, shape):
        if self.chance(0.6):
            return shape
        if self.chance(0.05):
            return self.shape()
        trailing = shape[self.randint(0, len(shape)) :]
        return tuple(1 if self.chance(0.35) else side for side in trailing)

    def dense(self, shape, dtype):
        size = math.prod(shape)
        start = self.randrange(1000)
        x = np.resize(pool(dtype)[start : start + size], size)
        if self.has_odd_values and size and x.dtype.kind in "fc":
            for _ in range(self.randint(0, 3)):
                x[self.randrange(size) :: self.choice([1, 2, 5, size])] = self.choice(ODD_FLOATS)
        return x.reshape(shape, order=self.order)

    def array(self, shape, dtype=None):
        if dtype is None:
            dtype = self.dtype if self.chance(0.85) else self.choice(DTYPES)
        if self.chance(0.55) or not shape:
            return self.dense(shape, dtype)

        order = list(range(len(shape)))
        if self.chance(0.3):
            self.shuffle(order)
        steps = [self.choice([1, 1, 1, 1, 1, 1, 2, -1]) for _ in shape]
        margins = [self.choice([0, 0, 2]) for _ in shape]
        sides = [shape[axis] * abs(steps[axis]) + margins[axis] for axis in order]
        whole = self.dense(sides, dtype).transpose(np.argsort(order))
        x = whole[tuple(slice(None, None, step) for step in steps)]
        x = x[tuple(slice(margin // 2, None) for margin in margins)][tuple(map(slice, shape))]
        return self.disguised(x) if self.chance(0.12) else x

    def disguised(self, x):
        """The same items as a program may hold them, in a form that needs care."""
        form = self.choice(["subclass", "broadcast", "read-only", "swapped", "unaligned", "list"])
        if form == "subclass":
            return x.view(Subclass)
        if form == "broadcast" and x.size:
            return np.broadcast_to(x.take([0], self.randrange(x.ndim)), x.shape)
        if form == "swapped":
            return x.astype(x.dtype.newbyteorder())
        if form == "unaligned":
            moved = np.zeros(x.nbytes + 1, "B")[1:].view(x.dtype).reshape(x.shape)
            moved[...] = x
            return moved
        if form == "list":
            return x.tolist()
        x.flags.writeable = False
        return x

    def operand(self, shape):
        if self.chance(0.25):
            return self.choice(PYTHON_NUMBERS)
        if self.chance(0.1):
            return self.array(())[()]
        return self.array(self.broadcast_with(shape))

    def axis(self, shape):
        if self.chance(0.03) or not shape:
            return self.choice([None, 7, (0,), (0, 1), True, 0])
        return self.randrange(-len(shape), len(shape))

    # Each of the following returns an expression and its operands.

    def operator(self):
        shape = self.shape()
        operands = {"a": self.array(self.broadcast_with(shape)), "b": self.operand(shape)}
        symbol = self.choice(ARITHMETIC + COMPARISONS)
        form = self.choice(["a {} b", "a {} b", "b {} a", "-a {} abs(a)", "a {} a"])
        if symbol in ("*", "**", "<<"):
            operands["a"] = np.asanyarray(operands["a"])  # Python's own would take for ever
        return form.format(symbol), operands

    def in_place(self):
        shape = self.shape()
        operands = {"a": np.asanyarray(self.array(shape)), "b": self.operand(shape)}
        method = self.choice(["iadd", "isub", "imul", "itruediv", "ipow", "iand", "ifloordiv"])
        sides = self.choice(
            [("a", "b")] * 8
            + [("a", "a"), ("a", "a.T"), ("a[1:]", "a[:-1]"), ("a[:-1]", "a[1:]"), ("a", "a[0]")]
            + [("a", "a[::-1]"), ("a[::2]", "a[::-2]"), ("a[..., :1]", "a[..., -1:]")]
        )
        return f"{sides[0]}.__{method}__({sides[1]})", operands

    def ufunc(self):
        shape = self.shape()
        operands = {"a": self.array(shape), "b": self.operand(shape), "c": self.array(shape)}
        rest = self.choice([""] * 8 + [", out=c", ", out=c", ", c", ", out=a", ", dtype='f'"])
        if self.chance(0.45):
            return f"np.{self.choice(UNARY)}(a{rest})", operands
        inputs = self.choice(["a, b", "a, b", "b, a", "b, b"])
        return f"np.{self.choice(BINARY)}({inputs}{rest})", operands

    def reduction(self):
        shape = self.shape()
        options = []
        if self.chance(0.65):
            options.append(f"{self.choice(['', 'axis='])}{self.axis(shape)}")
        if self.chance(0.25):
            options.append(f"keepdims={self.choice([True, True, False, 1])}")
        name = self.choice(STATISTICS)
        if name in ("var", "std") and self.chance(0.4):
            options.append(f"ddof={self.choice([1, 1, 2, -1, 0.5])}")
        if self.chance(0.05):
            options.append(self.choice(["dtype=None", "dtype='d'", "out=None", "initial=1"]))
        operands = {
            "a": self.array(shape, "?" if name[:2] in "an al" and self.chance(0.8) else None)
        }
        ufunc = self.choice(["add", "maximum", "minimum", "logical_or", "logical_and", "multiply"])
        form = self.choice(
            [f"a.{name}(", f"np.{name}(a, "] * 3 + [f"np.{ufunc}.reduce(a, ", "np.linalg.norm(a, "]
        )
        return f"{form}{', '.join(options)})", operands

    def product(self):
        m, k, n = (self.side(self.choice([6, 6, 40])) for _ in range(3))
        operands = {
            "a": self.array(self.choice([(m, k), (m, k), (k,), (m, k), (2, m, k)])),
            "b": self.array(self.choice([(k, n), (k, n), (k,), (k,), (n, k)])),
        }
        forms = ["a @ b", "np.dot(a, b)", "a.dot(b)"] * 3 + ["a @ a.T", "a.T.dot(a)", "a.dot(a)"]
        return self.choice(forms), operands

    def factoring(self):
        n = self.side(self.choice([5, 5, 36]))
        if self.chance(0.7):
            self.dtype = "d"
        operands = {"a": self.array((n, n)), "b": self.array(self.choice([(n,), (n, self.side())]))}
        matrix = self.choice(["a"] * 8 + ["0 * a", "a[:1]"])
        form = self.choice(["inv({})", "det({})", "solve({}, b)"])
        return "np.linalg." + form.format(matrix), operands

    def wrapper(self):
        shape = self.shape()
        axis = self.axis(shape)
        rows = self.choice([(), (self.side(),)])
        operands = {
            "a": self.array(shape),
            "b": self.operand(shape),
            "c": self.operand(shape),
            "like_a": self.array(shape),
            "mask": self.array(self.broadcast_with(shape), "?"),
            "u": self.array((self.side(),)),
            "v": self.array((self.side(),)),
            "p": self.array((*rows, 3)),
            "q": self.array(self.choice([(*rows, 3), (3,), (1, 3)])),
            "index": self.array((self.side(),), "l"),
            "low": self.choice(PYTHON_NUMBERS),
            "high": self.choice(PYTHON_NUMBERS),
        }
        shift = self.choice([0, 1, -1, 2, -3, 5, 100, 2**70, 1.0])
        forms = [
            *["np.clip(a, low, high)", "a.clip(low, high)", "np.clip(a, b, c)"],
            *["np.where(mask, a, b)", "np.where(mask, b, c)", "np.where(a, b, c)"],
            *["np.outer(u, v)", "np.outer(a, v)", "np.cross(p, q)", "np.cross(q, p)"],
            *["np.diff(a)", f"np.diff(a, axis={axis})", "np.diff(a, 2)"],
            *[f"np.roll(a, {shift})", f"np.roll(a, {shift}, {axis})"] * 2,
            *["np.zeros_like(a)", "np.ones_like(a)", "np.nonzero(a)", "np.ravel(a)"],
            *[f"np.argsort(a, {axis})", f"np.argsort(a, axis={axis})", "np.ravel(a, None)"],
            *["np.take(a, np.remainder(index, 2))", f"np.take(a, index, {axis})", "np.take(a, 1)"],
            *[f"np.stack([a, like_a], {axis})", "np.stack((a, like_a))", "np.hstack([a, like_a])"],
            *["np.vstack([a, like_a])", "np.column_stack((a, like_a))", "np.hstack([u, v, b])"],
        ]
        return self.choice(forms), operands

    def expression(self):
        kinds = [self.operator, self.ufunc, self.reduction, self.wrapper] * 3
        kinds += [self.in_place, self.in_place, self.product, self.factoring]
        text, operands = self.choice(kinds)()
        is_comparison = re.search(r" [<>=!]=? |equal|less|greater", text)
        if CRASHES_ON_WIDE_INTS and is_comparison and type(operands["b"]) is int:
            operands["b"] %= 100
        return text, operands


def described(x, operands):
    """All that a program can see of a value."""
    if isinstance(x, tuple):
        return [described(each, operands) for each in x]
    if not isinstance(x, (np.ndarray, np.generic)) or x.dtype.hasobject:
        return type(x), repr(x)
    # The padding of a long double holds whatever was there before.
    bits = repr(x.tolist()) if x.dtype.char in "gG" else x.tobytes()
    form = (type(x), x.dtype.str, x.dtype.char, x.shape, x.strides, x.flags.writeable)
    return form, [name for name, each in operands.items() if each is x], bits


def evaluate(seed):
    draw = Draw(seed)
    with np.errstate(all="ignore"):
        text, operands = draw.expression()
    error_state = draw.choice(ERROR_STATES)
    with warnings.catch_warnings(record=True) as caught, np.errstate(**error_state):
        warnings.simplefilter("always")
        taken = count_shortcuts()
        try:
            result = eval(text, {"np": np}, operands)
        except Exception as error:
            result = error
        taken = count_shortcuts() - taken
    if isinstance(result, ValueError) and "negative integer powers" in str(result):
        operands = {}  # NumPy writes back a buffer that it has not filled
    seen = {
        "result": described(result, operands),
        "warnings": [(w.category, str(w.message), w.filename, w.lineno) for w in caught],
        "operands": {name: described(each, {}) for name, each in operands.items()},
    }
    return text, seen, taken


def run_batch(seeds):
    """Return how many of the cases a shortcut took, and a line for each that differs."""
    plain = [evaluate(seed) for seed in seeds]
    with pb.patch(only=["small"]):
        patched = [evaluate(seed) for seed in seeds]
    differences = []
    for seed, (text, expected, _), (_, seen, _) in zip(seeds, plain, patched, strict=True):
        for what in seen:
            if seen[what] != expected[what]:
                differences.append(
                    f"seed {seed}, {text}: {what} {seen[what]!r:.200}, not {expected[what]!r:.200}"
                )
    return sum(taken > 0 for _, _, taken in patched), differences


def main(count, first=0):
    faulthandler.enable()
    total_taken = total_differences = 0
    for start in range(first, first + count, BATCH):
        taken, differences = run_batch(range(start, min(start + BATCH, first + count)))
        total_taken += taken
        total_differences += len(differences)
        for line in differences:
            print(line, flush=True)
    print(f"{count} cases, {total_taken} taken by shortcuts, {total_differences} differences")
    return total_differences > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
