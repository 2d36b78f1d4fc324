"""`pyblasdnn run --report` and `--verify` wait for the program, and sum up all its processes."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pyblasdnn._cli.report.profile import read_profiles
from pyblasdnn._cli.report.report import report_on
from pyblasdnn._cli.run import Program
from pyblasdnn._cli.verify import summary_of
from pyblasdnn._system.processes import run_in_our_place

MISMATCH_STATUS = 3


def supervise(program: Program, reports: bool, verifies: bool) -> int:
    """Run the program, and return its exit status, or 3 if that is 0 after a mismatch."""
    environment = program.patched_environment()
    # A worker that outlives the program may still be writing there.
    with TemporaryDirectory(prefix="pyblasdnn-", ignore_cleanup_errors=True) as folder:
        log = Path(folder, "verified")
        log.touch()
        if reports:
            environment["PYBLASDNN_REPORT"] = folder
        if verifies:
            environment["PYBLASDNN_VERIFY"] = str(log)
        status = run_in_our_place(program.command, environment)
        if reports:
            print(report_on(read_profiles(folder)), file=sys.stderr)
        text, has_mismatch = summary_of(log.read_text().splitlines())
    if verifies:
        print(text, file=sys.stderr)
    return MISMATCH_STATUS if status == 0 and has_mismatch else status
