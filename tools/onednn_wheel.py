"""Print where the oneDNN wheels put a file, for Meson: onednn_wheel.py DISTRIBUTION NAME."""

import sys
from importlib.metadata import files
from pathlib import Path

distribution, name = sys.argv[1:]
print(
    next(Path(file.locate()).resolve() for file in files(distribution) or () if file.name == name)
)
