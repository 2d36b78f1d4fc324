"""`pyblasdnn compare`: a program with and without the patch, in turns."""

import json
import math
import re
import subprocess
import sys
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryFile
from time import perf_counter
from typing import Any, NamedTuple

from pyblasdnn._cli.run import Program
from pyblasdnn._cli.text import columns, end_progress, show_progress
from pyblasdnn._system.processes import run_and_measure

_NUMBER = re.compile(r"([-+]?(?:\d+\.\d*|\.\d+|\d+(?=[eE][-+]?\d))(?:[eE][-+]?\d+)?)")
_WORD = re.compile(r"\w+|\S")
TOLERANCE = 1e-4
RESIDUAL = 1e-12  # what rounding leaves of a zero in float64
LEAST_CLEAR_GAIN = 1.03
# With fewer rounds, chance alone too often puts them all on one side.
LEAST_TELLING_ROUNDS = 5


class Run(NamedTuple):
    """What one run of the program took, and printed."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    status: int
    output: str
    errors: str


def _run_once(command: list[str], environment: dict[str, str]) -> Run:
    with (
        TemporaryFile("w+", errors="replace") as output,
        TemporaryFile("w+", errors="replace") as errors,
    ):
        started = perf_counter()
        status, cpu_seconds, peak_bytes = run_and_measure(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=environment
        )
        seconds = perf_counter() - started
        output.seek(0)
        errors.seek(0)
        return Run(seconds, cpu_seconds, peak_bytes, status, output.read(), errors.read())


def _agrees(first: str, second: str) -> bool:
    """Whether two texts are the same, but for the rounding of decimals and their alignment."""
    pieces = [_NUMBER.split(text) for text in (first, second)]
    words = [[_WORD.findall(piece) for piece in each[::2]] for each in pieces]
    return words[0] == words[1] and all(
        math.isclose(float(x), float(y), rel_tol=TOLERANCE)
        or max(abs(float(x)), abs(float(y))) < RESIDUAL
        for x, y in zip(pieces[0][1::2], pieces[1][1::2], strict=True)
    )


def _judge_output(plain: list[Run], patched: list[Run]) -> tuple[bool | None, str]:
    """Return whether the runs printed the same, or None if nothing, and a sentence on it."""
    expected = plain[0].output
    if not any(run.output.strip() for run in plain + patched):
        return None, "not checked: the program printed nothing. Try `pyblasdnn run --verify`"
    if all(run.output == expected for run in plain + patched):
        return True, "matched"
    if all(_agrees(expected, run.output) for run in plain + patched):
        return True, f"matched, with numbers within {TOLERANCE:g} of each other"
    if not all(_agrees(expected, run.output) for run in plain):
        return False, "differs, but so does the output of two plain runs"
    other = next(run.output for run in patched if not _agrees(expected, run.output))
    pairs = zip([*expected.splitlines(), ""], [*other.splitlines(), ""], strict=False)
    before, after = next((pair for pair in pairs if not _agrees(*pair)), ("", ""))
    return False, f"differs: {before[:60]!r} became {after[:60]!r}"


def _summary(plain: list[Run], patched: list[Run]) -> dict[str, Any]:
    """Return the gain, its spread, and the verdict on the output."""
    gains = [before.seconds / after.seconds for before, after in zip(plain, patched, strict=True)]
    gain, least, most = median(gains), min(gains), max(gains)
    is_clear = not least <= 1 <= most and not 1 / LEAST_CLEAR_GAIN < gain < LEAST_CLEAR_GAIN
    if len(gains) < LEAST_TELLING_ROUNDS:
        # The rounds must then agree well, or the difference be large.
        do_agree = len(gains) > 2 and min(abs(least - 1), abs(most - 1)) > 2 * (most - least)
        is_clear &= do_agree or not LEAST_CLEAR_GAIN**-4 < gain < LEAST_CLEAR_GAIN**4
    matched, output = _judge_output(plain, patched)
    return {
        "gain": gain,
        "spread": [least, most],
        "is_noise": not is_clear,
        "output_matched": matched,
        "output": output,
    }


def _describe(results: dict[str, Any]) -> str:
    """Return the table that the command prints."""
    rows = []
    for side in ("plain", "patched"):
        runs = results[side]
        text = f"{median(runs['seconds']):.2f} s"
        if max(runs["cpu_seconds"]):
            text += f", CPU time {median(runs['cpu_seconds']):.2f} s"
        if max(runs["peak_bytes"]):
            text += f", peak memory {max(runs['peak_bytes']) / 1e6:.0f} MB"
        rows.append((side, text))
    least, most = results["spread"]
    rounds = len(results["plain"]["seconds"])
    noun = "rounds" if rounds > 1 else "round"
    gain = f"{results['gain']:.2f}x (spread {least:.2f} to {most:.2f} over {rounds} {noun})"
    if results["is_noise"]:
        gain += ": the difference is noise"
    elif results["gain"] < 1:
        gain += ": slower"
    return "\n".join(columns([*rows, ("gain", gain), ("output", results["output"])], "<<"))


def in_turns(run_once: Callable[[str], Run], rounds: int) -> dict[str, Any]:
    """Run the sides "plain" and "patched" in turns, print the outcome, and return it."""
    runs: dict[str, list[Run]] = {"plain": [], "patched": []}
    turns = []
    for index in range(rounds):
        # The sides take turns to go first.
        turns += ["patched", "plain"] if index % 2 else ["plain", "patched"]
    failure = None
    for done, side in enumerate(turns, 1):
        show_progress(done, len(turns), side)
        run = run_once(side)
        runs[side].append(run)
        if run.status:
            failure = f"the {side} run failed with status {run.status}"
            break
    end_progress()
    results: dict[str, Any] = {"failure": failure}
    for side, each in runs.items():
        results[side] = {
            name: [getattr(run, name) for run in each]
            for name in ("seconds", "cpu_seconds", "peak_bytes")
        }
    if failure:
        print(*run.errors.splitlines()[-20:], sep="\n", file=sys.stderr)
        print(failure)
    else:
        results |= _summary(runs["plain"], runs["patched"])
        print(_describe(results))
    return results


def compare(program: Program, rounds: int, json_path: str | None) -> int:
    """Time the program both ways, and return the exit status, which is 1 if a run failed."""
    environments = {"plain": program.plain_environment(), "patched": program.patched_environment()}
    results = in_turns(lambda side: _run_once(program.command, environments[side]), rounds)
    if json_path:
        with open(json_path, "w") as file:
            about = {"program": program.words, "parts": sorted(program.parts)}
            json.dump(about | results, file, indent=1)
    return 1 if results["failure"] else 0
