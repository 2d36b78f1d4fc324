from collections.abc import Callable
from typing import Any

# Each takes the arguments of the call that it stands in for, and returns its result or a `Declined`.
copy_method: Callable[..., Any]
copy: Callable[..., Any]
astype: Callable[..., Any]
array: Callable[..., Any]
asarray: Callable[..., Any]
ascontiguousarray: Callable[..., Any]
asfortranarray: Callable[..., Any]
flatten: Callable[..., Any]
ravel: Callable[..., Any]
reshape_method: Callable[..., Any]
reshape: Callable[..., Any]
copyto: Callable[..., Any]
