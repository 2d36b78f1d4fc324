"""Sums up the log of the calls that `--verify` has checked."""

import json
from collections import Counter
from collections.abc import Iterable
from textwrap import fill


def summary_of(log: Iterable[str]) -> tuple[str, bool]:
    """Return the text that sums up a log, and whether any call mismatched."""
    checked: Counter[str] = Counter()
    mismatches: Counter[str] = Counter()
    examples: dict[str, str] = {}
    skipped = 0
    for entry in map(json.loads, log):
        skipped += "is_skipped" in entry
        checked[entry["op"]] += "is_skipped" not in entry
        if "difference" in entry:
            call = f"{entry['site']}: {entry['op']} of {entry['operands']}"
            mismatches[call] += 1
            examples.setdefault(call, entry["difference"])

    heading = (
        f"pyblasdnn verify: {checked.total():,} calls checked, {mismatches.total():,} mismatched"
    )
    if skipped:
        heading += f", {skipped:,} too large to copy"
    lines = [heading]
    if checked:
        # The colons keep each count on the line of its name.
        counts = ", ".join(f"{op}:{count:,}" for op, count in checked.most_common())
        lines.append(
            fill(counts, 100, initial_indent="  ", subsequent_indent="  ").replace(":", " ")
        )
    for call, count in mismatches.items():
        repeats = f" ({count:,} calls)" if count > 1 else ""
        lines.append(f"MISMATCH at {call}: {examples[call]}{repeats}")
    return "\n".join(lines), bool(mismatches)
