"""Rewrite the tables of docs/drop-ins.md that follow from the rows.

Run it with the Python of a fresh build: .venvs/test/bin/python -P tools/manual_tables.py
"""

import re
from pathlib import Path

from pyblasdnn._dropins.parts import PARTS
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._engine.tuning import Tuned

PAGE = Path(__file__).resolve().parent.parent / "docs" / "drop-ins.md"


def names_of(rows: list[Row]) -> str:
    """List rows by name, in code type unless the name is a phrase."""
    names = [row.name.removeprefix("small ") for row in rows]
    return ", ".join(name if name == "ufuncs" or " " in name else f"`{name}`" for name in names)


def parts_table() -> list[str]:
    """Return the lines of the table of what each part catches."""
    lines = ["| Part | Caught | Reached through those | In `pyblasdnn.numpy` |", "|---" * 4 + "|"]
    for part in PARTS:
        rows = [row for row in ROWS if row.part == part]
        caught = names_of([row for row in rows if not isinstance(row.catches, Through)])
        reached = names_of([row for row in rows if isinstance(row.catches, Through)])
        wrapped = names_of([row for row in rows if row.in_namespace])
        lines.append(f"| `{part}` | {caught} | {reached} | {wrapped} |")
    return lines


def phrase_of(threshold: Tuned) -> str:
    """State a threshold in words, with sizes in KB."""
    (value,) = set(threshold.by_level.values())  # the manual gives one for every CPU
    if threshold.meaning.startswith("bytes") and value % 1024 == 0:
        return f"{value // 1024:,} KB{threshold.meaning.removeprefix('bytes')}"
    return f"{value:,} {threshold.meaning}"


def thresholds_table() -> list[str]:
    """Return the lines of the table of sizes, with one for the rows that share theirs."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in ROWS:
        if row.thresholds:
            sizes = "; ".join(map(phrase_of, row.thresholds))
            groups.setdefault((row.part, sizes), []).append(row)
    lines = ["| Part | Calls | Taken from |", "|---" * 3 + "|"]
    for (part, sizes), rows in groups.items():
        lines.append(f"| `{part}` | {names_of(rows)} | {sizes} |")
    return lines


def updated_page() -> str:
    """Return the page, with each table that has one of these headers replaced."""
    text = PAGE.read_text()
    for lines in (parts_table(), thresholds_table()):
        old = re.search(rf"^{re.escape(lines[0])}\n(\|.*\n)+", text, re.MULTILINE)
        assert old, f"{PAGE.name} has no table under {lines[0]}"
        text = text.replace(old[0], "\n".join(lines) + "\n")
    return text


if __name__ == "__main__":
    PAGE.write_text(updated_page())
