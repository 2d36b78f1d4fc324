"""Which route a product takes."""

import itertools
import random

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._engine import tuning
from support import (
    FLOATS,
    ROOT,
    assert_product,
    held,
    values,
)

# Otherwise small and thin products do not reach the streaming kernels.
AT_ANY_SIZE = {"one_row_bytes": 0, "unswept_depth": 0, "unswept_bytes": 0, "thin_vectors": 0}


@pytest.mark.parametrize(
    ("kernel", "m", "k", "n", "b_layout", "dtype"),
    [
        ("tiny", 1000, 4, 4, "C", "f4"),
        ("direct", 30, 30, 30, "C", "f4"),
        ("packed", 130, 300, 70, "F", "f8"),
        ("packed", 20, 600, 1024, "C", "f4"),
        ("tall", 64, 400, 1000, "F", "f4"),
        ("tall", 5000, 32, 20, "C", "f8"),
        ("swept", 8, 300, 1001, "C", "f4"),
        ("swept", 2, 3001, 1200, "C", "f8"),
        ("dots", 5, 300, 1001, "F", "f4"),
        ("dots", 1, 100_003, 1, "C", "f8"),
        ("swept", 1, 300, 9001, "C", "f8"),
        ("packed", 17, 101, 103, "C", "c16"),
        ("swept", 3, 301, 303, "C", "c16"),
        ("one_row", 1, 300, 4, "C", "f4"),
        ("dots", 3, 101, 103, "F", "c8"),
        ("direct", 2, 2, 2, "C", "c16"),
        ("itemwise", 1, 100, 1, "stepped", "f4"),
    ],
)
def test_the_chooser_reaches_each_kernel(team, own_kernels, kernel, m, k, n, b_layout, dtype):
    a, b = values((m, k), dtype), held(values((k, n), dtype, 1), b_layout)
    with pb.trace() as calls:
        result = pb.gemm(a, b)
    assert calls[0].kernel == kernel
    assert_product(result, a, b)
    assert all(pb.gemm(a, b).tobytes() == result.tobytes() for _ in range(5))


@pytest.mark.parametrize(("kernel", "m", "n"), [("packed", 9, 30), ("dots", 9, 40), ("dots", 4, 4)])
def test_long_complex_rows_times_few_columns_go_to_tiles(level, team, own_kernels, kernel, m, n):
    a, b = values((m, 3001), "c16"), values((n, 3001), "c16", 1).T
    with tuning.overridden(complex_dots_rows=16, complex_dots_bytes=4096), pb.trace() as calls:
        result = pb.gemm(a, b, backend="native")
    assert calls[0].kernel == kernel
    assert_product(result, a, b)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_libraries_take_large_products_where_our_kernels_are_untimed(level, dtype):
    a, b = values((260, 500), dtype), values((500, 270), dtype, 1)
    with pb.trace() as calls:
        assert_product(pb.gemm(a, b), a, b)
    assert calls[0].kernel == ("gemm" if level == "baseline" else "packed")


@pytest.mark.parametrize("dtype", FLOATS)
def test_shallow_products_take_transposed_weights(level, team, dtype):
    for m, k, n in itertools.product([20, 500], [2, 8], [70, 481, 1000]):
        a, b = values((m, k), dtype), values((n, k), dtype, 1)
        assert_product(pb.gemm(a, b, trans_b="C", backend="native"), a, b.T.conj())


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("m", "k", "n"), [(259, 40, 3), (1001, 300, 5), (130, 700, 2)])
def test_transposed_weights_on_the_left_are_swept(level, team, dtype, m, k, n):
    a, b, c = values((k, m), dtype).T, values((k, n), dtype, 1), values((m, n), dtype, 2)
    with tuning.overridden(**AT_ANY_SIZE), pb.trace() as calls:
        assert_product(pb.gemm(a, b, alpha=2, beta=-1, out=c.copy()), a, b, 2, -1, c)
    assert calls[0].kernel == "swept"


PINNED = ROOT / "tests" / "data" / "routes.txt"


def pinned_choices(level):
    """A line for each of some seeded products: its form, and the kernel that it takes."""
    draw = random.Random(0)
    for _ in range(300):
        m, k, n = (int(2 ** draw.uniform(0, draw.choice([4, 9, 11]))) for _ in "mkn")
        stack = draw.choice([(), (), (12,)]) if m * k * n < 1e6 else ()
        dtype, orders = draw.choice(["f4", "f8", "f4", "f8", "c8", "c16"]), draw.choices("CF", k=3)
        shapes = (m, k), (k, n), (m, n)
        a, b, out = (
            np.zeros((*stack, *shape), dtype, order)
            for shape, order in zip(shapes, orders, strict=True)
        )
        with pb.trace() as calls:
            pb.batched_gemm(a, b, out=out)
        yield (
            f"{level} {dtype} {'x'.join(map(str, (*stack, m, k, n)))} "
            f"{''.join(orders)} {calls[0].kernel}"
        )


def test_routes_are_as_pinned(level, tmp_path):
    found = list(pinned_choices(level))
    (tmp_path / "routes.txt").write_text("\n".join(found) + "\n")
    pinned = [line for line in PINNED.read_text().splitlines() if line.startswith(f"{level} ")]
    assert found == pinned, f"if that is meant, the new lines are in {tmp_path}"


def test_auto_takes_blas_where_that_is_level():
    a, b = (values((2048, 2048), "f4") for _ in range(2))
    with pb.trace() as calls:
        result = pb.gemm(a, b)
    assert (calls[0].backend, calls[0].kernel) == ("blas", "gemm")
    assert_product(result[::500], a[::500], b)
