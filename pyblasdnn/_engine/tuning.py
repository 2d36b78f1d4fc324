"""The tuned numbers in force. Each stands once, in the `tuned.py` of the folder that uses it.

Each was found by timing the alternatives in turn, on the CPU that its level names below unless a comment names another.
Work is in float32 multiply-adds. A name that starts with min_ guards a faster path, and tests set those to 0.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pyblasdnn._backends.native.kernels import LEVELS, install_kernels

NEVER = 1 << 60
MEASURED_ON = {"baseline": "no CPU", "avx2": "AMD Zen 3", "avx512": "Intel Skylake-SP"}

_level = LEVELS[-1]
_numbers: dict[str, dict[str, int]] = {}
_overrides: dict[str, int] = {}
_mirrors: list[tuple[memoryview, Sequence[str]]] = []


def by_level(usual: int, **others: int) -> dict[str, int]:
    return dict.fromkeys(MEASURED_ON, usual) | others


def _value(name: str) -> int:
    return _overrides.get(name, _numbers[name][_level])


class Table:
    """Python reads the numbers as attributes. For Cython, the build makes a struct of these keywords."""

    def __init__(self, **numbers: int | dict[str, int]) -> None:
        assert not numbers.keys() & _numbers.keys()
        _numbers.update({name: by_level(each) if isinstance(each, int) else each for name, each in numbers.items()})
        _publish(numbers)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


def _publish(names: Iterable[str]) -> None:
    for name in names:
        setattr(Table, name, _value(name))


def _fill(items: memoryview, names: Sequence[str]) -> None:
    for place, name in enumerate(names):
        items[place] = _value(name)


def mirror(memory: memoryview, names: Sequence[str]) -> None:
    """Keep these numbers in some C memory that lasts, as Py_ssize_t."""
    _mirrors.append((memory.cast("l"), names))
    _fill(*_mirrors[-1])


def current() -> dict[str, int]:
    return {name: _value(name) for name in _numbers}


def use_level(name: str) -> None:
    """Switch kernels and numbers, for tests. No call may be running, and no Linear in use."""
    global _level
    install_kernels(name)
    _level = name
    _publish(_numbers)
    for each in _mirrors:
        _fill(*each)


@contextmanager
def overridden(**changes: int) -> Iterator[None]:
    """Change numbers for a while, for tests and tuning. No call may be running."""
    global _overrides
    found = _overrides
    if not changes.keys() <= _numbers.keys():
        raise TypeError(f"unknown numbers among {sorted(changes)}")
    _overrides = found | changes
    use_level(_level)
    try:
        yield
    finally:
        _overrides = found
        use_level(_level)
