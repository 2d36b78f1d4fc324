"""PyTorch, scikit-learn and Dask in the same process."""

import re
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import permutations

import pytest

from support import ROOT, needs, script

pytestmark = pytest.mark.slow
TESTS = f"import sys; sys.path[:0] = {[str(ROOT / 'tests'), str(ROOT / 'examples')]}"


USES = {
    "torch": "assert (torch.ones(300, 300) @ torch.ones(300, 300) == 300).all()",
    "sklearn.cluster": "assert sklearn.cluster.KMeans(2).fit(np.eye(2).repeat(2000, "
    "0)).inertia_ < 1e-9",
}
INSTALLED = [module for module in USES if find_spec(module.partition(".")[0])]


@pytest.mark.parametrize("order", list(permutations(["pyblasdnn", *INSTALLED])), ids=" ".join)
def test_any_import_order(order):
    code = f"""
        import workload
        with pb.patch():
            for _ in range(3):
                {"; ".join(USES[module] for module in INSTALLED)}
                workload.check_everything()
        pb.show_config()
    """
    assert "threads" in script(code, first=f"{TESTS}; import {', '.join(order)}")


@needs("torch")
def test_cpu_tensors_pass_without_a_copy():
    code = """
        a, out = torch.ones(50, 60).T, torch.zeros(60, 60)
        with pb.trace() as calls:
            assert pb.gemm(a, a, trans_b=True, out=out) is out
        print(int(out.min()), calls[0].copied_bytes)
        try:
            pb.transpose(torch.ones(2, requires_grad=True))
        except TypeError:
            print("refused")
    """
    assert script(code, first="import torch").split() == ["50", "0", "refused"]


@needs("distributed")
def test_a_local_dask_cluster():
    code = """
        import dask_blocks
        from support import values
        x, weight, mixing = (values(shape, "f4") for shape in ((1000, 64), (32, 64), (32, 8)))
        with dask_blocks.local_client() as client:
            result = dask_blocks.scores(client, x, weight, mixing)
            print(*client.run(dask_blocks.backend_of_matmul).values())
        expected = (np.maximum(x.astype("f8") @ weight.T, 0) @ mixing).sum(1)
        np.testing.assert_allclose(result, expected, atol=1e-2)
    """
    assert script(code, first=TESTS).split() == ["native", "native"]


@needs("distributed")
def test_a_preload_patches_workers_that_are_separate_commands_and_those_that_join_later(tmp_path):
    from distributed import Client

    page = (ROOT / "docs" / "threads.md").read_text()
    preload = re.search(r"dask worker .* --preload (\S+)", page)[1]
    plugin = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    address = [
        "--scheduler-file",
        tmp_path / "scheduler.json",
        "--host",
        "127.0.0.1",
        "--no-dashboard",
    ]
    address += ["--dashboard-address", "127.0.0.1:0"]

    def is_patched():
        import numpy as np

        import pyblasdnn

        with pyblasdnn.trace() as calls:
            np.eye(40) @ np.eye(40)
        return bool(calls)

    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-P", "-m", "dask", *arguments, *map(str, address)]
            stack.callback(
                stack.enter_context(
                    subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
                ).kill
            )

        start("scheduler", "--port", "0")
        start("worker", "--no-nanny", "--preload", preload)
        start("worker", "--no-nanny")
        client = stack.enter_context(Client(scheduler_file=str(address[1]), timeout=120))
        client.wait_for_workers(2, 120)
        assert sorted(client.run(is_patched).values()) == [False, True]
        exec(plugin, {"client": client, "__name__": "__main__"})
        start("worker", "--no-nanny")
        client.wait_for_workers(3, 120)
        assert list(client.run(is_patched).values()) == [True] * 3
