"""Tuned numbers. Each stands once, in the tuned.py of the folder that uses it.

Each was found by timing the alternatives in turn, on the CPU that its level names below, unless a
comment names another. Work is counted in float32 multiply-adds. A name that starts with min_ guards
a faster path, and tests set those to 0.
"""

cimport cython

import sys
from contextlib import contextmanager

from pyblasdnn._backends.native.kernels import LEVELS, install_kernels

NEVER = 1 << 60
MEASURED_ON = {"baseline": "no CPU", "avx2": "AMD Zen 3", "avx512": "Intel Skylake-SP"}

cdef str level = LEVELS[-1]
cdef dict overrides = {}  # by name
cdef dict known = {}  # what `numbers` found, unless one has been made since


@cython.final
cdef class Tuned:
    """A number that was found by timing. Keywords give its value at levels where it differs.

    A threshold of the patch has a `meaning`, which follows its value in the manual's table.
    """

    def __init__(self, usual, meaning="", **others):
        self.by_level = dict.fromkeys(MEASURED_ON, usual) | others
        self.value = self.by_level[level]
        self.meaning = meaning
        known.clear()


def numbers():
    """Return the tuned numbers of every folder that has been imported, by name."""
    if known:
        return dict(known)
    found = {}
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("pyblasdnn.") and module_name.endswith(".tuned"):
            for name, each in vars(module).items():
                if isinstance(each, Tuned):
                    assert name not in found
                    found[name] = each
    known.update(found)
    return found


def current():
    """Return the values in force, by name."""
    return {name: number.value for name, number in numbers().items()}


def use_level(name):
    """Switch kernels and numbers, for tests. No call may be running, and no Linear be in use."""
    global level
    cdef Tuned number
    install_kernels(name)
    level = name
    for number_name, number in numbers().items():
        number.value = overrides.get(number_name, number.by_level[level])


@contextmanager
def overridden(**changes):
    """Change numbers for a while, for tests and tuning. No call may be running."""
    global overrides
    found = overrides
    if not changes.keys() <= numbers().keys():
        raise TypeError(f"unknown numbers among {sorted(changes)}")
    overrides = found | changes
    use_level(level)
    try:
        yield
    finally:
        overrides = found
        use_level(level)
