"""Cython modules that are built outside the package, as its users build theirs."""

import itertools
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from support import (
    FLOATS,
    ROOT,
    assert_product,
    cython_module,
    held,
    needs_onednn,
    primitives_in,
    python,
    script,
    values,
)
from system import CROSS_COMPILER, IS_WINDOWS, compile_library

pytestmark = pytest.mark.slow
OK, BAD_ARGUMENT = 0, 1
ROW_MAJOR, COL_MAJOR, NO_TRANS, TRANS = 101, 102, 111, 112


def declarations_of(release):
    return release and ROOT / "tests" / "data" / f"release_{release}"


def source_of(name):
    return (ROOT / "tests" / "outside" / f"{name}.pyx").read_text()


@pytest.fixture(scope="module", params=[None, "4e1060e", "2541ab7"])
def user(request, tmp_path_factory):
    """A release's source must still compile, and what was compiled against its declarations must
    still run.
    """
    folder = tmp_path_factory.mktemp("outside")
    return cython_module(
        f"user_{request.param}", source_of("user"), folder, declarations_of(request.param)
    )


@pytest.mark.parametrize("side", [0, 3, 40, 270])
def test_gemm_in_a_prange(user, side):
    a, b = held(values((6, side, side), "f8"), "readonly"), values((6, side, side), "f8", 1)
    c = held(np.zeros_like(b), "padded")
    assert user.gemm_each(a, b, c) == 0
    np.testing.assert_allclose(c, 2 * a @ b.mT, atol=1e-11)


def test_memoryview_forms(user):
    a, b, before = values((3, 5, 4, 4), "f4")
    c = before.copy()
    assert user.batched_gemm(a, b[:1], c) == OK
    assert_product(c, a, b[:1], 1, 1, before)
    matrix, x, y = values((4, 3), "c16"), values(4, "c16"), np.empty(3, "c16")
    assert user.adjoint_gemv(matrix, x, y) == OK
    assert_product(y, matrix.conj().T, x, 1j)
    z = np.arange(4, dtype="f4")
    assert user.axpy(2, z[::-1], z) == OK
    assert z.tolist() == [6, 5, 4, 3]
    assert user.weighted_sum(z, z[:0], z, z) == OK
    assert z.tolist() == [606, 505, 404, 303]


def test_concat_and_split(user):
    whole = values((3, 5), "i4")
    left, right, joined = np.empty((3, 1), "i4"), np.empty((3, 4), "i4", "F"), np.empty_like(whole)
    assert user.split(whole, -1, left, right) == user.concat(left, right, 1, joined) == OK
    assert np.array_equal(right, whole[:, 1:])
    assert np.array_equal(joined, whole)


@pytest.mark.parametrize("dtype", FLOATS)
def test_cblas_gemm(user, dtype):
    a, b, c = values((3, 10, 10), dtype)
    for order, *flags in itertools.product([ROW_MAJOR, COL_MAJOR], *[[NO_TRANS, TRANS]] * 2):
        assert (
            user.cblas_gemm(order, *flags, (3, 4, 5), a.ravel(), 10, b.ravel(), 10, c.ravel(), 10)
            == OK
        )
        left, right, result = (
            x.T if (order == COL_MAJOR) != (flag == TRANS) else x
            for x, flag in zip((a, b, c), (*flags, NO_TRANS), strict=True)
        )
        assert_product(result[:3, :4], left[:3, :5], right[:5, :4])


def test_other_cblas_forms(user):
    a, b, c = values((3, 7, 4, 4), "f8")
    assert user.cblas_squares(4, a.ravel(), b.ravel(), c.ravel(), 16, 7) == OK
    assert_product(c, a, b[0])
    matrix, x, y = np.asfortranarray(values((3, 4), "f8")), values(8, "f8"), np.zeros(4)
    assert user.cblas_gemv(TRANS, matrix, x, -2, y, -1) == OK
    assert_product(y[::-1], matrix.T, x[4::-2])
    y = np.zeros(4)
    assert user.cblas_axpy(2, x, -1, y, 3) == OK
    assert y.tolist() == [2 * x[1], 0, 0, 2 * x[0]]


def test_bad_arguments_write_nothing(user):
    x, out, grid = np.ones(100), np.zeros(100), np.zeros((2, 2), "i4")
    single = np.zeros((2, 2, 2), "f4")
    statuses = [
        user.cblas_gemm(ROW_MAJOR, NO_TRANS, NO_TRANS, (3, 4, 5), x, 4, x, 4, out, 4),
        user.cblas_gemm(ROW_MAJOR, NO_TRANS, NO_TRANS, (-3, 4, 5), x, 5, x, 4, out, 4),
        user.cblas_gemm(0, NO_TRANS, NO_TRANS, (3, 3, 3), x, 3, x, 3, out, 3),
        user.cblas_gemm(ROW_MAJOR, 0, NO_TRANS, (3, 3, 3), x, 3, x, 3, out, 3),
        user.cblas_squares(2, x, x, out, 0, 3),
        user.cblas_axpy(3, x, 1, out, 0),
        user.batched_gemm(np.ones((3, 2, 2), "f4"), single, single),
        user.axpy(1, np.ones(3, "f4"), single[0, 0]),
        user.weighted_sum(*[np.ones(3, "f4")] * 3, single[0, 0]),
        user.concat(grid + 1, grid + 1, 0, grid),
        user.split(grid + 1, 2, grid[:1], grid[1:]),
    ]
    assert statuses == [BAD_ARGUMENT] * len(statuses)
    assert not (out.any() or grid.any() or single.any())


@pytest.fixture(scope="module", params=[None, "2541ab7"])
def by_name(request, tmp_path_factory):
    """The first lines of a script that uses such a module."""
    folder = tmp_path_factory.mktemp("by_name")
    cython_module("by_name", source_of("by_name"), folder, declarations_of(request.param))
    return f"import sys; sys.path.insert(0, {str(folder)!r})"


def test_cython_blas_calls_scipys_routines(by_name):
    code = """
        import ctypes
        from scipy.linalg import cython_blas
        api, seen, kept = ctypes.pythonapi, [], []
        api.PyCapsule_GetName.restype = api.PyCapsule_GetPointer.restype = ctypes.c_void_p
        for name, count in (("dgemm", 13), ("dgemv", 11), ("daxpy", 6)):
            capsule = ctypes.py_object(cython_blas.__pyx_capi__[name])
            routine = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * count)
            original = routine(
                api.PyCapsule_GetPointer(capsule, ctypes.c_void_p(api.PyCapsule_GetName(capsule)))
            )
            kept.append(
                routine(
                    lambda *given, name=name, original=original: (
                        seen.append(name), original(*given)
                    )[1]
                )
            )
            api.PyCapsule_SetPointer(capsule, kept[-1])
        import by_name
        a, c, y = np.arange(9.0).reshape(3, 3), np.empty((2, 3, 3)), np.empty(3)
        print(by_name.gemm(a, a, c[0]), by_name.cblas_gemm(a, a, c[1]), by_name.gemv(a, a[0], y),
              by_name.axpy(2, a[1], y))
        print(*seen, (c == a @ a).all(), (y == a @ a[0] + 2 * a[1]).all())
    """
    assert script(code, first=by_name) == "0 0 0 0\ndgemm dgemm dgemv daxpy True True\n"


@needs_onednn
def test_cython_onednn_runs_its_primitives(by_name):
    code = """
        import by_name
        x, wide = np.arange(12, dtype="f4").reshape(3, 4), np.empty((3, 8), "f4")
        total, parts = np.empty(4, "f4"), np.empty((2, 3, 4), "f4")
        for call in ("add(x[0], x[1], total)", "concat(x, x, wide)", "split(wide, *parts)"):
            print("status", eval(f"by_name.{call}"), flush=True)
        print(
            (total == x[0] + x[1]).all(),
            (parts == x).all(),
            by_name.add_doubles(np.ones(3), np.ones(3)),
        )
    """
    *sections, last = script(code, first=by_name, ONEDNN_VERBOSE="1").split("status 0\n")
    assert list(map(primitives_in, sections)) == [{"sum"}, {"concat"}, {"reorder"}]
    assert last == "True True True\n"


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    return cython_module("forms", source_of("forms"), tmp_path_factory.mktemp("forms"))


@pytest.mark.parametrize("dtype", FLOATS)
def test_fused_forms_serve_fused_code(forms, dtype):
    x, y = values((40, 5), dtype), values((40, 2), dtype, 1)
    weights = np.empty((5, 2), dtype)
    assert forms.least_squares(x, y, np.empty((5, 5), dtype), weights) == 0
    np.testing.assert_allclose(weights, np.linalg.lstsq(x, y)[0], atol=1e-5)


def test_typed_forms_take_contiguous_memoryviews(forms):
    a, b = values((2, 4, 4), "f8")
    solved = np.asfortranarray(b)
    assert forms.solve(a.copy(), solved) == 0
    np.testing.assert_allclose(a @ solved, b, atol=1e-12)
    assert forms.solve(np.zeros((4, 4)), solved) == 1
    assert forms.solve(a[:3], solved) == -BAD_ARGUMENT
    x = np.array([3j, 1 - 4j])
    assert forms.measures(x) == (26, 1, pytest.approx(26**0.5))


@needs_onednn
def test_tensors_in_nchw(forms):
    x, y = values((2, 3, 4, 5), "f4"), values((2, 1, 4, 5), "f4", 1)
    joined = np.empty((2, 4, 4, 5), "f4")
    assert forms.concat_channels(x, y, joined) == OK
    assert np.array_equal(joined, np.concatenate([x, y], 1))


def test_the_declarations_are_those_of_the_table():
    code = """
        from generate_bindings import MODULES, PACKAGE, updated_pxd
        print(
            [name for name in MODULES if updated_pxd(name) != (PACKAGE / f"{name}.pxd").read_text()]
        )
    """
    assert script(code, PYTHONPATH=str(ROOT / "tools")) == "[]\n"


UNOPTIMISED = {} if IS_WINDOWS else {"CFLAGS": "-O0"}
BUILDS = {
    "meson-python": [
        "-m",
        "pip",
        "install",
        "--no-build-isolation",
        "--no-deps",
        "--target",
        "built",
        ".",
    ],
    "setuptools": ["setup.py", "build_ext", "--build-lib", "built"],
}


@pytest.mark.parametrize("tool", ["a cross compiler"] if CROSS_COMPILER else BUILDS)
def test_the_examples_build_outside_the_checkout(tool, tmp_path):
    project = shutil.copytree(ROOT / "examples" / "cython", tmp_path / "project")
    programs = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if CROSS_COMPILER:
        (project / "built").mkdir()
        for source in project.glob("*.pyx"):
            python("-m", "cython", source)
            compile_library(source.with_suffix(".c"), f"{source.stem}.pyd").rename(
                project / "built" / f"{source.stem}.pyd"
            )
    else:
        python(*BUILDS[tool], cwd=project, PATH=programs, **UNOPTIMISED)
    printed = python("problems.py", cwd=project, PYTHONPATH="built").stdout
    assert printed == "check_als: right\ncheck_lasso: right\ncheck_kalman: right\n"
