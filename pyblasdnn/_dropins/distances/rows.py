"""The rows for distances between points in `scipy.spatial`."""

from typing import Any

from pyblasdnn._dropins.distances import sizes, tuned
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import each_of, specialised
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row

METRICS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine")  # the kernel's order


def _is_cdist(name: str, _function: object) -> bool:
    return name.startswith("cdist_") and name.removeprefix("cdist_") in METRICS


def _is_pdist(name: str, _function: object) -> bool:
    return name.startswith("pdist_") and name.removeprefix("pdist_") in METRICS


def _is_cosine_cdist(name: str, _function: object) -> bool:
    return name == "cdist_cosine_double_wrap"


def _is_cosine_pdist(name: str, _function: object) -> bool:
    return name == "pdist_cosine_double_wrap"


def _has_many_pairs(_points: Any, weights: Any, places: Any, *_others: Any) -> bool:
    """Whether a density estimate has many pairs of a point and a place."""
    count = places.shape[0] if places.ndim else 0
    pairs = count * getattr(weights, "size", 0)
    return (
        count >= tuned.min_dropin_density_places.value
        and pairs >= tuned.min_dropin_density_pairs.value
    )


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
        if_bits_differ="distances.shared:cdist",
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
        if_bits_differ="distances.shared:pdist",
    ),
    Row(
        name="cosine cdist",
        catches=each_of("scipy.spatial._distance_wrap", _is_cosine_cdist),
        matches="scipy/spatial/src/distance_impl.h:cdist_cosine",
        attempt="distances.attempts:cosine_cdist",
        starts_at=sizes.PAIRS_SIZE,
        examples=[
            Example("scipy.spatial.distance.cdist(np.tril(a, -1), b, 'cosine')", (9, 6), (37, 6)),
            Example("scipy.spatial.distance.cdist(a, b, 'correlation')", (9, 21), (37, 21)),
        ],
        proves_bits=True,
        if_bits_differ="distances.shared:cosine_cdist",
    ),
    Row(
        name="cosine pdist",
        catches=each_of("scipy.spatial._distance_wrap", _is_cosine_pdist),
        matches="scipy/spatial/src/distance_impl.h:pdist_cosine",
        attempt="distances.attempts:cosine_pdist",
        starts_at=sizes.PAIRS_SIZE,
        examples=[
            Example("scipy.spatial.distance.pdist(np.tril(a, -1), 'cosine')", (37, 21)),
            Example("scipy.spatial.distance.pdist(a, 'correlation')", (37, 21)),
        ],
        proves_bits=True,
    ),
    Row(
        name="KDTree.query",
        catches="scipy.spatial._ckdtree:cKDTree.query",
        matches="scipy/spatial/_ckdtree.pyx:query",
        attempt="distances.trees:query",
        starts_at=Items(argument=1, at_least=tuned.min_dropin_queries),
        examples=[
            Example("scipy.spatial.KDTree(a).query(b)", (300, 3), (200, 3)),
            Example("scipy.spatial.KDTree(a).query(b, 4, p=1)", (300, 2), (20, 9, 2)),
        ],
    ),
    Row(
        name="gaussian_kde",
        catches=specialised("scipy.stats._stats:gaussian_kernel_estimate", "double"),
        matches="scipy/stats/_stats.pyx:gaussian_kernel_estimate",
        attempt="distances.densities:estimate",
        starts_at=Items(
            argument=2, at_least=tuned.min_dropin_density_places, where=_has_many_pairs
        ),
        also_needs=[tuned.min_dropin_density_pairs],
        examples=[Example("scipy.stats.gaussian_kde(a)(b)", (3, 30), (3, 150), dtypes="d")],
        proves_bits=True,
    ),
]
