from collections.abc import Callable

import numpy as np

from pyblasdnn._dropins.hooks.shortcut import Shortcut

SUMS: Shortcut
MAXIMA: Shortcut
MINIMA: Shortcut
ANY_TRUE: Shortcut
ALL_TRUE: Shortcut
MEANS: Shortcut
VARIANCES: Shortcut
DEVIATIONS: Shortcut
UFUNC_REDUCTIONS: Shortcut
NORMS: Shortcut
MATMUL: Shortcut
DOT: Shortcut
WHERE: Shortcut
OUTER: Shortcut
DIFF: Shortcut
CROSS: Shortcut
ROLL: Shortcut
ZEROS_LIKE: Shortcut
ONES_LIKE: Shortcut

def is_elementwise(name: str, found: object) -> bool: ...
def for_ufunc(ufunc: np.ufunc) -> Shortcut: ...
def for_inv(ufunc: np.ufunc) -> Shortcut: ...
def for_det(ufunc: np.ufunc) -> Shortcut: ...
def for_solve(of_vector: np.ufunc, of_matrix: np.ufunc) -> Shortcut: ...
def for_clip(ufunc: np.ufunc) -> Shortcut: ...
def for_method(method: Callable[..., object]) -> Shortcut: ...
