"""The rows for distances between points in `scipy.spatial`."""

from pyblasdnn._dropins.distances import sizes
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import each_of
from pyblasdnn._dropins.row import Row

METRICS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev")  # in the kernel's order


def _is_cdist(name: str, _function: object) -> bool:
    return name.startswith("cdist_") and name.removeprefix("cdist_") in METRICS


def _is_pdist(name: str, _function: object) -> bool:
    return name.startswith("pdist_") and name.removeprefix("pdist_") in METRICS


ROWS = [
    Row(
        name="cdist",
        catches=each_of("scipy.spatial._distance_pybind", _is_cdist),
        matches="scipy/spatial/distance/src/distance_pybind.cpp:cdist_impl",
        attempt="distances.attempts:cdist",
        starts_at=sizes.PAIRS_SIZE,
        examples=[
            Example("scipy.spatial.distance.cdist(a, b, 'euclidean')", (9, 21), (37, 21)),
            Example("scipy.spatial.distance.cdist(a, b, 'sqeuclidean')", (9, 21), (37, 21)),
            Example("scipy.spatial.distance.cdist(a, b, 'cityblock')", (9, 21), (37, 21)),
            Example("scipy.spatial.distance.cdist(a, b, 'chebyshev')", (9, 21), (37, 21)),
        ],
        proves_bits=True,
    ),
    Row(
        name="pdist",
        catches=each_of("scipy.spatial._distance_pybind", _is_pdist),
        matches="scipy/spatial/distance/src/distance_pybind.cpp:pdist_impl",
        attempt="distances.attempts:pdist",
        starts_at=sizes.PAIRS_SIZE,
        examples=[
            Example("scipy.spatial.distance.pdist(b, 'euclidean')", (9, 21), (37, 21)),
            Example("scipy.spatial.distance.pdist(b, 'sqeuclidean')", (9, 21), (37, 21)),
            Example("scipy.spatial.distance.pdist(b, 'cityblock')", (9, 21), (37, 21)),
            Example("scipy.spatial.distance.pdist(b, 'chebyshev')", (9, 21), (37, 21)),
        ],
        proves_bits=True,
    ),
]
