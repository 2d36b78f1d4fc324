"""The parts of the patch. The command line checks them without importing NumPy."""

from collections.abc import Iterable

PARTS = (
    "products",
    "sums",
    "moves",
    "elementwise",
    "linalg",
    "indexing",
    "sorting",
    "filters",
    "fft",
    "sparse",
    "distances",
    "random",
    "small",
    "memory",
    "pools",
)


def _checked(names: Iterable[str], argument: str) -> set[str]:
    """Return the names as a set. Raise ValueError for one that is not a part."""
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        if name not in PARTS:
            raise ValueError(
                f"unknown part {name!r} in {argument}; the parts are {', '.join(PARTS)}"
            )
    return set(listed)


def chosen_parts(only: Iterable[str] | None, skip: Iterable[str] | None) -> set[str]:
    """Return the parts that `patch(only=..., skip=...)` asks for."""
    return _checked(PARTS if only is None else only, "only") - _checked(
        () if skip is None else skip, "skip"
    )
