from typing import Any

from pyblasdnn._dropins.interceptor import SizeTest

READ_SIZE: SizeTest
WRITE_SIZE: SizeTest
SCATTER_SIZE: SizeTest
TAKE_SIZE: SizeTest
NONZERO_SIZE: SizeTest

# An attempt is given whatever the program passed, and returns the result or a `Declined`.
def getitem(self: object, key: object, /) -> Any: ...
def setitem(self: object, key: object, value: object, /) -> Any: ...
def take(
    self: object,
    /,
    indices: object,
    axis: object = None,
    out: object = None,
    mode: object = "raise",
) -> Any: ...
def compress(
    self: object, /, condition: object, axis: object = None, out: object = None
) -> Any: ...
def nonzero(self: object, /) -> Any: ...
def bincount(x: object, /, weights: object = None, minlength: object = 0) -> Any: ...
def searchsorted(
    self: object, /, v: object, side: object = "left", sorter: object = None
) -> Any: ...
def interp(x: object, xp: object, fp: object, left: object = None, right: object = None) -> Any: ...
