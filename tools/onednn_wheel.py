"""Finds or copies a file of the oneDNN wheels, for Meson.

Usage: onednn_wheel.py DISTRIBUTION NAME [COPY]. Without a place to copy it to, it prints the path.
"""

import shutil
import sys
from importlib.metadata import files
from pathlib import Path

distribution, name, *copies = sys.argv[1:]
listed = next(file for file in files(distribution) or () if file.name == name)
path = Path(listed.locate()).resolve()
if copies:
    shutil.copyfile(path, copies[0])
else:
    print(path.as_posix())
