"""The report's shares beside py-spy's, on each field and everyday job: report_accuracy.py [REGEX].

Both watch the same run. Only native stacks tell py-spy which time is in our code. It reads those
too slowly for the other shares, so they get a run of their own.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import everyday_jobs
import field_jobs
from pyblasdnn._cli.report.profile import read_profiles
from pyblasdnn._cli.text import columns, end_progress, show_progress
from pyblasdnn._dropins.environment import patching_variables
from pyblasdnn._dropins.parts import PARTS

MOST_POINTS = 10
PROGRAM = """
import time, {module}
step = {module}.{job}()
stop = time.perf_counter() + 2
while time.perf_counter() < stop:
    step()
"""
# An attempt, a shortcut, or a kernel that an inner loop has called.
OUR_CODE = re.compile(r"run_attempt|small/shortcuts|pool_run|native/kernels|product/products")
IMPORTS = "(imports)"
TAKEN = "(taken)"


def shares_by_py_spy(stacks: str, module: str) -> Counter[str]:
    """Return the main thread's shares: of each of a job's lines, of imports, and of our code."""
    samples: Counter[str] = Counter()
    total = 0
    for line in stacks.splitlines():
        stack, _, count = line.rpartition(" ")
        if "<string>" not in stack and "importlib" not in stack:
            continue  # another thread
        total += int(count)
        lines = re.findall(rf"{module}\.py:\d+", stack)
        if "importlib" in stack:
            samples[IMPORTS] += int(count)
        elif lines:
            samples[lines[-1]] += int(count)
            samples[TAKEN] += int(count) * bool(OUR_CODE.search(stack))
    return Counter({name: count / total for name, count in samples.items()})


def shares_by_report(folder: str) -> Counter[str]:
    """The same, from the profile in a folder."""
    profile = max(read_profiles(folder))
    shares = Counter({IMPORTS: profile.import_seconds / profile.seconds})
    for stretch in profile.stretches:
        shares[os.path.basename(stretch.site)] += stretch.seconds / profile.seconds
        shares[TAKEN] += stretch.taken_seconds / profile.seconds
    return shares


def differences(module: str, job: str, options: list[str]) -> dict[str, float]:
    """Return how many points apart each share is, with these options of py-spy's."""
    with TemporaryDirectory() as folder:
        stacks = Path(folder, "stacks")
        spy = Path(sys.executable).with_name("py-spy")
        command = [spy, "record", *options, "--idle", "--format=raw", "-o", stacks]
        subprocess.run(
            [*command, "--", sys.executable, "-c", PROGRAM.format(module=module, job=job)],
            cwd=Path(__file__).parent,
            env=os.environ | patching_variables(os.environ, PARTS) | {"PYBLASDNN_REPORT": folder},
            capture_output=True,
        )
        theirs = shares_by_py_spy(stacks.read_text(), module)
        ours = shares_by_report(folder)
    return {name: 100 * abs(ours[name] - theirs[name]) for name in ours | theirs}


def points_apart(module: str, job: str) -> list[float]:
    """Return the differences in our code, in imports, and at the worst line."""
    taken = differences(module, job, ["--native", "--rate=150"]).get(TAKEN, 0)
    points = differences(module, job, ["--nonblocking", "--rate=300"])
    points.pop(TAKEN, None)
    return [taken, points.pop(IMPORTS), max(points.values())]


if __name__ == "__main__":
    pattern = sys.argv[1] if sys.argv[1:] else ""
    jobs = [("field_jobs", job) for job in field_jobs.LIBRARIES]
    jobs += [("everyday_jobs", job) for job in (*everyday_jobs.SMALL, *everyday_jobs.MID_SIZE)]
    jobs = [each for each in jobs if re.search(pattern, " ".join(each))]
    rows = [["Points apart", "Taken", "Imports", "Worst line", ""]]
    for done, (module, job) in enumerate(jobs, 1):
        show_progress(done, len(jobs), job)
        points = points_apart(module, job)
        verdict = "met" if max(points) <= MOST_POINTS else "MISSED"
        rows.append([job, *(f"{each:.1f}" for each in points), verdict])
    end_progress()
    print(*columns(rows, "<>>><"), sep="\n")
