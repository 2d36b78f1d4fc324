"""Prints the Cython struct `tuned` for one folder: the shared numbers, and those of its own tuned.py."""

import ast
import sys
from pathlib import Path

package = Path(__file__).resolve().parent.parent / "pyblasdnn"
tables = list(dict.fromkeys(Path(each).resolve() for each in sys.argv[1:]))
names = [
    keyword.arg
    for table in tables
    for call in ast.walk(ast.parse(table.read_text()))
    if isinstance(call, ast.Call) and ast.unparse(call.func) == "Table"
    for keyword in call.keywords
]
modules = [".".join(table.relative_to(package.parent).with_suffix("").parts) for table in tables]
print(f"""
from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory

cdef struct Tuned:
    Py_ssize_t {", ".join(map(str, names))}

cdef Tuned tuned
{"; ".join(f"__import__({module!r})" for module in modules)}
__import__("pyblasdnn._engine.tuning", fromlist=["mirror"]).mirror(
    PyMemoryView_FromMemory(<char*>&tuned, sizeof(Tuned), PyBUF_WRITE), {" ".join(map(str, names))!r}.split()
)""")
