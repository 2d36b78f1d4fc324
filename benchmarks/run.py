"""Times the kernels, the drop-ins, the jobs, the scenarios and the examples, and holds each to its
pass mark.
"""

import argparse
import json
import os
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import charts
import drop_ins
import field_jobs
import library_jobs
import programs
import scenarios
import surroundings
import targets
from pyblasdnn._cli.bench.command import measure
from pyblasdnn._cli.bench.processes import evaluate
from pyblasdnn._cli.bench.report import kernel_tables
from pyblasdnn._cli.main import add_bench_options
from pyblasdnn._cli.text import end_progress, show_progress, tables

HERE = Path(__file__).resolve().parent


def measure_scenarios(options: argparse.Namespace) -> Iterator[tuple[str, float, str]]:
    def is_chosen(name: str) -> bool:
        return bool(re.search(options.filter, name, re.IGNORECASE))

    for scenario in scenarios.SCENARIOS:
        if is_chosen(f"scenarios {scenario.__name__}"):
            yield from evaluate("scenarios", f"{scenario.__name__}()")
    for rival in ("torch", "sklearn"):
        if find_spec(rival) and is_chosen(f"scenarios {rival}_first"):
            beside = evaluate("scenarios", "thread_pools()", first=rival)
            yield (
                f"the worst alternation, with {rival} imported first",
                max(row[1] for row in beside),
                beside[0][2],
            )
    for program_rows in (
        programs.mixed_loop_rows,
        programs.small_call_rows,
        programs.subscript_rows,
        programs.startup_rows,
        programs.report_rows,
    ):
        if is_chosen(f"scenarios {program_rows.__name__}"):
            yield from program_rows(options.rounds)
    for rows in (programs.example_rows, programs.minilm_rows, programs.resnet_rows):
        if is_chosen(f"programs {rows.__name__}"):
            yield from rows(HERE.parent / "examples", options.rounds)
    yield from surroundings.everyday_rows(options.filter, options.rounds)
    yield from surroundings.job_rows(options.filter, options.rounds)
    yield from surroundings.busy_thread_rows(options.filter, options.rounds)


def measure_jobs(options: argparse.Namespace) -> Iterator[dict[str, object]]:
    chosen = [
        (group, name)
        for group in (field_jobs, library_jobs)
        for name, library in group.LIBRARIES.items()
        if re.search(options.filter, f"{group.__name__} {name}") and find_spec(library)
    ]
    for done, (group, name) in enumerate(chosen, 1):
        show_progress(done, len(chosen), name)
        yield programs.job_results(group, name, options.rounds, options.parts)
    end_progress()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bench_options(parser)
    parser.add_argument(
        "--parts", action="store_true", help="add what each part of the patch gives each job"
    )
    parser.add_argument(
        "--charts", metavar="FOLDER", type=Path, help="draw kernels.svg and jobs.svg there"
    )
    options = parser.parse_args()
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(HERE), os.environ.get("PYTHONPATH")])
    )
    results = measure(options) | {
        "jobs": list(measure_jobs(options)),
        "scenarios": list(measure_scenarios(options)),
    }
    results["drop_ins"] = list(drop_ins.measure(options.filter, options.rounds))
    results["backends"] = evaluate("backends", f"measure({options.filter!r}, {options.rounds})")
    by_backend = {("Call", "Auto takes", "BLAS", "oneDNN"): results["backends"]}
    has_bindings = re.search(options.filter, "bindings from Cython", re.IGNORECASE)
    results["bindings"] = evaluate("bindings", f"measure({options.rounds})") if has_bindings else []
    from_cython = {tuple(headings): rows for headings, rows in results["bindings"]}
    print(tables(kernel_tables(results) | by_backend | from_cython | targets.judged(results)))
    if options.json:
        Path(options.json).write_text(json.dumps(results, indent=1))
    if options.charts and results["cases"]:
        charts.draw_families(results, options.charts / "kernels.svg")
    if options.charts and results["jobs"]:
        charts.draw_jobs(results, options.charts / "jobs.svg")


if __name__ == "__main__":
    main()
