"""Compares exp, log, pow, sin and cos in float64 with NumPy's: python tests/elementary.py COUNT.

About one random value in ten lies near a tie, and those just outside our margins are the ones that
could differ. The other kinds of value aim at the ends of tables and ranges.
"""

import sys

import numpy as np

import pyblasdnn as pb
from pyblasdnn._dropins.interceptor import bypassing
from support import bits_and_warnings

ODD = [0.0, 1.0, 2.0, 3.0, 0.5, np.inf, np.nan, 5e-324, 2.2250738585072014e-308, 1.79e308]
ODD += [708.0, 708.4, 709.78, 709.79, 745.1, 745.2, 746.0, 2.0**26, 2.0**50, 2.0**53, 1e22]


def signed(rng, x):
    return x * rng.choice([-1, 1], len(x))


def nudged(rng, x):
    """Moved by up to a few units in the last place, or by up to a million."""
    reach = rng.choice([3, 1000, 10**6])
    return (x.view(np.int64) + rng.integers(-reach, reach, len(x))).view(float)


def any_bits(rng, n):
    return rng.integers(2**64, size=n, dtype=np.uint64).view(float)


def odd_among(rng, x):
    """With a few odd values among them, or with many."""
    is_odd = rng.random(len(x)) < rng.choice([0.001, 0.3, 0.9])
    return np.where(is_odd, signed(rng, rng.choice(ODD, len(x))), x)


def spread(rng, n, least, most):
    """Positive, with every exponent of 2 from the least to the most."""
    return 2 ** rng.uniform(least, most, n)


def for_exp(rng, n):
    yield [rng.uniform(-750, 712, n)]
    yield [rng.normal(size=n)]
    yield [signed(rng, spread(rng, n, -70, 3))]
    yield [nudged(rng, rng.integers(-9000, 9000, n) * np.log(2) / 256)]


def for_log(rng, n):
    yield [spread(rng, n, -1070, 1023)]
    yield [rng.uniform(0.5, 2, n)]
    yield [1 + signed(rng, spread(rng, n, -53, -3))]
    yield [nudged(rng, rng.integers(128, 512, n) / 256)]


def for_power(rng, n):
    yield [rng.uniform(0, 10, n), rng.normal(0, 3, n)]
    yield [rng.normal(size=n), rng.integers(-9, 9, n).astype(float)]
    yield [rng.normal(size=n), rng.choice([3, -2, 1.5, 1 / 3, 2, 0.5, -1, 0, 1])]
    yield [rng.choice([2.0, 10.0, 0.99]), rng.normal(0, 30, n)]
    yield [rng.integers(-99, 99, n).astype(float), rng.integers(14, size=n).astype(float)]  # ties
    for base in (spread(rng, n, -1000, 1000), 1 + signed(rng, spread(rng, n, -45, -2))):
        yield [base, rng.uniform(-750, 712, n) / np.log(base)]


def for_sines(rng, n):
    yield [rng.uniform(-7, 7, n)]
    yield [rng.uniform(-0.9, 0.9, n)]
    yield [signed(rng, spread(rng, n, -70, 28))]
    yield [nudged(rng, rng.integers(1, 10**6, n) * (np.pi / 2))]
    yield [nudged(rng, rng.integers(1, 2000, n) * (np.pi / 256))]


MAKERS = {"exp": for_exp, "log": for_log, "power": for_power, "sin": for_sines, "cos": for_sines}


def cases(name, rng, n):
    """Yield the operands of several calls, with n items each."""
    for operands in MAKERS[name](rng, n):
        yield operands
    yield [odd_among(rng, x) if np.ndim(x) else x for x in next(MAKERS[name](rng, n))]
    yield [any_bits(rng, n) for _ in operands]


def check(name, operands):
    """Under the patch, the call has the bits and the warnings that it has without."""
    ufunc = getattr(np, name)
    assert bits_and_warnings(ufunc, *operands) == bypassing(bits_and_warnings, ufunc, *operands)


def main(count):
    with pb.patch(only=["elementwise", "small"]):
        for name in MAKERS:
            rng = np.random.default_rng(count)
            done = 0
            while done < count:
                n = rng.integers(50_000, 200_000)
                for operands in bypassing(list, cases(name, rng, n)):
                    check(name, operands)
                    done += n
            print(f"{name}: {done:,} values are the same")


if __name__ == "__main__":
    main(int(sys.argv[1]))
