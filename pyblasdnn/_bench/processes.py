"""Each library runs in its own process, which is stopped while another is timed."""

import json
import os
import signal
import subprocess
import sys
from typing import Any

# With these set, NumPy runs older kernels, and the ratios would flatter us.
UNFAIR_SETTINGS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
LIBGOMP_DEFAULT_SPIN = "300000"


def environment(for_torch: bool = False) -> dict[str, str]:
    """PyTorch keeps its own spin, which importing pyblasdnn would shorten."""
    own = {"GOMP_SPINCOUNT": LIBGOMP_DEFAULT_SPIN} if for_torch else {}
    return own | {name: value for name, value in os.environ.items() if name not in UNFAIR_SETTINGS}


def evaluate(module: str, expression: str, *, first: str = "json", for_torch: bool = False) -> Any:
    """The value of an expression in a fresh process, which imports `first` before the module."""
    code = f"import {'torch' if for_torch else first}, json, {module} as m; print(json.dumps(m.{expression}))"
    printed = subprocess.check_output([sys.executable, "-P", "-c", code], env=environment(for_torch))
    return json.loads(printed.splitlines()[-1])


class Worker:
    def __init__(self, library: str) -> None:
        self.library, is_torch = library, library == "torch"
        code = "import torch;" * is_torch + f"from pyblasdnn._bench.worker import serve; serve({library!r})"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment(is_torch),
        )

    def ask(self, *request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise SystemExit(f"the benchmark's {self.library} process failed")
        # Its idle threads would otherwise spin on while the next library is timed.
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(answer)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
