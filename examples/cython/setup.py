"""The same build with setuptools: python setup.py build_ext --inplace."""

import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

# For the prange. Apple's compiler has no OpenMP, and runs it on one thread.
OPENMP = {
    "linux": {"extra_compile_args": ["-fopenmp"], "extra_link_args": ["-fopenmp"]},
    "win32": {"extra_compile_args": ["/openmp"]},
}
EXTENSIONS = [
    Extension("als", ["als.pyx"], **OPENMP.get(sys.platform, {})),
    Extension("kalman", ["kalman.pyx"]),
    Extension("lasso", ["lasso.pyx"]),
]

setup(ext_modules=cythonize(EXTENSIONS), py_modules=[])
