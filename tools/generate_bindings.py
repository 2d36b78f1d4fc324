"""Writes the fused, typed and CBLAS forms of each routine in bindings_table.py.

python tools/generate_bindings.py           brings the declarations in pyblasdnn/cython_*.pxd up
to date python tools/generate_bindings.py MODULE    prints that module's definitions, which the
build includes
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill, indent

from bindings_table import MODULES, Parameter, Returns, Role, Routine

PACKAGE = Path(__file__).resolve().parent.parent / "pyblasdnn"
MARK = "# tools/generate_bindings.py writes the rest of this file, from tools/bindings_table.py.\n"
WIDTH = 100
AXES = {Role.VECTOR: "[:]", Role.MATRIX: "[:, :]", Role.STACK: "[:, :, :]"}
FIRST_ITEM = {Role.VECTOR: "[0]", Role.MATRIX: "[0, 0]", Role.STACK: "[0, 0, 0]"}

DEFINITIONS_START = """\
cimport cython

from pyblasdnn._cython.arrays cimport (
    Array, Pivots, Stack, cblas_matrix, cblas_stack, cblas_vector, strided_matrix, strided_stack,
    strided_vector,
)
from pyblasdnn._cython.flags cimport HERMITIAN, SYMMETRIC
from pyblasdnn._cython.kinds cimport kind_of, number_from, scalar_of
from pyblasdnn._runtime.operands cimport Scalar
"""


@dataclass(frozen=True)
class Form:
    """One function that users call."""

    routine: Routine
    name: str
    number: str  # the type of its items
    real: str  # and that of their parts
    is_on_pointers: bool = False


def forms_of(routine: Routine) -> Iterator[Form]:
    if routine.has_fused_forms:
        yield Form(routine, routine.name, "number", "double")
    names = routine.typed_names.split() or [letter + routine.name for letter in "sdcz"]
    numbers = ["float", "double", "float complex", "double complex"]
    for name, number in zip(names, numbers, strict=True):
        if name != "-":
            yield Form(routine, name, number, number.removesuffix(" complex"))
    if routine.has_fused_forms and routine.returns != Returns.INFO:
        yield Form(routine, f"cblas_{routine.name}", "number", "double", is_on_pointers=True)


def declared(each: Parameter, form: Form) -> list[str]:
    """The C parameters that stand for one of the routine's."""
    const = "" if each.is_written else "const "
    if each.role == Role.FLAG:
        return [f"{each.enum} {each.name}"]
    if each.role == Role.SCALAR:
        return [f"{form.number} {each.name}"]
    if each.role == Role.REAL_SCALAR:
        return [f"{form.real} {each.name}"]
    if each.role == Role.REAL_POINTER and form.number != "number":
        return [f"{form.real}* {each.name}"]
    if each.role in (Role.NUMBER_POINTER, Role.REAL_POINTER):
        return [f"{form.number}* {each.name}"]
    if each.role == Role.PIVOTS:
        return [f"{const}int[::1] {each.name}"]
    if not form.is_on_pointers:
        return [f"{const}{form.number}{AXES[each.role]} {each.name}"]
    pointer = f"{const}{form.number}* {each.name}"
    if each.role == Role.VECTOR:
        return [pointer, f"Py_ssize_t inc{each.name}"]
    if each.role == Role.MATRIX:
        return [pointer, f"Py_ssize_t ld{each.name}"]
    return [pointer, f"Py_ssize_t ld{each.name}", f"Py_ssize_t stride_{each.name}"]


def parameters_of(form: Form) -> list[str]:
    """On pointers they are in CBLAS's order: storage, flags, sizes, and then the rest."""
    parameters = form.routine.parameters
    roles = {each.role for each in parameters}
    flags = [text for each in parameters if each.role == Role.FLAG for text in declared(each, form)]
    rest = [text for each in parameters if each.role != Role.FLAG for text in declared(each, form)]
    if not form.is_on_pointers:
        return flags + rest
    if roles & {Role.MATRIX, Role.STACK}:
        flags.insert(0, "Order order")
    if Role.STACK in roles:
        rest.append("Py_ssize_t count")
    return flags + [f"Py_ssize_t {size}" for size in form.routine.sizes.split()] + rest


def signature_of(form: Form) -> str:
    result = {
        Returns.STATUS: "Status",
        Returns.NUMBER: form.number,
        Returns.REAL: form.real,
        Returns.INDEX: "Py_ssize_t",
        Returns.INFO: "int",
    }[form.routine.returns]
    parameters = parameters_of(form)
    one_line = f"cdef {result} {form.name}({', '.join(parameters)}) noexcept nogil"
    if len(one_line) <= WIDTH:
        return one_line
    # A parameter's own spaces must not end a line.
    unbroken = " ".join(each.replace(" ", "~") + "," for each in parameters)
    lines = fill(unbroken, WIDTH, initial_indent="    ", subsequent_indent="    ").replace("~", " ")
    return f"cdef {result} {form.name}(\n{lines}\n) noexcept nogil"


def declarations_of(module: str) -> str:
    blocks = []
    for routine in MODULES[module]:
        signatures = [signature_of(form) for form in forms_of(routine)]
        blocks.append("\n".join([indent(routine.formula, "# "), *signatures]))
    return "\n" + "\n\n".join(blocks) + "\n"


def first_item_of(each: Parameter, form: Form) -> str:
    """A pointer to it."""
    if form.is_on_pointers:
        return each.name
    return f"&{each.name}{FIRST_ITEM[each.role]}"


def description_of(each: Parameter, form: Form) -> str:
    """The statement that turns a memoryview, or a pointer and sizes, into the work's operand."""
    name, data = each.name, first_item_of(each, form)
    start = f"cdef {'Stack' if each.role == Role.STACK else 'Array'} {name}_array = "
    if not form.is_on_pointers:
        return (
            f"{start}strided_{each.role.name.lower()}(kind_of({data}), {data}, "
            f"{name}.shape, {name}.strides)"
        )
    if each.role == Role.VECTOR:
        return f"{start}cblas_vector(kind_of({name}), {name}, {each.shape[0]}, inc{name})"
    matrix = f"cblas_matrix(kind_of({name}), {name}, order, {', '.join(each.shape)}, ld{name})"
    if each.role == Role.MATRIX:
        return start + matrix
    return f"{start}cblas_stack({matrix}, count, stride_{name})"


def passed(each: Parameter) -> str:
    """What the routine's work is given for a parameter."""
    if each.role in AXES:
        return f"&{each.name}_array"
    if each.role == Role.SCALAR:
        return f"scalar_of({each.name})"
    if each.role == Role.REAL_SCALAR:
        return f"Scalar({each.name}, 0)"
    if each.role == Role.PIVOTS:
        return f"Pivots(<int*>&{each.name}[0], {each.name}.shape[0])"
    if each.role == Role.REAL_POINTER:
        return f"{each.name}, kind_of({each.name})"
    return each.name


def definition_of(form: Form) -> str:
    routine = form.routine
    arrays = [each for each in routine.parameters if each.role in AXES]
    arguments = [passed(each) for each in routine.parameters]
    if routine.leading:
        arguments.insert(0, routine.leading)
    if not arrays:
        arguments.insert(0, f"kind_of({routine.parameters[0].name})")
    call = f"{routine.runs}({', '.join(arguments)})"
    if routine.returns == Returns.NUMBER:
        call = f"number_from({call}, {first_item_of(arrays[0], form)})"
    body = [description_of(each, form) for each in arrays] + [f"return {call}"]
    # An empty memoryview has no first item, but has an address.
    return "\n".join(
        ["@cython.boundscheck(False)", signature_of(form) + ":", indent("\n".join(body), "    ")]
    )


def definitions_of(module: str) -> str:
    workers = sorted({routine.runs.partition(".")[0] for routine in MODULES[module]})
    start = DEFINITIONS_START + f"from pyblasdnn._cython cimport {', '.join(workers)}\n"
    return "\n\n".join(
        [start, *(definition_of(form) for routine in MODULES[module] for form in forms_of(routine))]
    )


def updated_pxd(module: str) -> str:
    """The module's .pxd: its opening, which is written by hand, and then the declarations."""
    opening = (PACKAGE / f"{module}.pxd").read_text().partition(MARK)[0]
    return opening + MARK + declarations_of(module)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(definitions_of(sys.argv[1]))
    else:
        for name in MODULES:
            (PACKAGE / f"{name}.pxd").write_text(updated_pxd(name))
