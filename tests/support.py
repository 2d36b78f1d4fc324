"""References in higher precision, the stated tolerances, and arrays as users hold them."""

import os
import pkgutil
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import warnings
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import pyblasdnn
from pyblasdnn._backends.native import kernels
from pyblasdnn._backends.onednn import library
from pyblasdnn._cli.check import trial
from pyblasdnn._dropins import patching
from pyblasdnn._dropins.hooks.catching import resolve
from pyblasdnn._engine import tuning
from pyblasdnn._runtime import team
from system import CROSS_COMPILER, IS_WINDOWS, OPENMP_FLAG, compile_library

ROOT = Path(__file__).parent.parent
bfloat16 = np.dtype(ml_dtypes.bfloat16)
FLOATS = ["float32", "float64", "complex64", "complex128"]
HALVES = ["float16", "bfloat16"]
HAS_ONEDNN = library.VERSION is not None
IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
needs_onednn = pytest.mark.skipif(not HAS_ONEDNN, reason="this build has no oneDNN")
ONEDNN = pytest.param("onednn", marks=needs_onednn)
MOVERS = ["auto", "native", ONEDNN]
BACKENDS = [*MOVERS, "blas"]
WRITEABLE_LAYOUTS = ["C", "F", "padded", "stepped", "reversed", "permuted", "unaligned", "swapped"]
LAYOUTS = [*WRITEABLE_LAYOUTS, "readonly"]
GUARD = 0xA5
IS_PATCHED = """
def is_patched(_=None):
    import numpy as np, pyblasdnn
    with pyblasdnn.trace() as calls:
        np.eye(30) @ np.eye(30)
    return bool(calls), pyblasdnn.get_num_threads()
"""
PATCH_THRESHOLDS = trial.THRESHOLDS
# SciPy's wheels for Windows take exp and pow from their compiler's library, and not the system's.
WITH_MINGWS_LIBM = {"gaussian_kde", "ndimage.spline_filter1d"} if IS_WINDOWS else set()


def by_size(dtype):
    """As `np.dtype`, but "i" is int32 and "l" is int64 on any system."""
    names = {"i": "int32", "I": "uint32", "l": "int64", "L": "uint64"}
    return np.dtype(names.get(dtype, dtype) if isinstance(dtype, str) else dtype)


def values(shape, dtype, seed=0):
    rng, dtype = np.random.default_rng(seed), by_size(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return np.asarray(rng.integers(limits.min, limits.max, shape, dtype, endpoint=True))
    real = rng.standard_normal(shape)
    return np.asarray(real + 1j * rng.standard_normal(shape) if dtype.kind == "c" else real).astype(
        dtype
    )


def held(array, layout):
    """The same values in another layout, inside a buffer of guard bytes."""
    dtype = array.dtype
    if layout == "swapped" and dtype != bfloat16:
        dtype = dtype.newbyteorder()
    order = list(range(array.ndim))
    order = {"F": order[::-1], "permuted": order[:1] + order[2:] + order[1:2]}.get(layout, order)
    strides, size = [0] * array.ndim, dtype.itemsize * (2 if layout == "stepped" else 1)
    for axis in reversed(order):
        strides[axis] = size
        size *= array.shape[axis] + (3 if layout == "padded" else 0) or 1
    buffer = np.full(size + 129, GUARD, np.uint8)
    result = np.ndarray(array.shape, dtype, buffer, 64 + (layout == "unaligned"), strides)
    if layout == "reversed":
        result = result[(*[slice(None, None, -1)] * array.ndim, ...)]
    result[...] = array
    result.flags.writeable = layout != "readonly"
    return result


def assert_guards_intact(array):
    """Nothing but the array's own items changed in the buffer that `held` made."""
    buffer = array
    while buffer.base is not None:
        buffer = buffer.base
    copy = buffer.copy()
    offset = array.ctypes.data - buffer.ctypes.data
    if array.size:
        np.ndarray((*array.shape, array.itemsize), "u1", copy, offset, (*array.strides, 1))[...] = (
            GUARD
        )
    assert (copy == GUARD).all()


def widened(array):
    """In a precision beyond any that we compute in."""
    array = np.asarray(array)
    if array.dtype.kind == "c":
        return array.astype(np.clongdouble if array.itemsize > 8 else np.complex128)
    return array.astype(np.longdouble if array.itemsize > 4 else np.float64)


def eps_of(dtype):
    return float(ml_dtypes.finfo(np.dtype(dtype).newbyteorder("=")).eps)


def assert_within(result, expected, magnitudes, steps):
    """Within `steps` eps of the accumulating type, plus one rounding to a narrower result."""
    narrow = result.dtype.itemsize == 2
    accumulating = "f4" if narrow else result.dtype.newbyteorder("=")
    # Each step may also underflow.
    bound = steps * (
        eps_of(accumulating) * magnitudes + 4 * np.finfo(accumulating).smallest_subnormal
    )
    if narrow:
        tiniest = float(ml_dtypes.finfo(result.dtype.newbyteorder("=")).smallest_subnormal)
        bound = bound + eps_of(result.dtype) * (abs(expected) + bound) / 2 + tiniest
    assert result.shape == np.shape(expected)
    result, finite = widened(result), np.isfinite(expected)
    if result.dtype.kind == "c":
        assert not np.isfinite(result[~finite]).any()
    else:
        np.testing.assert_array_equal(result[~finite], np.asarray(expected)[~finite])
    with np.errstate(invalid="ignore"):
        assert (abs(result - expected) <= bound)[finite].all()


def assert_product(result, a, b, alpha=1, beta=0, before=None):
    if result.size == 0:  # np.einsum corrupts the heap on some empty shapes
        assert (
            result.shape
            == (a.astype("f4" if a.dtype.kind != "c" else a.dtype) @ np.zeros(b.shape)).shape
        )
        return
    if result.dtype.kind in "iu":
        expected = int(alpha) * (a.astype(np.int64) @ b.astype(np.int64))
        expected = expected + (int(beta) * before.astype(np.int64) if beta else 0)
        np.testing.assert_array_equal(result, expected.astype(result.dtype))
        return
    wide = widened(np.zeros(0, result.dtype)).dtype
    a, b = (np.zeros(x.shape, wide) if alpha == 0 else x.astype(wide) for x in (a, b))
    with np.errstate(invalid="ignore"):
        # einsum, since `@` may be patched, and BLAS may skip zeros.
        ends = ("...ik" if a.ndim > 1 else "k", "...kj" if b.ndim > 1 else "k")
        signature = f"{ends[0]},{ends[1]}->...{'i' * (a.ndim > 1)}{'j' * (b.ndim > 1)}"
        expected = alpha * np.einsum(signature, a, b)
        magnitudes = abs(alpha) * np.einsum(signature, abs(a), abs(b))
        if beta:
            expected, magnitudes = (
                expected + beta * widened(before),
                magnitudes + abs(beta * widened(before)),
            )
    assert_within(np.asarray(result), expected, magnitudes, a.shape[-1] + 2)


def assert_sum(result, arrays, scales=None):
    if result.dtype.kind in "biu":
        terms = [x.astype(result.dtype) for x in arrays]
        if scales is not None:
            terms = [
                x * np.int64(scale).astype(result.dtype)
                for x, scale in zip(terms, scales, strict=True)
            ]
        np.testing.assert_array_equal(result, np.add.reduce(terms, dtype=result.dtype.type))
        return
    with np.errstate(invalid="ignore"):
        scales = [1] * len(arrays) if scales is None else scales
        terms = [
            widened(x) * widened(np.ones((), result.dtype)).real * s
            for x, s in zip(arrays, scales, strict=True)
        ]
        assert_within(result, sum(terms), sum(map(abs, terms)), len(arrays) + 1)


def assert_reduction(result, x, axis, mean=False):
    if result.dtype.kind in "iu":
        np.testing.assert_array_equal(result, x.sum(axis))
        return
    wide = x.astype(widened(np.zeros(0, result.dtype)).dtype)
    count = x.size // max(result.size, 1) if mean else 1
    with np.errstate(invalid="ignore"):
        assert_within(result, wide.sum(axis) / count, abs(wide).sum(axis) / max(count, 1), 32)


def assert_same_bits(result, expected):
    assert result.shape == expected.shape
    assert np.can_cast(result.dtype, expected.dtype, "equiv")
    assert result.astype(expected.dtype).tobytes() == expected.tobytes()


def can_multiply(backend, dtype):
    return backend != "onednn" or np.dtype(dtype).name not in FLOATS[1:]


@contextmanager
def threads(count):
    pyblasdnn.set_num_threads(count)
    try:
        yield
    finally:
        team.use_default_threads()


def without_thresholds(*prefixes):
    """Small arrays then take the paths of large ones."""
    names = [name for name in tuning.current() if name.startswith(prefixes or "min_")]
    return tuning.overridden(**dict.fromkeys(names, 0))


def python(*arguments, timeout=300, check=True, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, "-P", *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=timeout,
        cwd=cwd,
    )
    assert not check or done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done


def script(code, *, first="", **environment):
    """The output of `code` in a fresh process, with `np` and `pb` imported after `first`."""
    header = f"{first}\nimport numpy as np, pyblasdnn as pb\n"
    return python("-c", header + textwrap.dedent(code), **environment).stdout


def command(*arguments, cwd=None, input=None, **environment):
    """Run the `pyblasdnn` command."""
    program = shutil.which("pyblasdnn", path=sysconfig.get_path("scripts"))
    return subprocess.run(
        [program, *map(str, arguments)],
        input=input,
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
        timeout=300,
    )


def plain_and_patched(*arguments, **options):
    """What a program prints under Python itself, and under `pyblasdnn run`."""
    return [
        python(*launcher, *arguments, **options).stdout
        for launcher in ((), ("-m", "pyblasdnn", "run"))
    ]


def needs(module):
    return pytest.mark.skipif(not find_spec(module), reason=f"{module} is not installed")


def cython_module(name, source, directory, declarations=None):
    """Compile and import a module outside the package, against its installed .pxd or the folder of
    another.
    """
    (directory / f"{name}.pyx").write_text(source)
    # An editable install is not on sys.path, where Cython looks for the .pxd.
    package = directory / "include" / "pyblasdnn"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    for path in (declarations or Path(pyblasdnn.__file__).parent).glob("cython_*.pxd"):
        shutil.copy(path, package)
    python("-m", "cython", "-I", "include", f"{name}.pyx", cwd=directory)
    if CROSS_COMPILER:
        compile_library(directory / f"{name}.c", name + sysconfig.get_config_var("EXT_SUFFIX"))
    else:
        extension = f"Extension({name!r}, ['{name}.c'])"
        build = f"from setuptools import *; setup(ext_modules=[{extension}], py_modules=[])"
        flags = {"CFLAGS": f"{OPENMP_FLAG} -O0", "LDFLAGS": OPENMP_FLAG}
        python("-c", build, "build_ext", "-i", cwd=directory, **flags)
    spec = PathFinder.find_spec(name, [str(directory)])
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def blas_threads():
    # So that the answer does not depend on whether an earlier test loaded its BLAS.
    import_module("scipy.linalg")
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def bits_and_warnings(function, *operands):
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn"):
        warnings.simplefilter("always")
        try:
            results = function(*operands)
        except ValueError as error:
            return str(error)
    results = results if isinstance(results, tuple) else [results]
    return [(x.dtype, x.strides, x.tobytes()) for x in results], {
        str(each.message) for each in caught
    }


@contextmanager
def taking(count=2):
    """The patch, which must take a call and leave none."""
    with threads(count), pyblasdnn.patch(skip=["pools"]), pyblasdnn.trace() as calls:
        yield
    assert {call.backend for call in calls} == {"native"}, calls


def outcome(function):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = np.asarray(function())
            found = result.dtype, result.strides, result.tobytes()
        except Exception as error:
            found = repr(error)
    return found, [str(each.message) for each in caught]


def assert_unchanged(function):
    expected = outcome(function)
    with threads(2), pyblasdnn.patch(skip=["pools"]):
        assert outcome(function) == expected


def primitives_in(printed):
    """Those that oneDNN ran, by what ONEDNN_VERBOSE made it print."""
    return {name.removesuffix("_v2") for name in re.findall(r"exec,cpu,(\w+)", printed)}


def failed_proofs():
    """The rows that are off, or that share out the original's code.

    Only their bits may be the reason: where compilers fuse multiply-adds, or for MinGW's sake.
    """
    notes = [note.partition(" is off: ") for note in patching.limitations().split("; ") if note]
    assert all(why.startswith("our bits differ") for _, _, why in notes), notes
    failed = {name for name, _, _ in notes} | substituted_rows()
    assert all(map(may_round_differently, failed)), failed
    return failed


def may_round_differently(name):
    """Whether this build of the original may fail a row's proof."""
    return not kernels.IS_X86 or name in WITH_MINGWS_LIBM


def substituted_rows():
    """Those whose proofs have turned them to the original's code."""
    return {
        switch.row.name
        for switch in patching._switches
        if switch._interceptor and switch._interceptor.attempt != attempt_of(switch.row)
    }


def attempt_of(row):
    return resolve(row.attempt) if isinstance(row.attempt, str) else row.attempt


def compiled_callable(target):
    """The object that "module:attribute" names, or the one behind it if that is a dispatcher."""
    found = pkgutil.resolve_name(target)
    return getattr(found, "_implementation", found)
