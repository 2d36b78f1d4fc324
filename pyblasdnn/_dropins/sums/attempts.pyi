from typing import Any

from pyblasdnn._dropins.interceptor import SizeTest

SUM_SIZE: SizeTest
EXTREME_SIZE: SizeTest
PLACE_SIZE: SizeTest
SCAN_SIZE: SizeTest
TRUTH_SIZE: SizeTest

# An attempt is given whatever the program passed, and returns the result or a `Declined`.
def add_reduce(
    array: object,
    axis: object = 0,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
    initial: object = ...,
    where: object = True,
) -> Any: ...
def multiply_reduce(
    array: object,
    axis: object = 0,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
    initial: object = ...,
    where: object = True,
) -> Any: ...
def maximum_reduce(
    array: object,
    axis: object = 0,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
    initial: object = ...,
    where: object = True,
) -> Any: ...
def minimum_reduce(
    array: object,
    axis: object = 0,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
    initial: object = ...,
    where: object = True,
) -> Any: ...
def sum(
    a: object,
    axis: object = None,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
) -> Any: ...
def mean(
    a: object,
    axis: object = None,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
) -> Any: ...
def var(
    a: object,
    axis: object = None,
    dtype: object = None,
    out: object = None,
    ddof: object = 0,
    keepdims: object = False,
) -> Any: ...
def std(
    a: object,
    axis: object = None,
    dtype: object = None,
    out: object = None,
    ddof: object = 0,
    keepdims: object = False,
) -> Any: ...
def average(a: object, axis: object = None, weights: object = None) -> Any: ...
def add_accumulate(
    array: object, axis: object = 0, dtype: object = None, out: object = None
) -> Any: ...
def multiply_accumulate(
    array: object, axis: object = 0, dtype: object = None, out: object = None
) -> Any: ...
def maximum_accumulate(
    array: object, axis: object = 0, dtype: object = None, out: object = None
) -> Any: ...
def minimum_accumulate(
    array: object, axis: object = 0, dtype: object = None, out: object = None
) -> Any: ...
def argmax(
    self: object, /, axis: object = None, out: object = None, *, keepdims: object = False
) -> Any: ...
def argmin(
    self: object, /, axis: object = None, out: object = None, *, keepdims: object = False
) -> Any: ...
def any_reduce(
    array: object,
    axis: object = 0,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
    initial: object = ...,
    where: object = True,
) -> Any: ...
def all_reduce(
    array: object,
    axis: object = 0,
    dtype: object = None,
    out: object = None,
    keepdims: object = False,
    initial: object = ...,
    where: object = True,
) -> Any: ...
