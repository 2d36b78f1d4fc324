"""Seeded random calls, patched against plain. PYBLASDNN_CALLS sets how many of each kind."""

import os
import random
import warnings

import numpy as np

import pyblasdnn as pb
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._engine import tuning
from support import (
    LAYOUTS,
    PATCH_THRESHOLDS,
    by_size,
    failed_proofs,
    held,
    python,
    threads,
    without_thresholds,
)
from system import PEAK_BYTES

COUNT = int(os.environ.get("PYBLASDNN_CALLS", "150"))
SPECIALS = [
    [np.nan],
    [np.inf],
    [-0.0, 0.0],
    [np.nan, -np.nan],
    [np.nan, np.inf, -np.inf, -0.0],
    [3e38, -3e38, 1e-40],
]


class Draw(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.numbers = np.random.default_rng(self.getrandbits(64))

    def shape(self, least_rank, most_rank):
        rank = self.randint(least_rank, most_rank)
        longest = {1: 3000, 2: 130, 3: 22}.get(rank, 8)
        return [self.choice([1, 2, 3, *self.choices(range(4, longest), k=9)]) for _ in range(rank)]

    def values(self, shape, code):
        """Floats sometimes have ties, or special values."""
        code = by_size(code)
        kind, x = code.kind, np.asarray(self.numbers.normal(size=shape))
        if kind == "b":
            return np.asarray(x > self.choice([-3, -1, 0, 0, 1, 3]))
        if kind in "iu":
            return np.asarray(x * self.choice([2, 40, 1e4])).astype(int).astype(code)
        if self.random() < 0.2:
            x = np.asarray(x.round() + 0.0)
        if self.random() < 0.25:
            specials = self.choice(SPECIALS)
            x = np.where(
                self.numbers.random(shape) < self.choice([0.01, 0.3]),
                self.numbers.choice(specials, shape),
                x,
            )
        with np.errstate(all="ignore"):
            return np.asarray(
                x + 1j * self.numbers.normal(size=shape) if kind == "c" else x
            ).astype(code)

    def hold(self, x):
        return held(x, self.choice(["C"] * 12 + ["F", "padded", *LAYOUTS]))

    def array(self, shape, code):
        return self.hold(self.values(shape, code))


def _bits(x):
    return x.tolist() if x.dtype.hasobject else x.tobytes()


def _form(x):
    if isinstance(x, tuple | list):
        return [_form(each) for each in x]
    if not isinstance(x, np.ndarray | np.generic):
        return None
    return type(x), x.dtype, x.shape, x.strides, x.flags.owndata, x.flags.writeable, _bits(x)


def _observed(function, arguments, options):
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn"):
        warnings.simplefilter("always")
        try:
            result = _form(function(*arguments, **options))
        except Exception as error:
            result = repr(error)
    return result, _form([*arguments, *options.values()]), [str(each.message) for each in caught]


def _brief(x):
    if isinstance(x, tuple | list):
        return [_brief(each) for each in x]
    if isinstance(x, np.ndarray) and x.size > 4:
        return f"{x.dtype} {x.shape} {x.strides}"
    return getattr(x, "__name__", x)


def assert_same_on_random_calls(maker, part, salt, least_taken=0.2, **numbers):
    """`maker` is given a Draw, and returns a function, its arguments and its keywords."""
    taken, differing = 0, []
    seeds = [f"{salt} {index}" for index in range(COUNT)]
    expected = [_observed(*maker(Draw(seed))) for seed in seeds]
    with without_thresholds(*PATCH_THRESHOLDS), tuning.overridden(**numbers):
        for index, seed in enumerate(seeds):
            function, arguments, options = call = maker(Draw(seed))
            with threads((2, 3, 1, 5)[index % 4]), pb.patch(only=[part]), pb.trace() as calls:
                found = _observed(*call)
            taken += any(each.backend == "native" for each in calls)
            if found != expected[index]:
                differing.append(f"{seed}: {_brief([function, *arguments, *options.items()])}")
    assert not differing, "\n".join([f"{len(differing)} differ", *differing[:8]])
    is_partly_off = not failed_proofs().isdisjoint(row.name for row in ROWS if row.part == part)
    assert is_partly_off or taken >= least_taken * COUNT


def assert_small_peak(setup, call):
    """Beyond the original's peak, each thread may use its scratch space."""
    code = f"{PEAK_BYTES}\nimport numpy as np\n{setup}\n{call}\nprint(peak_bytes())"

    def peak(count, *launcher):
        settings = {"OMP_NUM_THREADS": str(count), "OPENBLAS_NUM_THREADS": str(count)}
        return int(python(*launcher, "-c", code, **settings).stdout)

    plain = peak(2)
    assert peak(2, "-m", "pyblasdnn", "run", "--skip", "memory") < plain + (32 << 20)
    assert peak(8, "-m", "pyblasdnn", "run", "--skip", "memory") < plain + (64 << 20)
