from collections.abc import Callable
from functools import partial

import numpy as np

from pyblasdnn._dropins.elementwise import attempts
from pyblasdnn._dropins.elementwise.ufunc_names import COSTLY, MIDDLING, SCIPY_SPECIAL, TRANSCENDENTAL
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import each_of
from pyblasdnn._dropins.row import Row

NUMPY = "numpy._core._multiarray_umath"
EXPORTED = {each for each in vars(np).values() if isinstance(each, np.ufunc)}


def _ufuncs(name: str, module: str, is_listed: Callable[[str], bool], cost: float, call: str) -> Row:
    """`cost` is in nanoseconds for each byte of an item, beyond moving it."""

    def is_wanted(name: str, each: object) -> bool:
        if not isinstance(each, np.ufunc) or each.signature:
            return False
        return is_listed(each.__name__) and (each in EXPORTED or name == "clip") if module == NUMPY else is_listed(name)

    attempt = partial(attempts.ufunc_call if module == NUMPY else attempts.special_call, cost)
    return Row(name, each_of(module, is_wanted), [Example(call, (60, 50), (50,))], attempt, attempts.ufunc_size(cost))


ROWS = [
    _ufuncs("cheap ufuncs", NUMPY, lambda name: name not in MIDDLING | TRANSCENDENTAL | COSTLY, 0, "a + b"),
    _ufuncs("middling ufuncs", NUMPY, MIDDLING.__contains__, 0.03, "a / b"),
    _ufuncs("transcendental ufuncs", NUMPY, TRANSCENDENTAL.__contains__, 0.45, "np.exp(a)"),
    _ufuncs("costly ufuncs", NUMPY, COSTLY.__contains__, 0.9, "np.hypot(a, b)"),
    _ufuncs("scipy.special ufuncs", "scipy.special._ufuncs", SCIPY_SPECIAL.__contains__, 0.9, "scipy.special.erf(a)"),
    Row("where", "numpy:where", [Example("np.where(a > b, a, b)", (60, 50), (50,), dtypes="fdB")], attempts.where,
        attempts.WHERE_SIZE),
]  # fmt: skip
