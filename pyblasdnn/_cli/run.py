"""`python -m pyblasdnn run`: a script under the patch, with an optional report."""

import atexit
import runpy
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

from pyblasdnn._dropins.patching import patch
from pyblasdnn._runtime.tracing import Record, listening


class Report:
    """Totals for each kind of call, so that a long run needs no more memory than a short one."""

    def __init__(self) -> None:
        self.calls: Counter[tuple[str, ...]] = Counter()
        self.seconds: defaultdict[tuple[str, ...], float] = defaultdict(float)

    def add(self, call: Record) -> None:
        if call.backend in ("numpy", "scipy"):
            outcome, detail = "delegated", f"{call.backend}: {call.reason}"
        else:
            outcome, detail = "accelerated", f"{call.backend}: {call.kernel}"
        key = (call.op, str(call.dtype), outcome, detail)
        self.calls[key] += 1
        self.seconds[key] += call.seconds

    def __str__(self) -> str:
        if not self.calls:
            return "pyblasdnn: no call reached it (ndarray.dot and np.dot are not intercepted)"
        rows = [("call", "dtype", "outcome", "kernel or reason", "calls", "ms")]
        for key in sorted(self.seconds, key=self.seconds.__getitem__, reverse=True):
            op, dtype, outcome, detail = key
            milliseconds = f"{1e3 * self.seconds[key]:.2f}"
            rows.append((op, dtype, outcome, detail, str(self.calls[key]), milliseconds))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        line = "  ".join(f"{{:{side}{width}}}" for side, width in zip("<<<<>>", widths, strict=True))
        return "\n".join(["pyblasdnn report", *(line.format(*row) for row in rows)])


def run_script(script: Path, arguments: list[str], with_report: bool) -> None:
    """Run as `python script arguments` would. The patch stays for threads that outlive it."""
    if with_report:
        report, listener = Report(), ExitStack()
        listener.enter_context(listening(report.add, None))
        listener.callback(lambda: print(report, file=sys.stderr))
        atexit.register(listener.close)
    sys.argv = [str(script), *arguments]
    sys.path[0] = str(script.resolve().parent)
    patch()
    runpy.run_path(str(script), run_name="__main__")
