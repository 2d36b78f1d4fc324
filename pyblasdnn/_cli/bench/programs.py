"""Whole programs from examples/, with and without pyblasdnn."""

import runpy
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import pyblasdnn
from pyblasdnn._cli.bench.processes import Worker, race
from pyblasdnn._cli.bench.timing import seconds_per_call

PATCH_TARGETS = {
    "encoder": 1.5,
    "decoder_step": 1.5,
    "kalman_bank": 1.5,
    "skinning": 3,
    "mlp_training": 0.95,
    "conjugate_gradients": 0.95,
}
MINILM_COSINES = {"float32": 0.99999, "bfloat16": 0.9999, "int8": 0.99}
TURN_SECONDS = 0.15


class Server:
    """An example's `prepare(*arguments)` returns the function to time."""

    def __init__(self, name: str, path: str, *arguments: str) -> None:
        sys.path.insert(0, str(Path(path).parent))
        self.step = runpy.run_path(path)["prepare"](*arguments)
        if name == "patched":
            pyblasdnn.patch()

    def __call__(self, wanted: str) -> object:
        if wanted == "seconds":
            return seconds_per_call(self.step, budget=TURN_SECONDS)
        result = np.asarray(self.step(), np.float64)
        return result.reshape(len(result), -1)[:16, :512].tolist()


def _started(stack: ExitStack, name: str, path: Path, *arguments: str) -> tuple[Worker, NDArray]:
    worker = stack.enter_context(closing(Worker(__name__, name, str(path), *arguments)))
    return worker, np.array(worker.ask("result"))


def patched_rows(directory: Path, rounds: int) -> Iterator[tuple[str, float, str]]:
    for name, target in PATCH_TARGETS.items():
        with ExitStack() as stack:
            patched, result = _started(stack, "patched", directory / f"{name}.py")
            plain, expected = _started(stack, "plain", directory / f"{name}.py")
            np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-3)
            _, ratios = race([patched, plain], rounds, "seconds")
        yield f"{name} under patch(), times faster", ratios["plain"], f">= {target}"


def minilm_rows(directory: Path, rounds: int) -> Iterator[tuple[str, float, str]]:
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "tokenizers"))):
        return
    peers = {"numpy": 4} | ({"torch": 1.3} if find_spec("torch") else {})
    with ExitStack() as stack:
        forms = {form: _started(stack, form, directory / "minilm/embed.py", form) for form in (*peers, *MINILM_COSINES)}
        _, ratios = race([forms[form][0] for form in ("float32", *peers)], rounds, "seconds")
    for peer, target in peers.items():
        yield f"MiniLM float32, times faster than {peer}", ratios[peer], f">= {target}"
    for form, cosine in MINILM_COSINES.items():
        least = (forms[form][1] * forms["numpy"][1]).sum(1).min()
        yield f"MiniLM {form}, least cosine to numpy", float(least), f">= {cosine}"
