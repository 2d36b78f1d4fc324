from collections.abc import Callable
from typing import Any

# Each takes the arguments of the call that it stands in for, and returns its result or a `Declined`.
add_reduce: Callable[..., Any]
maximum_reduce: Callable[..., Any]
minimum_reduce: Callable[..., Any]
sum: Callable[..., Any]
mean: Callable[..., Any]
var: Callable[..., Any]
std: Callable[..., Any]
average: Callable[..., Any]
