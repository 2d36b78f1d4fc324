from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import inner_loops
from pyblasdnn._dropins.linalg.attempts import LOOPS
from pyblasdnn._dropins.row import Row

DEFINITE = "a + a.mT + 20 * np.eye(3, dtype=a.dtype)"


def _row(name: str, arguments: str, *ufuncs: str) -> Row:
    caught = [inner_loops(f"numpy.linalg._umath_linalg:{each}", "dD", LOOPS[each]) for each in ufuncs or [name]]
    examples = [Example(f"np.linalg.{name}({arguments})", (50, 3, 3))]
    return Row(f"linalg.{name}", caught, examples, rounds_differently=not name.startswith("eig"))


ROWS = [
    _row("inv", DEFINITE),
    _row("solve", f"{DEFINITE}, a", "solve", "solve1"),
    _row("det", DEFINITE),
    _row("slogdet", DEFINITE),
    _row("cholesky", DEFINITE, "cholesky_lo", "cholesky_up"),
    _row("eigh", "a", "eigh_lo", "eigh_up"),
    _row("eigvalsh", "a", "eigvalsh_lo", "eigvalsh_up"),
]
