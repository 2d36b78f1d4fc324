"""`pyblasdnn run --verify` waits for the program, and sums up the log of all its processes."""

import json
import os
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from tempfile import NamedTemporaryFile
from textwrap import fill

from pyblasdnn._cli.run import Program, run

MISMATCH_STATUS = 3


def _summary(log: Iterable[str]) -> tuple[str, bool]:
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


def verify(program: Program, with_report: bool) -> int:
    """Run the program, and return its exit status, or 3 if that is 0 after a mismatch."""
    with NamedTemporaryFile("r", prefix="pyblasdnn-") as log:
        os.environ["PYBLASDNN_VERIFY"] = log.name
        child = os.fork()
        if not child:
            run(program, with_report)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to the program too
        for passed_on in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(passed_on, lambda number, _: os.kill(child, number))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        text, has_mismatch = _summary(log)
    print(text, file=sys.stderr)
    if status < 0:
        return 128 - status  # as a shell reports a signal
    if status == 0 and has_mismatch:
        return MISMATCH_STATUS
    return status
