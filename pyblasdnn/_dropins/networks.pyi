from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

selection_network: Callable[[int, tuple[int, ...]], NDArray[np.int32]]
