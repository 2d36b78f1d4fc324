"""`pyblasdnn check` finds which rows are right on a NumPy or SciPy that is newer than we know."""

import json
import os
import subprocess
import sys

import scipy

from pyblasdnn._cli.text import end_progress, show_progress
from pyblasdnn._dropins.environment import without_patch
from pyblasdnn._dropins.hooks import qualified, versions
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.row import Row, Through

Verdicts = dict[str, str | None]  # by row: None until it is tried, and empty if it has passed

_BY_NAME = {row.name: row for row in ROWS}


def _behind(row: Row) -> Row:
    """Return the row whose hooks serve this one."""
    return _behind(_BY_NAME[row.catches.name]) if isinstance(row.catches, Through) else row


def _package_of(row: Row) -> str:
    return _behind(row).catchers()[0].module.partition(".")[0]


def _run_trials(verdicts: Verdicts) -> None:
    """Fill in verdicts from one child process. If that dies, the row that it was trying fails."""
    command = [sys.executable, "-P", "-m", "pyblasdnn._cli.check.trial"]
    pipe = subprocess.PIPE
    name = None
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, text=True, env=without_patch(os.environ)
    ) as child:
        assert child.stdin and child.stdout
        json.dump(verdicts, child.stdin)
        child.stdin.close()
        for line in child.stdout:
            name, verdicts[name] = json.loads(line)
            done = sum(verdict is not None for verdict in verdicts.values())
            show_progress(done, len(verdicts), name)
    if name is None:
        sys.exit(f"pyblasdnn: error: the trials ended with status {child.returncode} at the start")
    if verdicts[name] is None:
        verdicts[name] = f"its trial ended with status {child.returncode}"


def check(parts: set[str]) -> int:
    """Try the rows of these parts, and record those that pass. Returns 1 if any has failed."""
    installed = f"NumPy {versions.version_of('numpy')} and SciPy {scipy.__version__}"
    if versions.is_tested("numpy") and versions.is_tested("scipy"):
        print(f"{installed} are tested, and need no check.")
        return 0
    packages = ["scipy"] if versions.is_tested("numpy") else ["numpy", "scipy"]
    rows = [row for row in ROWS if row.part in parts and _package_of(row) in packages]
    verdicts: Verdicts = dict.fromkeys(row.name for row in rows)
    while None in verdicts.values():
        _run_trials(verdicts)
    end_progress()

    failed = {_behind(row).name for row in rows if verdicts[row.name]}
    passed = [row for row in rows if _behind(row).name not in failed]
    try:
        for package in packages:
            names = [row.name for row in passed if _package_of(row) == package]
            qualified.write_record(package, names)
    except OSError as error:
        sys.exit(f"pyblasdnn: error: cannot write {error.filename}: {error.strerror}")
    for row in rows:
        if verdicts[row.name]:
            print(f"{_behind(row).name} stays off: {verdicts[row.name]}")
    print(f"{len(passed)} of {len(rows)} rows pass on {installed}, and the patch will use them.")
    print(f"The record is in {os.path.dirname(qualified.path_for('scipy'))}.")
    return 1 if failed else 0
