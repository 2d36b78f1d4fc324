from collections.abc import Callable
from typing import Any

# Each takes the arguments of the call that it stands in for, and returns its result or a `Declined`.
dot: Callable[..., Any]
inner: Callable[..., Any]
tensordot: Callable[..., Any]
einsum: Callable[..., Any]
