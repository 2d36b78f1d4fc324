"""``%load_ext pyblasdnn``, ``%unload_ext pyblasdnn``, and ``%%pyblasdnn`` for one cell."""

from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

from pyblasdnn._cli.compare import Run, in_turns
from pyblasdnn._cli.report.collector import Collector
from pyblasdnn._cli.report.report import report_on
from pyblasdnn._cli.verify import summary_of
from pyblasdnn._dropins.patching import Patch, patch, suspended
from pyblasdnn._dropins.verifying.checking import start_verifying
from pyblasdnn._runtime.tracing import current_thread

ROUNDS = 3
USAGE = "use %%pyblasdnn report, %%pyblasdnn verify or %%pyblasdnn compare"

_handles: dict[object, Patch] = {}


def _report(run_cell: Callable[[], None]) -> None:
    collector = Collector(perf_counter(), current_thread())
    try:
        run_cell()
    finally:
        collector.stop()
        print(report_on([collector.profile()]))


def _verify(run_cell: Callable[[], None]) -> None:
    with TemporaryDirectory(prefix="pyblasdnn-") as folder:
        log = Path(folder, "verified")
        log.touch()
        stop = start_verifying(str(log), None)
        try:
            run_cell()
        finally:
            stop()
            print(summary_of(log.read_text().splitlines())[0])


def _compare(run_cell: Callable[[], None]) -> None:
    def run_once(side: str) -> Run:
        with suspended() if side == "plain" else nullcontext(), redirect_stdout(StringIO()) as text:
            started, cpu_started = perf_counter(), process_time()
            run_cell()
            seconds, cpu_seconds = perf_counter() - started, process_time() - cpu_started
        return Run(seconds, cpu_seconds, 0, 0, text.getvalue(), "")

    run_once("patched")  # so that neither side pays for the cell's imports
    in_turns(run_once, ROUNDS)


def _cell_magic(shell: Any, line: str, cell: str) -> None:
    """Run this cell with a report, with each call verified, or with and without the patch.

    %%pyblasdnn report | verify | compare
    """
    modes = {"report": _report, "verify": _verify, "compare": _compare}
    if line.strip() not in modes:
        from IPython.core.error import UsageError

        raise UsageError(USAGE)
    source = shell.transform_cell(cell)
    # IPython keeps the source under this name, from which the report quotes it.
    code = compile(source, shell.compile.cache(source), "exec")
    modes[line.strip()](partial(exec, code, shell.user_ns))


def switch_on(shell: Any) -> None:
    """Patch this process and its later workers, and add the magic."""
    if shell not in _handles:
        _handles[shell] = patch(workers=True)

    def magic(line: str, cell: str) -> None:
        _cell_magic(shell, line, cell)

    magic.__doc__ = _cell_magic.__doc__
    shell.register_magic_function(magic, "cell", "pyblasdnn")


def switch_off(shell: Any) -> None:
    """Undo `switch_on`."""
    shell.magics_manager.magics["cell"].pop("pyblasdnn", None)
    if shell in _handles:
        _handles.pop(shell).undo()
