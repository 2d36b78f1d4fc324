"""The tuned numbers in force: the table of the CPU level in use."""

from contextlib import contextmanager

from pyblasdnn._backends.native.kernels import LEVELS, install_kernels
from pyblasdnn._engine.tuning_tables import TABLES

cdef Tuning tuned
cdef str level
cdef dict overrides = {}


def current():
    return TABLES[level] | overrides


def use_level(name):
    """Switch kernels and tables, for tests. No call may be running, and no Linear in use."""
    global level, tuned
    install_kernels(name)
    level = name
    tuned = current()


@contextmanager
def overridden(**changes):
    """Change numbers for a while, for tests and tuning. No call may be running."""
    global overrides
    found = overrides
    if not changes.keys() <= current().keys():
        raise TypeError(f"unknown numbers among {sorted(changes)}")
    overrides = found | changes
    use_level(level)
    try:
        yield
    finally:
        overrides = found
        use_level(level)


use_level(LEVELS[-1])
