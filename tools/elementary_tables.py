"""Print the tables and constants of the float64 exp, log and sin kernels, as a C++ header.

The build runs this. Each value is computed to 60 digits, and split into doubles whose sum it is.
"""

import struct
from collections.abc import Iterable, Iterator
from decimal import Decimal, getcontext
from itertools import count

getcontext().prec = 60
PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494459")
LN2 = Decimal(2).ln()

EXP_STEPS = 128  # between 1 and 2
SINE_STEPS = 256  # around the circle
# A multiple of this, times any exponent, is still exact.
LOG_GRAIN = Decimal(2) ** -42


def split(value: Decimal, grain: Decimal | None = None) -> tuple[float, float]:
    """Return the nearest double, or multiple of the grain, and what is left."""
    high = float(value if grain is None else (value / grain).to_integral_value() * grain)
    return high, float(value - Decimal(high))


def sine(angle: Decimal) -> Decimal:
    """Sum Taylor's series. The result is rounded, so that a multiple of pi gives 0."""
    total = Decimal(0)
    term = angle
    for power in count(3, 2):
        if abs(term) < Decimal("1e-55"):
            break
        total += term
        term *= -(angle**2) / (power * (power - 1))
    return round(total, 45)


def exp_rows() -> Iterator[tuple[float, float]]:
    """Yield each 2^(j / 128) as a double, and the relative error of that."""
    for j in range(EXP_STEPS):
        high, low = split((LN2 * j / EXP_STEPS).exp())
        yield high, low / high


def log_inverses() -> Iterator[Decimal]:
    """Yield c, near 1 / z, for each of 128 intervals of z from 11/16 to 11/8.

    The doubles of an interval share their first 7 bits of fraction. Each c has so few bits that
    z c - 1 is a double. Beside 1 it is 1, so that nothing cancels there.
    """
    start = Decimal(11) / 16
    while start < Decimal(11) / 8:
        width, parts = (Decimal(2) ** -8, 128) if start < 1 else (Decimal(2) ** -7, 256)
        ends = start, start + width
        inverse = (parts / (start + width / 2)).to_integral_value() / parts
        if 1 in ends:
            inverse = Decimal(1)
        reach = max(abs(end * inverse - 1) for end in ends)
        assert reach <= Decimal(2) ** -7
        assert inverse == 1 or reach <= abs(inverse.ln())  # which an exact sum of the two needs
        yield inverse
        start += width


def log_rows() -> Iterator[tuple[float, float]]:
    """Yield the two parts of each -log(c). The second's last 20 bits are the first 20 of c."""
    for inverse in log_inverses():
        high, low = split(-inverse.ln(), LOG_GRAIN)
        low_bits, inverse_bits = struct.unpack("2Q", struct.pack("2d", low, inverse))
        assert inverse_bits % 2**44 == 0
        (both,) = struct.unpack("d", struct.pack("Q", low_bits >> 20 << 20 | inverse_bits >> 44))
        yield high, both


def table(name: str, rows: Iterable[Iterable[float]]) -> str:
    """Define an array of pairs of doubles."""
    lines = ["    {" + ", ".join(value.hex() for value in row) + "}," for row in rows]
    return "\n".join([f"alignas(64) static const double {name}[][2] = {{", *lines, "};"])


def constant(name: str, parts: tuple[float, float]) -> str:
    """Define the two parts of a constant."""
    high, low = (part.hex() for part in parts)
    return f"constexpr double {name}_HIGH = {high}, {name}_LOW = {low};"


if __name__ == "__main__":
    # A quarter turn more, in which a cosine is looked up.
    angles = [2 * PI * j / SINE_STEPS for j in range(SINE_STEPS + SINE_STEPS // 4)]
    print("// Written by tools/elementary_tables.py.\n#pragma once")
    print(constant("LN2", split(LN2, LOG_GRAIN)))
    print(constant("EXP_STEP", split(LN2 / EXP_STEPS)))
    print(constant("SINE_STEP", split(2 * PI / SINE_STEPS)))
    print(table("POWERS_OF_TWO", exp_rows()))
    print(table("LOGS", log_rows()))
    print(table("SINES", (split(sine(angle)) for angle in angles)))
