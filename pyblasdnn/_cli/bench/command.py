"""`python -m pyblasdnn bench`."""

import json
import platform
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pyblasdnn._cli.bench import charts, jobs, programs, report, scenarios
from pyblasdnn._cli.bench.families import FAMILIES
from pyblasdnn._cli.bench.processes import Worker, evaluate, race
from pyblasdnn._cli.text import end_progress, show_progress


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    text = details.read_text() if details.exists() else ""
    found = re.search(r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)", text)
    return f"{found[3]} (family {found[1]}, model {found[2]})" if found else platform.machine()


def _measure_cases(options: Namespace) -> Iterator[dict[str, Any]]:
    chosen = [
        (f, c)
        for f, family in enumerate(FAMILIES)
        for c, case in enumerate(family.cases)
        if re.search(options.filter, f"kernels {family.name} {case.label}", re.IGNORECASE)
    ]
    with ExitStack() as stack:
        worker = cache(lambda library: stack.enter_context(closing(Worker("pyblasdnn._cli.bench.worker", library))))
        for done, (f, c) in enumerate(chosen, 1):
            family, case = FAMILIES[f], FAMILIES[f].cases[c]
            show_progress(done, len(chosen), case.label)
            libraries = [name for name in case.statements if name != "torch" or find_spec("torch")]
            if len(libraries) == 1:
                continue
            before = worker("ours").ask(f, c, "details")
            seconds, ratios = race([worker(name) for name in libraries], options.rounds, f, c, "seconds")
            result = {"family": family.name, "target": family.target, "floor": family.floor, "case": case.label}
            result |= {"is_measurable": family.is_measurable, "seconds": seconds, "ratios": ratios}
            # A limit timed during a neighbour's burst would flatter the case, so the faster of two counts.
            result |= min(before, worker("ours").ask(f, c, "details"), key=lambda details: details["limit_seconds"])
            yield result | (worker("ours").ask(f, c, "scaling") if options.scaling else {})


def _measure_scenarios(options: Namespace) -> Iterator[tuple[str, float, str]]:
    for scenario in scenarios.SCENARIOS:
        if re.search(options.filter, f"scenarios {scenario.__name__}", re.IGNORECASE):
            yield from evaluate(scenarios.__name__, f"{scenario.__name__}()")
    for rival in ("torch", "sklearn"):
        if find_spec(rival) and re.search(options.filter, f"scenarios {rival}_first", re.IGNORECASE):
            rows_beside = evaluate(scenarios.__name__, "thread_pools()", first=rival)
            worst = max(figure for _, figure, _ in rows_beside)
            yield f"the worst alternation, with {rival} imported first", worst, rows_beside[0][2]
    for program_rows in (programs.mixed_loop_rows, programs.small_call_rows, programs.startup_rows):
        if re.search(options.filter, f"scenarios {program_rows.__name__}", re.IGNORECASE):
            yield from program_rows(options.rounds)
    for rows in (programs.example_rows, programs.minilm_rows):
        if options.programs and re.search(options.filter, f"programs {rows.__name__}", re.IGNORECASE):
            yield from rows(Path(options.programs).resolve(), options.rounds)


def _measure_jobs(options: Namespace) -> Iterator[dict[str, object]]:
    chosen = [
        name
        for name, module in jobs.LIBRARIES.items()
        if re.search(options.filter, f"jobs {name}") and find_spec(module)
    ]
    for done, name in enumerate(chosen, 1):
        show_progress(done, len(chosen), name)
        yield programs.job_results(name, options.rounds, options.parts)


def benchmark(options: Namespace) -> None:
    if (options.chart or options.jobs_chart) and not find_spec("matplotlib"):
        raise SystemExit("--chart needs matplotlib, from the `bench` extra")
    machine = {"CPU": _processor()} | evaluate("pyblasdnn._config", "configuration()")
    machine["PyTorch"] = evaluate("torch", "__version__") if find_spec("torch") else "not installed"
    results = {"machine": machine, "cases": list(_measure_cases(options))}
    if results["cases"]:
        machine["float32 peak"] = f"up to {2e-9 * max(case['peak'] for case in results['cases']):.0f} GFLOP/s"
    results["jobs"] = list(_measure_jobs(options))
    end_progress()
    results["scenarios"] = list(_measure_scenarios(options))
    if not (results["cases"] or results["scenarios"] or results["jobs"]):
        raise SystemExit(f"no case matches {options.filter!r}")
    print(report.as_markdown(results))
    if options.json:
        Path(options.json).write_text(json.dumps(results, indent=1))
    if options.chart:
        charts.draw_families(results, options.chart)
    if options.jobs_chart:
        charts.draw_jobs(results, options.jobs_chart)
