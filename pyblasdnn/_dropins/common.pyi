from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyblasdnn._dropins.declined import Declined

def why_unfit(x: object, is_written: bool = False) -> Declined | None: ...
def empty(shape: Sequence[int], element: np.dtype) -> NDArray: ...
