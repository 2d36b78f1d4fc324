"""Plain-text tables and progress, for the terminal."""

import sys
from collections.abc import Sequence

Tables = dict[tuple[str, ...], Sequence[Sequence[str]]]  # rows by their header


def columns(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Align rows in columns. `sides` has "<" or ">" for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    return [line.format(*row).rstrip() for row in rows]


def tables(contents: Tables) -> str:
    """Return the tables that have rows, one below another."""
    filled = [
        columns([header, *rows], "<" * len(header)) for header, rows in contents.items() if rows
    ]
    return "\n\n".join(map("\n".join, filled))


def show_progress(done: int, total: int, label: str) -> None:
    """Redraw a progress bar, if standard error is a terminal."""
    if sys.stderr.isatty():
        line = f"[{'#' * (20 * done // total):<20}] {done}/{total} {label}"
        print(f"\r{line:<79.79}", end="", file=sys.stderr, flush=True)


def end_progress() -> None:
    """Erase the progress bar."""
    if sys.stderr.isatty():
        print(f"\r{'':79}\r", end="", file=sys.stderr, flush=True)
