from typing import Any

from pyblasdnn._dropins.interceptor import SizeTest

WHERE_SIZE: SizeTest

# An attempt is given whatever the program passed, and returns the result or a `Declined`.
def ufunc_size(cost: float) -> SizeTest: ...
def ufunc_call(
    cost: float,
    ufunc: object,
    /,
    *arguments: object,
    out: object = ...,
    casting: object = "same_kind",
    where: object = True,
    subok: object = True,
    dtype: object = None,
) -> Any: ...
def special_call(
    cost: float,
    ufunc: object,
    /,
    *arguments: object,
    out: object = ...,
    casting: object = "same_kind",
    where: object = True,
    subok: object = True,
    dtype: object = None,
) -> Any: ...
def where(condition: object, x: object, y: object, /) -> Any: ...
