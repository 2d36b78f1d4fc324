"""The rows that `pyblasdnn check` has found right on a NumPy or SciPy that we do not know.

A record is a text file: the exact versions, a row's name on each line, and a checksum of all that.
"""

import os
import sys
from binascii import crc32
from collections.abc import Iterable
from functools import cache

from pyblasdnn import __version__


def _versions_for(package: str) -> str:
    """Name all that a package's record depends on. SciPy's rows also rest on NumPy."""
    used = dict.fromkeys(["numpy", package])
    versions = [f"{name} {sys.modules[name].__version__}" for name in used]
    return ", ".join([f"pyblasdnn {__version__}", *versions, sys.platform, *sys.version.split()])


def _checksum(text: str) -> str:
    return f"{crc32(text.encode()):08x}"


def path_for(package: str) -> str:
    """Return where the record for the loaded versions belongs."""
    cache_folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    name = f"{package}-{_checksum(_versions_for(package))}.txt"
    return os.path.join(cache_folder, "pyblasdnn", name)


def write_record(package: str, rows: Iterable[str]) -> None:
    """Record that these rows have passed, in place of any earlier record."""
    text = "\n".join([_versions_for(package), *rows])
    os.makedirs(os.path.dirname(path_for(package)), exist_ok=True)
    with open(path_for(package), "w", encoding="utf-8") as file:
        file.write(f"{text}\n{_checksum(text)}")


@cache
def rows_passed(package: str) -> frozenset[str] | None:
    """Return the names in the package's record, or None if there is none that we can trust."""
    try:
        with open(path_for(package), encoding="utf-8", errors="replace") as file:
            text, _, checksum = file.read().rpartition("\n")
    except OSError:
        return None
    versions, *rows = text.split("\n")
    if checksum != _checksum(text) or versions != _versions_for(package):
        return None
    return frozenset(rows)
