from pyblasdnn._dropins.distances.native import SIZE
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import each_of
from pyblasdnn._dropins.row import Row

METRICS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev")  # in the order of exact.h


def _row(name: str, operands: str) -> Row:
    wanted = [f"{name}_{metric}" for metric in METRICS]
    caught = each_of("scipy.spatial._distance_pybind", lambda found, _: found in wanted)
    examples = [Example(f"scipy.spatial.distance.{name}({operands}, {each!r})", (9, 21), (37, 21)) for each in METRICS]
    return Row(name, caught, examples, f"pyblasdnn._dropins.distances.attempts:{name}", SIZE, proves_bits=True)


ROWS = [_row("cdist", "a, b"), _row("pdist", "b")]
