"""The families of drop-ins, mostly on arrays of 2 to 30 MB, beside the original and OpenCV."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from operator import setitem
from threading import Event, Thread
from time import perf_counter
from timeit import Timer
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import pyblasdnn
from pyblasdnn._cli.bench.processes import Worker, race
from pyblasdnn._cli.bench.timing import seconds_per_call
from pyblasdnn._cli.text import end_progress, show_progress
from pyblasdnn._dropins.interceptor import bypassing
from pyblasdnn._runtime.team import use_default_threads

IMAGE, BYTES, VOLUME, CHANNELS, LINE = (
    (900, 1100),
    (1400, 1500),
    (80, 90, 100),
    (48, 20_000),
    (1_000_000,),
)
MODULES = {
    "ndimage": "scipy.ndimage",
    "signal": "scipy.signal",
    "fft": "scipy.fft",
    "sparse": "scipy.sparse",
}
MODULES |= {"distance": "scipy.spatial.distance", "np": "numpy"}
MODULES |= {"spatial": "scipy.spatial", "stats": "scipy.stats", "pyblasdnn": "pyblasdnn"}


class Case(NamedTuple):
    call: str  # on random `a` and `b` of this shape and dtype
    shape: tuple[int, ...]
    dtype: str
    setup: str = ""
    opencv: str = ""


def _indices(length: int, count: int) -> str:
    return f"i = rng.integers({length}, size={count})"


def _matrix(form: str, terms: int) -> str:
    rows = f"np.arange(len(a)).repeat({terms})"
    near = f"({rows} + rng.integers(-2000, 2000, {terms} * len(a))) % len(a)"
    return f"m = sparse.{form}_array((np.resize(a, {terms} * len(a)), ({rows}, {near})))"


KERNEL, TURN = "k = rng.random((5, 5))", "t = np.array([[0.9, 0.2, 5], [-0.2, 0.9, 9]])"
DISC = "k = np.hypot(*np.mgrid[-3:4, -3:4]) <= 3; m = a > 20; u = m.view('u1')"
BAND = (
    "s = signal.butter(4, [0.1, 0.3], 'bandpass', output='sos').astype(a.dtype); "
    "p, q = signal.butter(4, 0.2)"
)
RAIN = "a[:] = np.where(b > 1.28, abs(a), 0)"
LEGACY = "old = np.random.RandomState(0)"
# Its covariance is a large product, which may round differently under the patch.
DENSITY = "d = bypassing(stats.gaussian_kde, a.T)"
ONE_THREAD = "pyblasdnn.set_num_threads(1)"
WIDE = "i, j = rng.integers(2**62, size=(2, len(a)))"
COO = "m = sparse.coo_array((a, rng.integers(len(a) // 10, size=(2, len(a)), dtype='i4')))"
FAMILIES = {
    "Linear filters": [
        Case("ndimage.gaussian_filter(a, 2)", IMAGE, "f4", "", "cv2.GaussianBlur(a, (17, 17), 2)"),
        Case(
            "ndimage.gaussian_filter(a, 4, mode='nearest')",
            IMAGE,
            "f8",
            "",
            "cv2.GaussianBlur(a, (33, 33), 4)",
        ),
        Case(
            "ndimage.gaussian_filter(a, 1.5)", BYTES, "u1", "", "cv2.GaussianBlur(a, (13, 13), 1.5)"
        ),
        Case("ndimage.gaussian_filter(a, 1.5, mode='wrap')", VOLUME, "f4"),
        Case("ndimage.sobel(a, 0)", IMAGE, "f4", "", "cv2.Sobel(a, -1, 0, 1)"),
        Case("ndimage.uniform_filter(a, 7)", IMAGE, "f8", "", "cv2.blur(a, (7, 7))"),
        Case(
            "ndimage.correlate(a, k, mode='constant')",
            IMAGE,
            "f4",
            KERNEL,
            "cv2.filter2D(a, -1, k)",
        ),
        Case(
            "signal.convolve2d(a, k, 'same', 'symm')", IMAGE, "f8", KERNEL, "cv2.filter2D(a, -1, k)"
        ),
    ],
    "Rank filters and morphology": [
        Case("ndimage.median_filter(a, 3)", IMAGE, "f4", "", "cv2.medianBlur(a, 3)"),
        Case("ndimage.median_filter(a, 5)", BYTES, "u1", "", "cv2.medianBlur(a, 5)"),
        Case("ndimage.percentile_filter(a, 30, 3)", (64, 64, 64), "f8"),
        Case(
            "ndimage.maximum_filter(a, 9)",
            IMAGE,
            "f4",
            "k = np.ones((9, 9), 'u1')",
            "cv2.dilate(a, k)",
        ),
        Case(
            "ndimage.minimum_filter(a, 5, mode='mirror')",
            IMAGE,
            "f8",
            "k = np.ones((5, 5), 'u1')",
            "cv2.erode(a, k)",
        ),
        Case(
            "ndimage.grey_erosion(a, footprint=k)", BYTES, "u1", DISC, "cv2.erode(a, k.view('u1'))"
        ),
        Case("ndimage.binary_erosion(m, k)", BYTES, "u1", DISC, "cv2.erode(u, k.view('u1'))"),
    ],
    "Warps": [
        Case(
            "ndimage.zoom(a, 1.3)",
            (600, 600),
            "f8",
            "",
            "cv2.resize(a, None, None, 1.3, 1.3, cv2.INTER_CUBIC)",
        ),
        Case(
            "ndimage.affine_transform(a, t, order=1)",
            IMAGE,
            "f4",
            TURN,
            "cv2.warpAffine(a, t, a.shape[::-1])",
        ),
        Case(
            "ndimage.affine_transform(a, t, order=0)",
            BYTES,
            "u1",
            TURN,
            "cv2.warpAffine(a, t, a.shape[::-1], None, 0)",
        ),
        Case("ndimage.shift(a, 1.5, mode='mirror')", (64, 64, 64), "f8"),
        Case(
            "ndimage.map_coordinates(a, c, order=1)", IMAGE, "f4", "c = np.indices(a.shape) + 3 * b"
        ),
        Case("ndimage.spline_filter(a)", IMAGE, "f8"),
    ],
    "Signal filters": [
        Case("signal.sosfilt(s, a)", CHANNELS, "f8", BAND),
        Case("signal.sosfilt(s, a)", CHANNELS, "f4", BAND),
        Case("signal.lfilter(p, q, a, 0)", CHANNELS[::-1], "f8", BAND),
        Case("signal.resample_poly(a, 160, 441)", LINE, "f4"),
        Case("signal.upfirdn(b[0, :41], a, 2, 3)", CHANNELS, "f8"),
    ],
    "FFTs of many lines": [
        Case("np.fft.fft2(a)", (768, 1024), "c16"),
        Case("np.fft.rfft(a)", (2000, 512), "f4"),
        Case("np.fft.irfft(a, axis=0)", (513, 900), "c16"),
        Case("fft.rfft(a)", (1000, 1000), "f8"),
        Case("fft.fftn(a)", (64, 96, 128), "c8"),
        Case("fft.dct(a, axis=0, norm='ortho')", (512, 2000), "f4"),
    ],
    "Sparse products": [
        Case("m @ a", (200_000,), "f8", _matrix("csr", 7)),
        Case("m @ a", (50_000,), "f4", _matrix("csr", 40)),
        Case("m @ a", (100_000,), "c16", _matrix("csr", 7)),
        Case("m @ a", (50_000, 8), "f8", _matrix("csr", 10)),
        Case("m @ a", (20_000, 64), "f4", _matrix("csc", 10)),
    ],
    "Distances": [
        Case("distance.cdist(a, b)", (1000, 50), "f8"),
        Case("distance.cdist(a, b, 'sqeuclidean')", (1200, 3), "f8"),
        Case("distance.cdist(a, b, 'cityblock')", (600, 200), "f4"),
        Case("distance.pdist(a)", (2000, 16), "f8"),
        Case("distance.pdist(a, 'chebyshev')", (1500, 30), "f8"),
    ],
    "Indexing and searching": [
        Case("a[m]", IMAGE, "f8", "m = b > 0"),
        Case("a[m]", BYTES, "u1", "m = b > 230"),
        Case("setitem(a, m, 0)", IMAGE, "f4", "m = b > 0.5"),
        Case("a[i]", LINE, "f4", _indices(10**6, 10**6)),
        Case("a[i]", (300_000, 3), "f8", _indices(300_000, 300_000)),
        Case("a[:, i]", IMAGE, "f4", _indices(1100, 1000)),
        Case("a.take(i, 0)", (20_000, 32), "f4", _indices(20_000, 30_000)),
        Case("setitem(a, np.s_[1:-1, 1:-1], b[2:, 2:])", IMAGE, "f8"),
        Case("m.nonzero()", BYTES, "u1", "m = b > 200"),
        Case("np.bincount(i)", LINE, "u1", _indices(1000, 10**6)),
        Case("np.searchsorted(t, a)", (400_000,), "f8", "t = np.sort(b[:5000])"),
        Case("np.interp(a, t, b[:300])", (400_000,), "f8", "t = np.sort(b[:300])"),
    ],
    "Sorting and medians": [
        Case("np.sort(a)", IMAGE, "f8"),
        Case("np.sort(a, 0)", IMAGE, "f4"),
        Case("np.sort(a)", (100_000, 8), "f4"),
        Case("np.sort(a)", LINE, "f8"),
        Case("np.argsort(a)", IMAGE, "f4"),
        Case("np.partition(a, 10)", IMAGE, "f8"),
        Case("np.median(a, 0)", (9, 250_000), "u1"),
        Case("np.median(a, 1)", IMAGE, "f8"),
        Case("np.quantile(a, [0.1, 0.9], 1)", (20_000, 40), "f4"),
        Case("np.nanquantile(a, 0.9, 0)", (300, 1000), "f8", "a[b > 2] = np.nan"),
    ],
    "Scans and other reductions": [
        Case("a.cumsum(0)", IMAGE, "f8"),
        Case("a.cumsum(1)", IMAGE, "f4"),
        Case("a.cumsum(1)", BYTES, "u1"),
        Case("np.maximum.accumulate(a)", IMAGE, "f4"),
        Case("a.argmax(0)", IMAGE, "f4"),
        Case("a.argmin(1)", (100_000, 10), "f8"),
        Case("a.argmax(1)", IMAGE, "f8"),
        Case("a.prod(1)", (200_000, 4), "f8"),
        Case("m.any(1)", (400_000, 6), "u1", "m = a > 200"),
    ],
    "Arithmetic on slices": [
        Case("a[2:, 1:-1] + a[:-2, 1:-1]", (500, 600), "f8"),
        Case("4 * a[1:-1, 1:-1]", IMAGE, "f4"),
        Case("a[1:, 1:, 1:] - a[:-1, 1:, :-1]", VOLUME, "f8"),
        Case("a - b[0]", (300_000, 3), "f8"),
        Case("a / b[:, :1]", (300_000, 3), "f4"),
        Case("a[:, None] - a", (500, 3), "f8"),
        Case("np.maximum(a, b[0, 0])", (900, 900, 3), "u1"),
    ],
    "Operators and ufuncs on up to 100 items": [
        Case("a + b", (10,), "f8"),
        Case("a * 2.0", (100,), "f8"),
        Case("0.5 - a", (100,), "f4"),
        Case("a * b", (10,), "c16"),
        Case("a > 100", (100,), "u1"),
        Case("a / c", (10, 10), "f8", "c = b[0]"),
        Case("c - d", (10, 10), "f8", "c, d = a[1:, 1:], b[:-1, :-1]"),
        Case("np.add(a, b, out=c)", (100,), "f8", "c = a.copy()"),
        Case("np.exp(a)", (10,), "f8"),
        Case("np.maximum(a, 0)", (10, 10), "f4"),
    ],
    "Reductions, norms and dots on up to 100 items": [
        Case("a.sum()", (10,), "f8"),
        Case("np.sum(a, axis=1)", (10, 10), "f8"),
        Case("a.mean(0)", (10, 10), "f4"),
        Case("np.max(a)", (100,), "f8"),
        Case("np.any(m)", (100,), "f8", "m = a > 2"),
        Case("a.std()", (100,), "f8"),
        Case("np.argmax(a)", (100,), "f8"),
        Case("np.linalg.norm(a)", (3,), "f8"),
        Case("np.dot(a, b)", (100,), "f8"),
        Case("a @ b", (4, 4), "f8"),
    ],
    "Slices and roll, from 1,500 to 65,000 items": [
        Case("a[1:-1, 2:] - a[1:-1, :-2]", (41, 41), "f8"),
        Case("0.1 * a[1:-1, 1:-1]", (100, 100), "f8"),
        Case("a[2:, 1:-1] + a[:-2, 1:-1]", (250, 250), "f4"),
        Case("a[1:, 1:, 1:] - b[:-1, 1:, 1:]", (30, 30, 30), "f8"),
        Case("np.roll(a, 1)", (2000,), "f8"),
        Case("np.roll(a, 1, 0)", (128, 128), "f8"),
        Case("np.roll(a, -1, 1)", (128, 128), "f8"),
        Case("np.roll(a[:, :, 3], 1, 1)", (100, 400, 9), "f8"),
    ],
    "Random draws": [
        Case("rng.random(a.shape)", LINE, "f8"),
        Case("rng.uniform(-1, 1, a.shape)", (100_000,), "f8"),
        Case("rng.standard_normal(a.shape)", LINE, "f8"),
        Case("rng.standard_normal(a.shape, 'f4')", LINE, "f4"),
        Case("rng.normal(5, 2, a.shape)", (100_000,), "f8"),
        Case("rng.integers(1000, size=a.shape)", LINE, "f8"),
        Case("rng.integers(3 << 40, size=a.shape)", (100_000,), "f8"),
        Case("rng.permutation(a.size)", LINE, "f8"),
        Case("old.rand(a.size)", LINE, "f8", LEGACY),
        Case("old.randn(a.size)", (100_000,), "f8", LEGACY),
        Case("old.randint(600, size=a.shape)", LINE, "f8", LEGACY),
        Case("old.permutation(a.size)", (100_000,), "f8", LEGACY),
    ],
    "Sets, stable sorts and ufunc.at": [
        Case("np.unique(i)", LINE, "f8", _indices(1000, 10**6)),
        Case("np.unique(i)", LINE, "f8", WIDE),
        Case("np.unique(i, True, True, True)", LINE, "f8", _indices(50_000, 10**6)),
        Case("np.unique(i, return_inverse=True)", (300_000,), "f8", WIDE),
        Case("np.unique(a, axis=0)", (100_000, 3), "u1"),
        Case("np.isin(i, j[:50_000])", (300_000,), "f8", WIDE),
        Case("np.isin(i, i[:2000])", LINE, "f8", _indices(50_000, 10**6)),
        Case("np.argsort(a, kind='stable')", LINE, "f8"),
        Case("np.lexsort((a, i))", (300_000,), "f8", _indices(1000, 300_000)),
        Case("np.add.at(a, i, b)", (100_000, 3), "f8", _indices(100_000, 100_000)),
        Case("np.add.at(a, i, b)", (20_000, 64), "f4", _indices(5000, 20_000)),
    ],
    "float64 functions, on one thread": [
        Case("np.exp(a)", (100_000,), "f8", ONE_THREAD),
        Case("np.log(c)", (100_000,), "f8", f"c = abs(a); {ONE_THREAD}"),
        Case("c**1.5", (100_000,), "f8", f"c = abs(a); {ONE_THREAD}"),
        Case("np.sin(c)", (100_000,), "f8", f"c = 3 * a; {ONE_THREAD}"),
        Case("np.cos(a)", (100_000,), "f8", ONE_THREAD),
    ],
    "Trees, densities, cosines, SVD and CSR": [
        Case("t.query(b)", (100_000, 3), "f8", "t = spatial.KDTree(a)"),
        Case("t.query(b, 8)", (20_000, 2), "f8", "t = spatial.KDTree(a)"),
        Case("d(b.T)", (2000, 2), "f8", DENSITY),
        Case("distance.cdist(a, b, 'cosine')", (1000, 64), "f8"),
        Case("distance.pdist(a, 'correlation')", (1500, 30), "f8"),
        Case("m.tocsr().data", LINE, "f8", COO),
        Case("np.linalg.svd(a)", (5000, 3, 3), "f8"),
        Case("np.linalg.svd(a, False)", (200, 40, 20), "f8"),
        Case("np.linalg.qr(a)", (1000, 16, 16), "f8"),
    ],
    "Calls of 2 MB": [
        Case("np.sort(a)", (500, 500), "f8"),
        Case("np.sort(a)", (250_000,), "f8"),
        Case("np.partition(a, 10)", (500, 500), "f8"),
        Case("np.median(a, 0)", (500, 500), "f8"),
        Case("distance.cdist(a[:200], b[:200])", (2500, 100), "f8"),
        Case("fft.rfft2(a)", (500, 500), "f8"),
        Case("np.fft.rfft2(a)", (500, 500), "f8"),
        Case("ndimage.binary_erosion(m)", (1400, 1400), "u1", "m = a > 0"),
        Case("a[m]", (500, 500), "f8", "m = b > 0"),
        Case("np.bincount(i)", (250_000,), "u1", _indices(1000, 250_000)),
        Case("np.maximum.accumulate(a)", (500, 500), "f8"),
        Case("a[2:, 1:-1] + a[:-2, 1:-1]", (500, 500), "f8"),
    ],
    "Data on which the original is quick": [
        Case("np.median(a)", LINE, "f8", RAIN),
        Case("np.sort(a)", LINE, "f8", RAIN),
        Case("np.unique(a)", LINE, "f8", RAIN),
        Case("np.percentile(a, [5, 95], 1)", (100, 10_000), "f4", RAIN),
        Case("np.quantile(a, 0.3)", LINE, "f8", "a.sort()"),
        Case("np.median(a, 1)", (2000, 500), "f8", "a.sort()"),
        Case("np.interp(a, t, b[:300])", (400_000,), "f8", "a.sort(); t = np.sort(b[:300])"),
        Case(
            "ndimage.binary_erosion(m, k)",
            (600, 600),
            "f8",
            "m = a > 2; k = np.hypot(*np.mgrid[-20:21, -20:21]) < 20",
        ),
        Case("ndimage.median_filter(a, 31)", (100, 100), "f8", "a[:] = np.arange(100) // 40"),
        Case("ndimage.shift(a, 800, order=1)", IMAGE, "f4"),
        Case("a.argmax()", LINE, "f8", "a[1000] = np.nan"),
        Case("a.take(i, mode='wrap')", LINE, "f8", "i = np.arange(10**6) + 5"),
        Case("np.bincount(i, a)", LINE, "f8", "a[5] = np.nan; " + _indices(1000, 10**6)),
        Case("distance.cdist(a, b)", (9, 5000), "f8"),
        Case("distance.pdist(a)", (17, 5000), "f8"),
        Case(
            "m @ a",
            (100, 32),
            "f8",
            "m = sparse.csr_array((np.ones(50_000), rng.integers([[5000], [100]], "
            "size=(2, 50_000))), (10**6, 100))",
        ),
    ],
}


def _random(rng: np.random.Generator, shape: tuple[int, ...], dtype: str) -> NDArray:
    if dtype == "u1":
        return rng.integers(256, size=shape, dtype=np.uint8)
    return (
        rng.normal(size=shape) + (1j * rng.normal(size=shape) if dtype[0] == "c" else 0)
    ).astype(dtype)


def _seconds_beside_a_busy_thread(timer: Timer) -> float:
    """A mean over many turns of the GIL, since each wait for it counts."""
    done = Event()

    def count() -> None:
        while not done.is_set():
            sum(range(100))

    thread = Thread(target=count)
    thread.start()
    try:
        start, calls = perf_counter(), 0
        while perf_counter() < start + 0.1:
            timer.timeit(6)
            calls += 6
        return (perf_counter() - start) / calls
    finally:
        done.set()
        thread.join()


class Server:
    """Keeps one case prepared at a time."""

    def __init__(self, name: str) -> None:
        self.name, self.case, self.names = name, None, {}
        self.modules = {alias: import_module(module) for alias, module in MODULES.items()}
        if name == "opencv":
            self.modules["cv2"] = import_module("cv2")
        elif name == "patched":
            pyblasdnn.patch()

    def __call__(self, family: str, index: int, wanted: str) -> object:
        case = FAMILIES[family][index]
        if case is not self.case:
            rng = np.random.default_rng(0)
            self.case, self.names = (
                case,
                self.modules | {name: _random(rng, case.shape, case.dtype) for name in "ab"},
            )
            self.names |= {"rng": rng, "setitem": setitem, "bypassing": bypassing}
            use_default_threads()  # which the last case may have set
            exec(case.setup, self.names)
        if wanted == "seconds":
            return seconds_per_call(case.opencv if self.name == "opencv" else case.call, self.names)
        if wanted == "seconds beside a thread":
            return _seconds_beside_a_busy_thread(Timer(case.call, globals=self.names))
        result = eval(case.call, self.names)
        results = self.names["a"] if result is None else result
        arrays = results if isinstance(results, tuple) else [results]
        return hashlib.sha1(b"".join(np.asarray(x).tobytes() for x in arrays)).hexdigest()


def measure(pattern: str, rounds: int) -> Iterator[dict[str, Any]]:
    chosen = [
        (family, index, case)
        for family, cases in FAMILIES.items()
        for index, case in enumerate(cases)
        if re.search(pattern, f"drop_ins {family} {case.call}", re.IGNORECASE)
    ]
    with ExitStack() as stack:
        worker = cache(lambda name: stack.enter_context(closing(Worker(__name__, name))))
        for done, (family, index, case) in enumerate(chosen, 1):
            show_progress(done, len(chosen), case.call)
            if len({worker(name).ask(family, index, "bits") for name in ("patched", "plain")}) > 1:
                raise AssertionError(f"wrong bits: {case}")
            names = ["patched", "plain", *["opencv"] * bool(case.opencv and find_spec("cv2"))]
            seconds, ratios = race([*map(worker, names)], rounds, family, index, "seconds")
            label = f"{case.call}, {'x'.join(map(str, case.shape))} {np.dtype(case.dtype)}"
            yield {"family": family, "case": label, "seconds": seconds, "ratios": ratios}
    end_progress()
