"""What one process has found out about itself, in a form that another can read."""

import json
import os
from pathlib import Path
from typing import NamedTuple


class Stretch(NamedTuple):
    """Time at one place, from samples."""

    site: str  # the program's own line
    running: str  # what that line calls
    call: str  # the innermost public function of a library
    inside: str  # what that one calls
    seconds: float
    taken_seconds: float  # of those
    idle_seconds: float


class Calls(NamedTuple):
    """Calls of one kind at one place, from their records."""

    op: str
    dtype: str
    is_ours: bool
    detail: str  # the kernel, or the reason
    site: str
    shapes: str
    number: int
    seconds: float


class Promotion(NamedTuple):
    """Calls at one line that turned single precision into double."""

    site: str
    op: str
    operands: str
    number: int
    megabytes: float


class Profile(NamedTuple):
    """All of one process's report."""

    seconds: float
    import_seconds: float
    reused_bytes: int
    limitations: str
    stretches: list[Stretch]
    calls: list[Calls]
    promotions: list[Promotion]

    def write(self, path: str) -> None:
        """Replace a file by this profile, at one stroke."""
        Path(f"{path}.new").write_text(json.dumps(self))
        os.replace(f"{path}.new", path)


def read_profiles(folder: str) -> list[Profile]:
    """Return the profile of each process that has written one there."""
    profiles = []
    for path in Path(folder).glob("*.json"):
        raw = Profile(*json.loads(path.read_text()))
        whole = raw._replace(
            stretches=[Stretch(*each) for each in raw.stretches],
            calls=[Calls(*each) for each in raw.calls],
            promotions=[Promotion(*each) for each in raw.promotions],
        )
        profiles.append(whole)
    return profiles
