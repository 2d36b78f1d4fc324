from collections.abc import Callable

import numpy as np

from pyblasdnn._dropins.hooks.inner_loops import LoopServer

LOOP: LoopServer

def on_team(task: Callable[[int], object], count: int, threads: int) -> None: ...
def clock_if_traced() -> float: ...
def record_shared(op: str, dtype: np.dtype, started: float) -> None: ...
