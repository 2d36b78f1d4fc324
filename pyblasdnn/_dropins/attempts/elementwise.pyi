from collections.abc import Callable
from typing import Any

# Each takes the arguments of the call that it stands in for, and returns its result or a `Declined`.
cheap_ufunc: Callable[..., Any]
middling_ufunc: Callable[..., Any]
transcendental_ufunc: Callable[..., Any]
costly_ufunc: Callable[..., Any]
special_ufunc: Callable[..., Any]
where: Callable[..., Any]
