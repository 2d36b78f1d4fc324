"""Calls the functions that the Cython modules export, through ctypes, as a compiled module would.

This reaches all their forms with no compiler. The names and the order of the arguments are written
here afresh, so that they check the table from which the forms are generated.
"""

import ctypes
import random
from dataclasses import dataclass
from functools import cache
from importlib import import_module

import numpy as np

from support import held, values, widened

OK, BAD_ARGUMENT, NO_MEMORY, UNSUPPORTED = range(4)
ROW_MAJOR, COL_MAJOR = 101, 102
NO_TRANS, TRANS, CONJ_TRANS = 111, 112, 113
UPPER, LOWER = 121, 122
NON_UNIT, UNIT = 131, 132
LEFT, RIGHT = 141, 142
DTYPES = ["float32", "float64", "complex64", "complex128"]
FORMS = ["fused", "typed", "cblas"]
# BLAS's names, where they are not s, d, c and z before the fused one. It has none for real
# Hermitian routines.
TYPED_NAMES = {
    "dot": "sdot ddot cdotu zdotu",
    "ger": "sger dger cgeru zgeru",
    "nrm2": "snrm2 dnrm2 scnrm2 dznrm2",
    "asum": "sasum dasum scasum dzasum",
    "iamax": "isamax idamax icamax izamax",
    "batched_gemm": "sgemm_batch dgemm_batch cgemm_batch zgemm_batch",
}
COMPLEX_ONLY = ("dotc", "gerc", "her", "her2", "hemv", "hemm", "herk", "her2k")
LAYOUTS = ["C", "C", "F", "F", "padded", "padded F", "stepped", "reversed", "unaligned"]


class Slice(ctypes.Structure):
    """A typed memoryview."""

    _fields_ = (
        ("owner", ctypes.c_void_p),
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_ssize_t * 8) for name in ("shape", "strides", "suboffsets")),
    )


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_ssize_t * 8) for name in ("shape", "strides")),
        *((name, ctypes.c_int) for name in ("ndim", "item_type")),
    )


class FloatComplex(ctypes.Structure):
    _fields_ = (("real", ctypes.c_float), ("imag", ctypes.c_float))


class DoubleComplex(ctypes.Structure):
    _fields_ = (("real", ctypes.c_double), ("imag", ctypes.c_double))


C_TYPES = dict(
    zip(DTYPES, (ctypes.c_float, ctypes.c_double, FloatComplex, DoubleComplex), strict=True)
)


@dataclass
class Real:
    """A scalar that is real even in a complex routine."""

    value: float


class Flag(int):
    pass


@cache
def exported(module, name, result=ctypes.c_int):
    capsule = ctypes.py_object(import_module(f"pyblasdnn.{module}").__pyx_capi__[name])
    get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )
    get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(result)(get_pointer(capsule, get_name(capsule)))


def slice_of(x):
    return Slice(None, x.ctypes.data, x.shape, x.strides, (-1,) * 8)


def c_scalar(value, dtype):
    c_type = C_TYPES[np.dtype(dtype).name]
    return c_type(value.real, value.imag) if np.dtype(dtype).kind == "c" else c_type(value)


def pointer_arguments(x, order):
    """The address, and then the increment, or the leading dimension and any stride between
    matrices.
    """
    steps = [stride // x.itemsize for stride in x.strides]
    if x.ndim == 1:
        lowest = x.ctypes.data + min(0, (len(x) - 1) * x.strides[0]) * (len(x) > 0)
        return [ctypes.c_void_p(lowest), ctypes.c_ssize_t(steps[0] or 1)]
    leading, length = (steps[-2], x.shape[-1]) if order == ROW_MAJOR else (steps[-1], x.shape[-2])
    return [
        ctypes.c_void_p(x.ctypes.data),
        *map(ctypes.c_ssize_t, [max(leading, length, 1), *steps[:-2]]),
    ]


class Caller(random.Random):
    """Draws the arguments of one call, and makes it in one of the three forms."""

    def __init__(self, seed, dtype, module="cython_blas", form=None, longest=9):
        super().__init__(f"{seed} {dtype}")
        self.dtype, self.module, self.longest = np.dtype(dtype), module, longest
        self.form = form or self.choice(FORMS[:2] if module == "cython_lapack" else FORMS)
        self.order = self.choice([ROW_MAJOR, COL_MAJOR])
        self.is_complex = self.dtype.kind == "c"

    def size(self):
        if self.longest > 100:
            return self.randint(self.longest * 3 // 4, self.longest)
        return self.choice([0, 1, 1, 2, *self.choices(range(2, self.longest), k=9)])

    def flag(self, *choices):
        return Flag(self.choice(choices))

    def uplo(self):
        return self.flag(UPPER, LOWER)

    def trans(self):
        return self.flag(NO_TRANS, TRANS, CONJ_TRANS)

    def real(self):
        return self.choice([0.0, 1.0, 1.0, -1.5, 0.375])

    def scalar(self):
        return self.real() + (self.choice([0, 0, 0.5j, -2j]) if self.is_complex else 0)

    def values(self, *shape):
        return values(shape, self.dtype, self.getrandbits(32))

    def hold(self, x):
        """The same values in a layout that this form can take, among guard bytes."""
        layout = self.choice(LAYOUTS)
        if self.form == "cblas" and x.ndim > 1:
            layout = self.choice(
                ["C", "padded"] if self.order == ROW_MAJOR else ["by columns", "padded F"]
            )
        if layout in ("by columns", "padded F") and x.ndim > 1:
            return held(x.mT, "padded" if layout == "padded F" else "C").mT
        return held(x, layout)

    def array(self, *shape):
        return self.hold(self.values(*shape))

    def operated_on(self, trans, *shape):
        """An array of which op() has this shape."""
        return (
            self.array(*shape)
            if trans == NO_TRANS
            else self.array(*shape[:-2], shape[-1], shape[-2])
        )

    def is_typed(self, name):
        return self.form == "typed" and (self.is_complex or name not in COMPLEX_ONLY)

    def name_of(self, name):
        index = DTYPES.index(self.dtype.name)
        if self.is_typed(name):
            return TYPED_NAMES[name].split()[index] if name in TYPED_NAMES else "sdcz"[index] + name
        return f"__pyx_fuse_{index}{'cblas_' * (self.form == 'cblas')}{name}"

    def real_type(self, name):
        return C_TYPES[np.finfo(self.dtype).dtype.name] if self.is_typed(name) else ctypes.c_double

    def call(self, name, *arguments, sizes=(), result=ctypes.c_int):
        flags = [ctypes.c_int(each) for each in arguments if isinstance(each, Flag)]
        rest = []
        for each in arguments[len(flags) :]:
            if isinstance(each, np.ndarray):
                rest += (
                    pointer_arguments(each, self.order)
                    if self.form == "cblas"
                    else [slice_of(each)]
                )
            elif isinstance(each, Real):
                rest.append(self.real_type(name)(each.value))
            else:
                rest.append(c_scalar(each, self.dtype))
        if self.form == "cblas":
            ranks = [each.ndim for each in arguments if isinstance(each, np.ndarray)]
            flags = (
                [ctypes.c_int(self.order)] * (max(ranks) > 1)
                + flags
                + [*map(ctypes.c_ssize_t, sizes)]
            )
            rest += [ctypes.c_ssize_t(len(arguments[-1]))] if max(ranks) == 3 else []
        returned = exported(self.module, self.name_of(name), result)(*flags, *rest)
        return (
            complex(returned.real, returned.imag)
            if isinstance(returned, ctypes.Structure)
            else returned
        )


def op(trans, a):
    """In the precision of the references."""
    a = widened(a)
    return {NO_TRANS: a, TRANS: a.mT, CONJ_TRANS: a.mT.conj()}[trans]


def in_triangle(uplo, n):
    return np.triu(np.ones((n, n), bool)) if uplo == UPPER else np.tril(np.ones((n, n), bool))


def with_nans_outside(uplo, a, diag=NON_UNIT):
    """What a routine must not read is made NaN."""
    is_read = in_triangle(uplo, len(a)) & ~(np.eye(len(a), dtype=bool) & (diag == UNIT))
    return np.where(is_read, a, np.nan).astype(a.dtype)
