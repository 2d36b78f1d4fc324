from collections.abc import Callable
from typing import Any

from pyblasdnn._dropins.hooks.loops import LoopServer

MATMUL_LOOP: LoopServer

# Each takes the arguments of the call that it stands in for, and returns its result or a `Declined`.
matmul: Callable[..., Any]
vecdot: Callable[..., Any]
matvec: Callable[..., Any]
vecmat: Callable[..., Any]
vdot: Callable[..., Any]
