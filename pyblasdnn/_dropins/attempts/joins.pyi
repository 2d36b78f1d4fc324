from collections.abc import Callable
from typing import Any

# Each takes the arguments of the call that it stands in for, and returns its result or a `Declined`.
concatenate: Callable[..., Any]
stack: Callable[..., Any]
hstack: Callable[..., Any]
vstack: Callable[..., Any]
dstack: Callable[..., Any]
column_stack: Callable[..., Any]
