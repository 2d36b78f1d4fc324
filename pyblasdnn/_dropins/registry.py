"""The rows of every family. Each family is a folder that is named for its part of the patch."""

from pyblasdnn._dropins.parts import PARTS
from pyblasdnn._dropins.row import Row
from pyblasdnn._importing import import_module

ROWS: list[Row] = [
    row._replace(part=family)
    for family in PARTS
    for row in import_module(f"pyblasdnn._dropins.{family}.rows").ROWS
    if row.exists
]
