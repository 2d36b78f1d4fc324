"""The same build with setuptools: python setup.py build_ext --inplace."""

from Cython.Build import cythonize
from setuptools import Extension, setup

EXTENSIONS = [
    Extension("als", ["als.pyx"], extra_compile_args=["-fopenmp"], extra_link_args=["-fopenmp"]),
    Extension("kalman", ["kalman.pyx"]),
    Extension("lasso", ["lasso.pyx"]),
]

setup(ext_modules=cythonize(EXTENSIONS), py_modules=[])
