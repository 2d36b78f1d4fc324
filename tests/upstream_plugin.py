"""A pytest plugin that puts the drop-ins in place before NumPy's and SciPy's tests are collected."""

import json
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy
import pytest
import scipy.linalg

import pyblasdnn
from pyblasdnn._runtime.tracing import listening
from support import without_thresholds

# Each test that is expected to fail, by a part of its name, with the reason.
EXPECTED_FAILURES = {
    "test_c_func_dispatcher_text_signature": "expects __wrapped__ to be NumPy's C function; ours is its dispatcher"
}

hits, cleanup = Counter(), ExitStack()


def pytest_addoption(parser):
    parser.addoption("--no-thresholds", action="store_true")
    parser.addoption("--hits", type=Path)


def count(call):
    hits[call.op] += call.backend not in ("numpy", "scipy")


def pytest_configure(config):
    for name in numpy.__all__:
        if type(vars(pyblasdnn.numpy).get(name)) is type(pyblasdnn.matmul):
            for module in (numpy, numpy._core):
                setattr(module, name, getattr(pyblasdnn.numpy, name))
    for name in (prefix + routine for prefix in "sdcz" for routine in ("gemm", "gemv", "axpy")):
        # SciPy's tests take the routines from its extension module.
        for module in (scipy.linalg.blas, scipy.linalg._fblas):
            setattr(module, name, getattr(pyblasdnn.blas, name))
    cleanup.enter_context(pyblasdnn.patch())
    cleanup.enter_context(listening(count, None))
    if config.getoption("--no-thresholds"):
        cleanup.enter_context(without_thresholds())


def pytest_collection_modifyitems(items):
    for item in items:
        for name, reason in EXPECTED_FAILURES.items():
            if name in item.nodeid:
                item.add_marker(pytest.mark.xfail(reason=reason))


def pytest_unconfigure(config):
    cleanup.close()
    config.getoption("--hits").write_text(json.dumps(hits))
