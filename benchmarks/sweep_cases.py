"""The sweep's families of random, realistic expressions."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from data_kinds import KINDS, values_of_kind

MOST_ITEMS = 6_000_000
REALS = ["float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
LAYOUTS = ["C", "C", "C", "T", "T", "sliced", "strided"]
FAMILIES = []
# These need definite matrices, or are not under the patch. Every other family draws its kind of
# data.
ON_USUAL_VALUES = ("stacked_linalg", "scipy_blas", "layers")


@dataclass
class Case:
    call: str  # an expression in the operands a, b, c and the modules np, blas and nn
    operands: list  # (shape, dtype, layout) for each
    peer: str = "numpy"
    peer_call: str = ""
    family: str = ""
    setup: str = ""  # statements that are not timed
    is_exact: bool = False  # its result must then have the peer's bits
    values: str = ""  # a kind of data, or else a short random pattern that is repeated

    def __str__(self) -> str:
        parts = [
            f"{'x'.join(map(str, shape))} {dtype} {layout}"
            for shape, dtype, layout in self.operands
        ]
        return f"{self.call}: {', '.join(parts)}; {self.values or 'random'}"


class Draw(random.Random):
    def size(self, low: float, high: float) -> int:
        """Log-uniform, and one time in four a power of two."""
        exponent = self.uniform(math.log2(low), math.log2(high))
        return max(low, round(2 ** (round(exponent) if self.random() < 0.25 else exponent)))

    def sizes(self, *ranges: tuple[float, float], most: float) -> list[int]:
        while math.prod(sizes := [self.size(*bounds) for bounds in ranges]) > most:
            pass
        return sizes

    def shape(self, rank: int, least: int = 1000) -> tuple[int, ...]:
        while (
            math.prod(
                shape := self.sizes(*[(2, 3e6 if rank < 3 else 1000)] * rank, most=MOST_ITEMS)
            )
            < least
        ):
            pass
        return tuple(shape)


Maker = Callable[[Draw], Case]


def family(weight: int) -> Callable[[Maker], Maker]:
    def register(function: Maker) -> Maker:
        FAMILIES.extend([function] * weight)
        return function

    return register


def product(
    draw: Draw, m: int, k: int, n: int, dtype: str, other: str = "", call: str = "a @ b"
) -> Case:
    return Case(
        call,
        [((m, k), dtype, draw.choice(LAYOUTS)), ((k, n), other or dtype, draw.choice(LAYOUTS))],
    )


@family(8)
def matrices(draw: Draw) -> Case:
    return product(draw, *draw.sizes(*[(2, 4096)] * 3, most=6e8), draw.choice(REALS))


@family(3)
def tall_data(draw: Draw) -> Case:
    rows, inner, cols = draw.sizes((2000, 1e6), (2, 300), (2, 64), most=3e8)
    return product(
        draw,
        *draw.choice([(rows, inner, cols), (cols, inner, rows), (inner, rows, cols)]),
        draw.choice(REALS),
    )


@family(2)
def small_k(draw: Draw) -> Case:
    return product(draw, *draw.sizes((8, 8192), (1, 8), (8, 8192), most=3e7), draw.choice(REALS))


@family(3)
def complexes(draw: Draw) -> Case:
    return product(draw, *draw.sizes(*[(2, 2048)] * 3, most=1e8), draw.choice(COMPLEXES))


@family(2)
def other_dtypes(draw: Draw) -> Case:
    dtype = draw.choice(["float16", "int8", "int16", "int32", "int64", "bool"])
    return product(draw, *draw.sizes(*[(1, 1024)] * 3, most=4e6), dtype)


@family(1)
def mixed_dtypes(draw: Draw) -> Case:
    pair = draw.choice(
        [
            ("float32", "float64"),
            ("int64", "float64"),
            ("uint8", "float32"),
            ("float64", "complex128"),
        ]
    )
    return product(draw, *draw.sizes(*[(2, 2048)] * 3, most=1e8), *pair)


@family(5)
def matrix_vector(draw: Draw) -> Case:
    dtype, (m, k) = (
        draw.choice(REALS * 2 + COMPLEXES),
        draw.sizes((2, 2e5), (2, 2e4), most=MOST_ITEMS),
    )
    matrix, layout = ((m, k), dtype, draw.choice(LAYOUTS)), draw.choice(["C", "C", "C", "strided"])
    return Case(
        "a @ b", draw.choice([[matrix, ((k,), dtype, layout)], [((m,), dtype, layout), matrix]])
    )


@family(2)
def two_vectors(draw: Draw) -> Case:
    vector = (
        (draw.size(2, 5e6),),
        draw.choice(REALS * 2 + COMPLEXES),
        draw.choice(["C", "C", "strided"]),
    )
    return Case(draw.choice(["a @ b", "a @ a"]), [vector, vector])


@family(3)
def gram(draw: Draw) -> Case:
    rows, cols, _ = draw.sizes((10, 1e6), (2, 1500), (1, 1), most=MOST_ITEMS)
    call = "a @ a.T" if rows < 2500 and draw.random() < 0.4 else "a.T @ a"
    return Case(
        call,
        [
            (
                (rows, min(cols, int((2e9 / rows) ** 0.5))),
                draw.choice(REALS * 2 + COMPLEXES),
                draw.choice(LAYOUTS),
            )
        ],
    )


@family(5)
def stacks(draw: Draw) -> Case:
    outer, inner, m, k, n = draw.sizes((1, 500), (2, 500), (1, 256), (1, 256), (1, 256), most=5e7)
    left, right = draw.choice(
        [
            ((outer, inner),) * 2,
            ((outer * inner,),) * 2,
            ((outer, 1), (1, inner)),
            ((outer, inner), ()),
            ((), (outer, inner)),
            ((outer, inner), (inner,)),
        ]
    )
    dtype, layouts = draw.choice(REALS), ["C", "C", "C", "T", "heads", "F"]
    return Case(
        "a @ b",
        [
            ((*left, m, k), dtype, draw.choice(layouts)),
            ((*right, k, n), dtype, draw.choice(layouts)),
        ],
    )


@family(2)
def complex_stacks(draw: Draw) -> Case:
    side, dtype = draw.choice([2, 2, 3, 4, 4, 8, 16]), draw.choice(COMPLEXES)
    count = draw.size(100, 1e6 // side**2)
    right = draw.choice([(count, side, side), (count, side, 1), (side, side)])
    return Case("a @ b", [((count, side, side), dtype, "C"), (right, dtype, draw.choice("CT"))])


@family(2)
def dot(draw: Draw) -> Case:
    return product(
        draw,
        *draw.sizes(*[(1, 4096)] * 3, most=2e8),
        draw.choice(REALS * 2 + COMPLEXES),
        call=draw.choice(["np.dot(a, b)", "a.dot(b)", "np.inner(a, b.T)"]),
    )


@family(2)
def tensordot(draw: Draw) -> Case:
    left = draw.shape(draw.choice([3, 4]))
    axes = draw.sample(range(len(left)), draw.choice([1, 2]))
    right, dtype = (
        (*[left[axis] for axis in axes], draw.size(1, 64)),
        draw.choice(REALS * 2 + COMPLEXES),
    )
    return Case(
        f"np.tensordot(a, b, ({axes}, {list(range(len(axes)))}))",
        [(left, dtype, "C"), (right, dtype, "C")],
    )


@family(4)
def einsum(draw: Draw) -> Case:
    equation = draw.choice(
        [
            "ij,jk->ik",
            "ij,ij->i",
            "ij,ij->j",
            "ij,j->i",
            "nij,nj->ni",
            "nij,njk->nik",
            "ijn,jkn->ikn",
            "ijn,ijn->n",
            "ni,nj->nij",
            "nik,njk->nij",
            "ijk,jl->ilk",
            "ni,ij,nj->n",
        ]
    )
    terms = equation.split("->")[0].split(",")
    letters = sorted(set("".join(terms)))
    bounds = [
        (100, 3e5) if letter == "n" else (2, 12 if "n" in letters and draw.random() < 0.6 else 2000)
        for letter in letters
    ]
    sizes, dtype = (
        dict(zip(letters, draw.sizes(*bounds, most=1e7), strict=True)),
        draw.choice(REALS * 3 + COMPLEXES),
    )
    operands = [(tuple(sizes[letter] for letter in term), dtype, "C") for term in terms]
    return Case(f"np.einsum({equation!r}, {', '.join('abc'[: len(terms)])})", operands)


@family(5)
def arithmetic(draw: Draw) -> Case:
    shape, dtype = (
        draw.shape(draw.choice([1, 2, 2, 3]), 10_000),
        draw.choice([*REALS * 3, "int32", "complex64"]),
    )
    other = draw.choice([shape, shape, shape[-1:], (*shape[:-1], 1)])
    call = draw.choice(
        [
            "a + b",
            "a * b - a",
            "(a - b) ** 2",
            "2 * a + b",
            "np.maximum(a, b)",
            "a > b",
            "a / (b + 1)",
        ]
    )
    return Case(call, [(shape, dtype, draw.choice(LAYOUTS)), (other, dtype, draw.choice(LAYOUTS))])


@family(3)
def functions(draw: Draw) -> Case:
    call = draw.choice(
        [
            "np.exp(a)",
            "np.log(a)",
            "np.tanh(a)",
            "np.sin(a)",
            "np.sqrt(a)",
            "a ** 2.4",
            "np.arctan2(a, a)",
        ]
    )
    return Case(
        call, [(draw.shape(draw.choice([1, 2, 3])), draw.choice(REALS), draw.choice(LAYOUTS))]
    )


@family(2)
def stacked_linalg(draw: Draw) -> Case:
    side = draw.choice([2, 3, 3, 4, 6, 10, 24])
    call = draw.choice(
        [
            "np.linalg.inv(a)",
            "np.linalg.solve(a, a)",
            "np.linalg.det(a)",
            "np.linalg.cholesky(a)",
            "np.linalg.eigvalsh(a)",
        ]
    )
    return Case(
        call, [((draw.size(10, 3e5 // side**2), side, side), draw.choice(REALS), "definite")]
    )


@family(4)
def joins(draw: Draw) -> Case:
    rank, count = draw.choice([1, 2, 2, 3]), draw.size(2, 1000)
    shape = draw.sizes(*[(1, 1e6 if rank < 3 else 300)] * rank, most=MOST_ITEMS / count)
    name = draw.choice(["concatenate", "stack"])
    operand = ((count, *shape), draw.choice([*REALS, "uint8", "int64"]), "list")
    return Case(f"np.{name}(a, axis={draw.randrange(rank + (name == 'stack'))})", [operand])


@family(5)
def sums(draw: Draw) -> Case:
    rank = draw.choice([1, 2, 2, 2, 3, 4])
    axis = draw.choice(
        [None, *range(rank), *range(rank), tuple(draw.sample(range(rank), min(rank, 2)))]
    )
    dtype = draw.choice([*REALS * 3, "int64", "int32", "uint8", "bool", "complex128"])
    call = draw.choice(
        ["np.sum(a, axis={})", "np.mean(a, axis={})", "a.sum({})", "a.var({})", "a.max({})"]
    ).format(axis)
    return Case(call, [(draw.shape(rank), dtype, draw.choice(LAYOUTS))])


@family(1)
def average(draw: Draw) -> Case:
    shape, dtype = draw.shape(draw.choice([1, 2, 3])), draw.choice(REALS)
    axis = draw.randrange(len(shape))
    operands = [(shape, dtype, "C"), ((shape[axis],), dtype, "C")]
    # Or they may add up to 0.
    return Case(f"np.average(a, axis={axis}, weights=b)", operands, setup="b[-1] += 1")


@family(3)
def contiguous(draw: Draw) -> Case:
    rank = draw.choice([2, 2, 3, 4])
    view = draw.choice(
        [
            f".transpose({draw.sample(range(rank), rank)})",
            ".T",
            "[..., ::-1]",
            "[::-1]",
            "[..., 1:]",
            "[..., 0]",
            "[::2, ::2]",
        ]
    )
    dtype = draw.choice([*REALS, "uint8", "int16", "complex128"])
    call = draw.choice(
        [
            "np.ascontiguousarray(a{})",
            "a{}.copy()",
            "a{}.reshape(-1)",
            "a{}.real.astype('f4', order='C')",
        ]
    )
    return Case(call.format(view), [(draw.shape(rank, 10_000), dtype, "C")])


@family(4)
def scipy_blas(draw: Draw) -> Case:
    letter, dtype = draw.choice(list(zip("sdsdcz", REALS * 2 + COMPLEXES, strict=True)))
    m, k, n = draw.sizes(*[(2, 3000)] * 3, most=2e8)
    left, length = ((m, k), dtype, draw.choice("FFC")), draw.size(10, 3e6)
    return draw.choice(
        [
            Case(
                f"blas.{letter}gemm(1.0, a, b)",
                [left, ((k, n), dtype, draw.choice("FFC"))],
                "scipy",
            ),
            Case(f"blas.{letter}gemv(1.0, a, b)", [left, ((k,), dtype, "C")], "scipy"),
            Case(f"blas.{letter}axpy(a, b, a=1e-30)", [((length,), dtype, "C")] * 2, "scipy"),
        ]
    )


@family(4)
def layers(draw: Draw) -> Case:
    rows, cols = draw.sizes((1, 1e5), (4, 6e4), most=4e6)
    dtype = draw.choice(["float32"] * 4 + ["float16", "float64"])
    x, vector = ((rows, cols), dtype, "C"), ((cols,), dtype, "C")
    return draw.choice(
        [
            Case("nn.softmax(a)", [x], "torch", "nn.softmax(a, -1)"),
            Case("nn.softmax(a, 0)", [x], "torch"),
            Case("nn.gelu(a)", [x], "torch"),
            Case(
                "nn.layer_norm(a, b, c)",
                [x, vector, vector],
                "torch",
                "nn.layer_norm(a, b.shape, b, c)",
            ),
        ]
    )


def exact(call: str, *operands: tuple, setup: str = "") -> Case:
    return Case(call, list(operands), setup=setup, is_exact=True)


def image(draw: Draw, most: float, dtypes: Sequence[str] = (*REALS, "uint8")) -> tuple:
    rank = draw.choice([2, 2, 2, 3])
    shape = draw.sizes(*[(16, 2000) if rank == 2 else (3, 200)] * rank, most=most)
    return tuple(shape), draw.choice(dtypes), draw.choice(["C", "C", "C", "T", "sliced"])


def table(
    draw: Draw, dtypes: Sequence[str] = (*REALS * 2, "int64", "uint8"), most: float = 2e6
) -> tuple[tuple, int]:
    """An operand, and one of its axes."""
    rank = draw.choice([1, 2, 2, 2, 3])
    while math.prod(shape := draw.shape(rank)) > most:
        pass
    return (
        shape,
        draw.choice(dtypes),
        draw.choice(["C", "C", "C", "C", "T", "sliced"]),
    ), draw.randrange(rank)


def mode(draw: Draw) -> str:
    return f"mode={draw.choice(['reflect', 'constant', 'nearest', 'mirror', 'wrap'])!r}"


@family(2)
def linear_filters(draw: Draw) -> Case:
    x, side = image(draw, 1e6), draw.choice([2, 3, 3, 5, 7])
    call = draw.choice(
        [
            f"gaussian_filter(a, {draw.uniform(0.5, 5):.1f}",
            "sobel(a",
            "laplace(a",
            f"uniform_filter(a, {side}",
            "correlate(a, b",
        ]
    )
    if len(x[0]) == 2 and draw.random() < 0.2:
        return exact("signal.convolve2d(a, b, 'same')", x, ((side, side), "float64", "C"))
    return exact(f"ndimage.{call}, {mode(draw)})", x, ((side,) * len(x[0]), "float64", "C"))


@family(2)
def rank_filters(draw: Draw) -> Case:
    x, side = image(draw, 3e5), draw.choice([2, 3, 3, 5])
    if len(x[0]) == 2 and draw.random() < 0.3:
        x, side = (
            (tuple(draw.sizes((60, 300), (60, 300), most=2e4)), *x[1:]),
            draw.choice([9, 15, 21, 31]),
        )
    call = draw.choice(
        [
            f"median_filter(a, {side}, {mode(draw)})",
            f"maximum_filter(a, {3 * side}, {mode(draw)})",
            "grey_erosion(a, footprint=k)",
            "binary_erosion(m, k)",
            "binary_dilation(m, k)",
            "binary_closing(m)",
        ]
    )
    return exact(
        f"ndimage.{call}",
        x,
        setup=f"m = a > a.mean() / 4; k = np.indices([{side}] * a.ndim).sum(0) % 3 < 2",
    )


@family(1)
def warps(draw: Draw) -> Case:
    call = draw.choice(
        [
            f"zoom(a, {draw.uniform(0.4, 2):.1f}",
            "shift(a, 2.5",
            "shift(a, 0.9 * np.array(a.shape)",
            "rotate(a, 20",
        ]
    )
    return exact(f"ndimage.{call}, order={draw.choice([0, 1, 3])}, {mode(draw)})", image(draw, 3e5))


@family(1)
def signal_filters(draw: Draw) -> Case:
    shape, axis = draw.sizes((1, 256), (500, 3e5), most=2e6), draw.randrange(2)
    call = draw.choice(
        [
            "sosfilt(s, a",
            "lfilter(p, q, a",
            "resample_poly(a, 2, 3",
            "upfirdn(np.hanning(31), a, 1, 4",
        ]
    )
    setup = "s = signal.butter(6, 0.2, output='sos').astype(a.dtype); p, q = signal.butter(3, 0.2)"
    return exact(
        f"signal.{call}, axis={axis})",
        (tuple(shape[:: 2 * axis - 1]), draw.choice(REALS), "C"),
        setup=setup,
    )


@family(2)
def transforms(draw: Draw) -> Case:
    x, module = image(draw, 1e6, REALS), draw.choice(["np.fft", "fft"])
    call = draw.choice(["fft(a)", "rfft(a)", "rfft(a, axis=0)", "fft2(a)", "rfftn(a)", "irfft(a)"])
    return exact(draw.choice([f"{module}.{call}"] * 5 + ["fft.dct(a, norm='ortho')"]), x)


@family(1)
def sparse_products(draw: Draw) -> Case:
    rows, terms, cols = draw.sizes((500, 3e5), (2, 100), (1, 64), most=2e7)
    shape, terms = draw.choice([(rows,), (rows, cols)]), min(terms, 3_000_000 // rows)
    used_rows = draw.choice([rows, rows, rows // 50])
    places = (
        f"np.random.default_rng(0).integers([[{used_rows}], [{rows}]], size=(2, {rows * terms}))"
    )
    setup = (
        f"m = sparse.{draw.choice(['csr', 'csr', 'csc'])}_array((np.resize(a, "
        f"{rows * terms}), {places}), [{rows}] * 2)"
    )
    return exact("m @ a", (shape, draw.choice(REALS), "C"), setup=setup)


@family(1)
def distances(draw: Draw) -> Case:
    m, n, depth = draw.sizes((2, 3000), (2, 3000), (2, 8000), most=3e7)
    metric, dtype = (
        draw.choice(["euclidean", "sqeuclidean", "cityblock", "chebyshev"]),
        draw.choice(REALS),
    )
    call = "pdist(a" if m * m * depth < 6e7 and draw.random() < 0.4 else "cdist(a, b"
    return exact(
        f"distance.{call}, {metric!r})", ((m, depth), dtype, "C"), ((n, depth), dtype, "C")
    )


@family(5)
def indexing(draw: Draw) -> Case:
    x, axis = table(draw)
    count, share = (
        max(1, round(x[0][axis] * draw.uniform(0.1, 1.5))),
        draw.choice([0.001, 0.01, 0.2, 0.5, 0.9, 0.999]),
    )
    setup = (
        f"r = np.random.default_rng(0); m = r.random(a.shape) < {share}; "
        f"i = r.integers({x[0][axis]}, size={count})"
    )
    setup += f"; j = (np.nan_to_num(a.ravel() / np.nanmax(a)) * {draw.size(2, 1e5)}).astype(int)"
    setup += f"; t = np.sort(r.random({draw.size(4, 1e5)}))"
    call = draw.choice(
        [
            "a[m]",
            "a[m]",
            "setitem(a, m, 1)",
            f"a[{':, ' * axis}i]",
            f"a[{':, ' * axis}i]",
            f"a.take(i, {axis})",
            "a[m[(slice(None), *[0] * (a.ndim - 1))]]",
            "m.nonzero()",
            "np.bincount(j)",
            "np.searchsorted(t, a)",
            "np.interp(a, t, t)",
            "setitem(a, np.s_[..., 1:], b[..., :-1])",
            "setitem(a, np.s_[::2], 0)",
        ]
    )
    return exact(call, x, x, setup=setup)


@family(3)
def sorting(draw: Draw) -> Case:
    x, axis = table(draw, most=1e6)
    if draw.random() < 0.1:
        return exact("np.unique(a)", x)
    call = draw.choice(
        [
            "sort(a",
            "sort(a",
            "argsort(a",
            "partition(a, 1",
            "median(a",
            "quantile(a, 0.3",
            "percentile(a, [5, 95]",
        ]
    )
    return exact(f"np.{call}, axis={axis})", x)


@family(3)
def scans(draw: Draw) -> Case:
    x, axis = table(draw)
    call = draw.choice(
        [
            "a.cumsum(",
            "a.cumsum(",
            "np.maximum.accumulate(a, ",
            "a.argmax(",
            "a.argmin(",
            "m.any(",
            "m.all(",
        ]
    )
    return exact(f"{call}{axis})", x, setup=f"m = a > a.max() * {draw.choice([0.01, 0.5, 0.99])}")


@family(2)
def slices(draw: Draw) -> Case:
    points = ((draw.size(100, 1e6), draw.choice([2, 3, 4, 6])), draw.choice(REALS), "C")
    return draw.choice(
        [
            exact(
                draw.choice(
                    ["a[1:, 1:] + a[:-1, :-1]", "2 * a[1:-1, 1:-1]", "a[..., 1:] - a[..., :-1]"]
                ),
                image(draw, 2e6),
            ),
            exact(draw.choice(["a - a[0]", "a / a[:, :1]", "a[:300, None] * a[:400]"]), points),
        ]
    )


def draw_case(seed: int, index: int) -> Case:
    draw = Draw(f"{seed} {index}")
    make = draw.choice(FAMILIES)
    case = make(draw)
    while max(math.prod(shape) for shape, _, _ in case.operands) > 2 * MOST_ITEMS:
        case = make(draw)
    case.family = make.__name__
    if case.family not in ON_USUAL_VALUES:
        case.values = draw.choice(["random", *KINDS])
    return case


def build(shape: Sequence[int], dtype: str, layout: str, start: int, kind: str) -> Any:
    def filled(shape: Sequence[int]) -> Any:
        if kind:
            return values_of_kind(kind, math.prod(shape), dtype, start).reshape(shape)
        values = np.random.default_rng(start).uniform(0.5, 2.5, 4099).astype(dtype)
        return np.tile(values, math.prod(shape) // len(values) + 1)[: math.prod(shape)].reshape(
            shape
        )

    if layout == "definite":
        x = filled(shape)
        return (x + x.mT) / (5 * shape[-1]) + np.eye(shape[-1], dtype=dtype)
    if layout == "list":
        return [part.copy() for part in filled(shape)]
    if layout == "sliced":
        return filled((*shape[:-1], 1 << shape[-1].bit_length()))[..., : shape[-1]]
    if layout == "strided":
        return filled((*shape[:-1], 2 * shape[-1]))[..., ::2]
    if layout == "F":
        return filled(shape[::-1]).T
    order, first = list(range(len(shape))), len(shape) - (3 if layout == "heads" else 2)
    if layout != "C" and first >= 0:
        order[first : first + 2] = first + 1, first
    return filled([shape[axis] for axis in order]).transpose(order)
