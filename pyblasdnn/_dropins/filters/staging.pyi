import numpy as np

ROOM: int
STRIP: int

def vector_bytes() -> int: ...
def converts(source: np.dtype, target: np.dtype) -> bool: ...
