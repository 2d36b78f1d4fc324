"""Whole programs from examples/, with and without pyblasdnn."""

import runpy
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import pyblasdnn
from pyblasdnn._bench.processes import evaluate
from pyblasdnn._bench.timing import seconds_per_call

PATCH_TARGETS = {
    "encoder": 1.5,
    "decoder_step": 1.5,
    "kalman_bank": 1.5,
    "skinning": 3,
    "mlp_training": 0.95,
    "conjugate_gradients": 0.95,
}
MINILM_COSINES = {"float32": 0.99999, "bfloat16": 0.9999, "int8": 0.99}


def time_program(path: str, patched: bool, *arguments: str) -> tuple[float, list]:
    """An example's `prepare(*arguments)` returns the function to time."""
    sys.path.insert(0, str(Path(path).parent))
    step = runpy.run_path(path)["prepare"](*arguments)
    if patched:
        pyblasdnn.patch()
    result = np.asarray(step(), np.float64)
    return seconds_per_call(step, budget=0.5), result.reshape(len(result), -1)[:16, :512].tolist()


def _race(path: Path, entries: dict[str, tuple], rounds: int) -> dict[str, tuple[float, np.ndarray]]:
    turns = [
        (name, evaluate(__name__, f"time_program{(str(path), *how)!r}", for_torch=name == "torch"))
        for _ in range(rounds)
        for name, how in entries.items()
    ]
    return {name: (seconds, np.array(result)) for name, (seconds, result) in sorted(turns, reverse=True)}


def patched_rows(directory: Path, rounds: int) -> Iterator[tuple[str, float, str]]:
    for name, target in PATCH_TARGETS.items():
        race = _race(directory / f"{name}.py", {"plain": (False,), "patched": (True,)}, rounds)
        (plain, expected), (patched, result) = race["plain"], race["patched"]
        np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-3)
        yield f"{name} under patch(), times faster", plain / patched, f">= {target}"


def minilm_rows(directory: Path, rounds: int) -> Iterator[tuple[str, float, str]]:
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "tokenizers"))):
        return
    peers = {"numpy": 4} | ({"torch": 1.3} if find_spec("torch") else {})
    forms = {form: (False, form) for form in (*peers, *MINILM_COSINES)}
    race = _race(directory / "minilm" / "embed.py", forms, rounds)
    for peer, target in peers.items():
        yield (f"MiniLM float32, times faster than {peer}", race[peer][0] / race["float32"][0], f">= {target}")
    for form, cosine in MINILM_COSINES.items():
        least = (race[form][1] * race["numpy"][1]).sum(1).min()
        yield f"MiniLM {form}, least cosine to numpy", float(least), f">= {cosine}"
