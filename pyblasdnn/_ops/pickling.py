"""The format version that every pickled object carries."""

from typing import Any


def check_format(state: dict[str, Any], known: int, kind: str) -> None:
    """Raise ValueError unless a pickled state has the format that we read."""
    if state.get("format") != known:
        raise ValueError(
            f"this {kind} was stored in format {state.get('format')!r}, and this version of "
            f"pyblasdnn reads format {known}: upgrade pyblasdnn"
        )
