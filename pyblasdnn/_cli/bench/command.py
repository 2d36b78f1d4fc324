"""`pyblasdnn bench`: the kernels on this machine, beside NumPy, SciPy and PyTorch."""

import json
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pyblasdnn._cli.bench import report
from pyblasdnn._cli.bench.families import FAMILIES
from pyblasdnn._cli.bench.processes import Worker, evaluate, race
from pyblasdnn._cli.text import end_progress, show_progress, tables
from pyblasdnn._system.machine import processor_name


def _measure_cases(options: Namespace) -> Iterator[dict[str, Any]]:
    """Yield the times of each chosen case, beside its peers and its limit."""
    chosen = [
        (f, c)
        for f, family in enumerate(FAMILIES)
        for c, case in enumerate(family.cases)
        if re.search(options.filter, f"kernels {family.name} {case.label}", re.IGNORECASE)
    ]
    with ExitStack() as stack:
        worker = cache(
            lambda library: stack.enter_context(
                closing(Worker("pyblasdnn._cli.bench.worker", library))
            )
        )
        for done, (f, c) in enumerate(chosen, 1):
            family, case = FAMILIES[f], FAMILIES[f].cases[c]
            show_progress(done, len(chosen), case.label)
            libraries = [name for name in case.statements if name != "torch" or find_spec("torch")]
            if len(libraries) == 1:
                continue
            before = worker("ours").ask(f, c, "details")
            seconds, ratios = race(
                [worker(name) for name in libraries], options.rounds, f, c, "seconds"
            )
            result = {
                "family": family.name,
                "case": case.label,
                "seconds": seconds,
                "ratios": ratios,
            }
            # A limit timed during a neighbour's burst would flatter the case, so the faster of two
            # counts.
            result |= min(
                before,
                worker("ours").ask(f, c, "details"),
                key=lambda details: details["limit_seconds"],
            )
            yield result | (worker("ours").ask(f, c, "scaling") if options.scaling else {})


def measure(options: Namespace) -> dict[str, Any]:
    """Return the machine's description, and the results of the chosen cases."""
    machine = {"CPU": processor_name()} | evaluate("pyblasdnn._config", "configuration()")
    machine["PyTorch"] = evaluate("torch", "__version__") if find_spec("torch") else "not installed"
    cases = list(_measure_cases(options))
    end_progress()
    if cases:
        machine["float32 peak"] = f"up to {2e-9 * max(case['peak'] for case in cases):.0f} GFLOP/s"
    return {"machine": machine, "cases": cases}


def benchmark(options: Namespace) -> None:
    """Run the command, and print its tables."""
    results = measure(options)
    if not results["cases"]:
        raise SystemExit(f"no case matches {options.filter!r}")
    print(tables(report.kernel_tables(results)))
    if options.json:
        Path(options.json).write_text(json.dumps(results, indent=1))
