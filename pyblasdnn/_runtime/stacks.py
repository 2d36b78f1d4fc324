"""What a Python stack is doing, in words that its programmer knows."""

import ast
import linecache
import os
import sysconfig
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import NamedTuple

import pyblasdnn

OURS = os.path.dirname(pyblasdnn.__file__) + os.sep
NOTEBOOK = os.path.join(OURS, "_cli", "notebook.py")
STANDARD = (sysconfig.get_path("stdlib") + os.sep, "<frozen ")
INSTALLED = f"-packages{os.sep}"
LONGEST_TEXT = 44
KEPT_PLACES = 4096


class Place(NamedTuple):
    """An instruction. Code objects with the same text are equal, so the file is a field too."""

    file: str
    code: CodeType
    offset: int

    @property
    def positions(self) -> tuple[int | None, ...]:
        return next(islice(self.code.co_positions(), max(0, self.offset) // 2, None))

    @property
    @lru_cache(KEPT_PLACES)  # noqa: B019
    def site(self) -> str:
        path = (
            self.code.co_filename.rpartition(INSTALLED)[2]
            .removeprefix(STANDARD[0])
            .removeprefix(os.getcwd() + os.sep)
        )
        return f"{path}:{self.positions[0] or self.code.co_firstlineno}"

    @property
    @lru_cache(KEPT_PLACES)  # noqa: B019
    def text(self) -> str:
        """The function that it calls, or else the expression. It is empty if there is no source."""
        first, last, start, stop = self.positions
        if not first or not last or start is None:
            return ""
        lines = [
            linecache.getline(self.code.co_filename, line).encode()
            for line in range(first, last + 1)
        ]
        lines[-1] = lines[-1][:stop]
        source = b"".join(lines)[start:].decode(errors="replace")
        try:
            found = ast.parse(f"({source})", mode="eval").body
        except SyntaxError:
            source = source.strip().partition("\n")[0]
        else:
            source = (
                ast.unparse(found.func if isinstance(found, ast.Call) else found) if source else ""
            )
        return source if len(source) <= LONGEST_TEXT else "..." + source[3 - LONGEST_TEXT :]


def place_of(frame: FrameType) -> Place:
    return Place(frame.f_code.co_filename, frame.f_code, frame.f_lasti)


def outside_us(frame: FrameType | None) -> FrameType | None:
    """Return the frame that called into pyblasdnn, or this one if none did.

    A notebook's cell is called by us in its turn, and counts as outside.
    """
    found = frame
    while frame and frame.f_code.co_filename != NOTEBOOK:
        if frame.f_code.co_filename.startswith(OURS):
            found = frame.f_back
        frame = frame.f_back
    return found


def _is_library(frame: FrameType) -> bool:
    """Whether a frame is not the program's own. A library may make code from a string."""
    file = frame.f_code.co_filename
    if file == "<string>":
        return frame.f_globals.get("__name__") != "__main__"
    return INSTALLED in file or file.startswith((OURS, *STANDARD))


def _public_name(frame: FrameType) -> str:
    """As "scipy.sparse.linalg.spsolve", or empty for a private function."""
    name, modules = frame.f_code.co_qualname, str(frame.f_globals.get("__name__")).split(".")
    if "<" in name or any(
        part.startswith("_") and not part.endswith("__") for part in name.split(".")
    ):
        return ""
    private = [index for index, part in enumerate(modules) if index and part.startswith("_")]
    return ".".join([*modules[: min(private, default=len(modules))], name])


class Activity(NamedTuple):
    innermost: Place
    own: Place  # the innermost of the program's own, if it has one on the stack
    function: str  # the innermost public one of a library, or empty
    is_importing: bool


def activity_of(frame: FrameType) -> Activity:
    innermost = place_of(frame)
    own, function, is_importing = None, "", False
    each: FrameType | None = frame
    while each:
        file = each.f_code.co_filename
        is_importing = is_importing or file.startswith("<frozen importlib")
        if not own and not _is_library(each):
            own = place_of(each)
        elif not own and not function and not file.startswith(OURS):
            function = _public_name(each)
        each = each.f_back
    return Activity(innermost, own or innermost, function, is_importing)
