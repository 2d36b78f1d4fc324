from numpy.typing import NDArray

from pyblasdnn._dropins.interceptor import SizeTest

SORT_SIZE: SizeTest

def is_repetitive(line: NDArray) -> bool: ...
def selection_size(axis_place: int) -> SizeTest: ...
