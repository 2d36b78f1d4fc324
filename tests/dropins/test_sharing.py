"""Where a proof of bits fails, SciPy's own code runs on the team."""

import numpy as np
import pytest
from scipy import ndimage, signal, sparse
from scipy.spatial import distance

import pyblasdnn as pb
from calls import assert_same_on_random_calls
from filter_calls import along_a_line, channels, separable, spline, warp, with_a_window
from pyblasdnn._dropins import patching
from pyblasdnn._dropins.hooks.catching import resolve
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.switch import Switch
from support import attempt_of, bits_and_warnings, substituted_rows, threads, values

SHARING = [row for row in ROWS if row.if_bits_differ]
IMAGE = values((500, 600), "f8")
POINTS = values((700, 400), "f8")
MATRIX = sparse.random_array((3000, 3000), density=0.1, format="csr", random_state=0)
SECTIONS = signal.butter(4, 0.2, output="sos")
LARGE_CALLS = {
    "ndimage.correlate1d": lambda: ndimage.gaussian_filter(IMAGE, 2),
    "ndimage.correlate": lambda: ndimage.correlate(IMAGE, IMAGE[:3, :4]),
    "ndimage.uniform_filter1d": lambda: ndimage.uniform_filter(IMAGE, 5),
    "ndimage.spline_filter1d": lambda: ndimage.spline_filter(IMAGE),
    "ndimage.geometric_transform": lambda: ndimage.map_coordinates(
        IMAGE, 90 * abs(IMAGE.reshape(2, -1)), order=1
    ),
    "signal.upfirdn": lambda: signal.upfirdn(IMAGE[0, :30], IMAGE, 2, 3),
    "signal.sosfilt": lambda: signal.sosfilt(SECTIONS, IMAGE),
    "signal.lfilter": lambda: signal.lfilter([0.3, 0.7], [1, -0.3, 0.1], IMAGE),
    "sparse.csr_matvec": lambda: MATRIX @ IMAGE.ravel()[:3000],
    "sparse.csr_matvecs": lambda: MATRIX @ IMAGE.reshape(3000, 100)[:, :5],
    "cdist": lambda: distance.cdist(POINTS[:40], POINTS),
    "pdist": lambda: distance.pdist(POINTS),
    "cosine cdist": lambda: distance.cdist(POINTS[:40], POINTS, "cosine"),
}


@pytest.fixture
def bits_differ(monkeypatch):
    """The rows as they are after a failed proof, on any CPU."""
    rows = [row._replace(attempt=row.if_bits_differ, proves_bits=False) for row in SHARING]
    monkeypatch.setattr(patching, "_switches", [Switch(row) for row in rows])


def kernels_of(row):
    """Those that a row's large call takes, which must give SciPy's bits."""
    expected = bits_and_warnings(LARGE_CALLS[row.name])
    with threads(3), pb.patch(only=[row.part]), pb.trace() as calls:
        assert bits_and_warnings(LARGE_CALLS[row.name]) == expected
    return {call.kernel for call in calls if call.op == row.op}


each_row = pytest.mark.parametrize("row", SHARING, ids=lambda row: row.name)


@each_row
def test_a_large_call_is_taken_whatever_this_build_fuses(row):
    (kernel,) = kernels_of(row)
    print(row.name, "runs", kernel)  # for `make test-arm` to show
    assert kernel != row.op  # which would be SciPy's, on one thread
    assert (kernel == "scipy_on_team") == (row.name in substituted_rows())


@each_row
def test_a_failed_proof_turns_to_scipys_code(row, monkeypatch):
    differing = iter(range(1000))
    monkeypatch.setattr("pyblasdnn._dropins.proof._bits_of", lambda *_: next(differing))
    monkeypatch.setattr(patching, "_switches", [Switch(row)])
    assert kernels_of(row) == {"scipy_on_team"}
    assert patching.limitations() == ""


@each_row
def test_a_substitute_has_the_attempts_parameters(row):
    def parameters(function):
        code = function.__code__
        return code.co_varnames[: code.co_argcount], code.co_posonlyargcount, function.__defaults__

    assert parameters(resolve(row.if_bits_differ)) == parameters(attempt_of(row))


def distances(draw):
    depth, code = draw.choice([1, 2, 7, 33]), draw.choice("ddfl")
    x, y = (draw.array([draw.randint(1, 60), depth], code) for _ in range(2))
    metric = draw.choice(["euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine"])
    return draw.choice([(distance.cdist, [x, y, metric], {}), (distance.pdist, [x, metric], {})])


def sparse_products(draw):
    rows, depth, code = draw.randint(1, 90), draw.randint(1, 50), draw.choice("dfDF")
    is_kept = draw.numbers.random((rows, depth)) < draw.choice([0.02, 0.5])
    is_kept[draw.numbers.random(rows) < 0.3] = False
    matrix = sparse.csr_array(np.where(is_kept, draw.values([rows, depth], code), 0))
    x = draw.array([depth, *draw.choice([[], [1], [9]])], code)
    return matrix.__matmul__, [x], {}


@pytest.mark.usefixtures("bits_differ")
@pytest.mark.parametrize(
    ("maker", "part", "least_taken"),
    [
        (along_a_line, "filters", 0.1),
        (separable, "filters", 0.1),
        (spline, "filters", 0.1),
        (channels, "filters", 0.1),
        (with_a_window, "filters", 0.02),  # most of these are rank filters
        (warp, "filters", 0.05),
        (distances, "distances", 0.2),
        (sparse_products, "sparse", 0.2),
    ],
)
def test_random_calls_keep_scipys_bits(maker, part, least_taken):
    assert_same_on_random_calls(maker, part, "shared", least_taken)
