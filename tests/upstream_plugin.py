"""A pytest plugin that puts the drop-ins in place before upstream's tests are collected."""

import json
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy
import scipy.linalg

import pyblasdnn
from pyblasdnn._runtime.tracing import listening
from support import PATCH_THRESHOLDS, threads, without_thresholds

hits, outcomes, cleanup = Counter(), {}, ExitStack()


def pytest_addoption(parser):
    parser.addoption("--through", choices=["nothing", "patch", "namespace"])
    parser.addoption("--no-thresholds", action="store_true")
    parser.addoption("--results", type=Path)


def count(call):
    hits[call.op] += call.backend not in ("numpy", "scipy")


def replace_names():
    for name in numpy.__all__:
        # NumPy's own code tests `array` and `copy` for identity, and counts references through
        # them.
        if type(vars(pyblasdnn.numpy).get(name)) is type(pyblasdnn.matmul) and name not in (
            "array",
            "copy",
        ):
            for module in (numpy, numpy._core):
                setattr(module, name, getattr(pyblasdnn.numpy, name))
    for name in (prefix + routine for prefix in "sdcz" for routine in ("gemm", "gemv", "axpy")):
        # SciPy's tests take the routines from its extension module.
        for module in (scipy.linalg.blas, scipy.linalg._fblas):
            setattr(module, name, getattr(pyblasdnn.blas, name))


def pytest_configure(config):
    if config.getoption("--through") == "namespace":
        replace_names()
    elif config.getoption("--through") == "patch":
        cleanup.enter_context(pyblasdnn.patch())
    cleanup.enter_context(listening(count, None))
    cleanup.enter_context(threads(2))
    if config.getoption("--no-thresholds"):
        cleanup.enter_context(without_thresholds(*PATCH_THRESHOLDS))


def pytest_runtest_logreport(report):
    if report.failed:
        outcomes[report.nodeid] = str(report.longrepr)[-600:]
    elif report.passed and report.when == "call":
        outcomes[report.nodeid] = "passed"


def pytest_unconfigure(config):
    cleanup.close()
    config.getoption("--results").write_text(json.dumps({"hits": hits, "outcomes": outcomes}))
