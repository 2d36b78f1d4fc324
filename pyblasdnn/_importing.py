"""Imports a module by name.
`importlib` would be one more module for a program to see, and it may have its own of that name.
"""

import sys
from types import ModuleType


def import_module(name: str) -> ModuleType:
    __import__(name)
    return sys.modules[name]
