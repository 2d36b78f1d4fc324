from typing import Any

from pyblasdnn._dropins.distances.tuned import tuned
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import each_of
from pyblasdnn._dropins.interceptor import items_of_argument
from pyblasdnn._dropins.row import Row

METRICS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev")  # in the order of exact.h
PAIR_WORK = 4


def _has_many_pairs(_callee: object, x: Any, y: Any = None, *_: object) -> bool:
    (m, depth), is_condensed = x.shape, type(y) is not type(x) or y.ndim < 2
    n = m // 2 if is_condensed else len(y)
    return (
        min(m, n) >= tuned.min_dropin_distance_points and m * n * (depth + PAIR_WORK) >= tuned.min_dropin_distance_work
    )


SIZE = items_of_argument(1, "min_dropin_points_items", _has_many_pairs)


def _row(name: str, operands: str) -> Row:
    wanted = [f"{name}_{metric}" for metric in METRICS]
    caught = each_of("scipy.spatial._distance_pybind", lambda found, _: found in wanted)
    examples = [Example(f"scipy.spatial.distance.{name}({operands}, {each!r})", (9, 21), (37, 21)) for each in METRICS]
    return Row(name, caught, examples, f"pyblasdnn._dropins.distances.attempts:{name}", SIZE, proves_bits=True)


ROWS = [_row("cdist", "a, b"), _row("pdist", "b")]
