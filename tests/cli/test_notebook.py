"""The IPython extension, in a real Jupyter kernel."""

import json
import os
import re
import sys

import pytest

from support import IS_PATCHED, needs, script

pytestmark = [pytest.mark.slow, needs("ipykernel")]

CACHED = "numpy.ones(10**6); print(pyblasdnn._runtime.buffers.cached_bytes() > 0)"
IN_WORKER = "print(Parallel(2)([delayed(is_patched)()])[0][0])"
LOOP = "for _ in range(60):\n    y = numpy.sort(x, 0)\n    z = sum(range(200_000))\nprint(y[0, 0])"
CELLS = {
    "start": f"{IS_PATCHED}import numpy, pyblasdnn\nfrom joblib import Parallel, delayed",
    "load": "%load_ext pyblasdnn\nx = numpy.sin(numpy.arange(400_000.0)).reshape(8, -1)",
    "on": f"print(is_patched()[0]); {CACHED}; {IN_WORKER}",
    "report": f"%%pyblasdnn report\n{LOOP}",
    "verify": "%%pyblasdnn verify\nw = numpy.sort(x, 0)\nprint(w.shape)",
    "compare": "%%pyblasdnn compare\nnumpy.sort(x, 0); print(is_patched()[0])",
    "failing": "%%pyblasdnn report\n1 / 0",
    "unknown": "%%pyblasdnn faster\n1",
    "still on": "import sys; print(is_patched()[0], y.shape, w.shape, sys.getswitchinterval())",
    "unload": "%unload_ext pyblasdnn",
    "off": f"import os; print(is_patched()[0], 'PYBLASDNN_PARTS' in os.environ); {CACHED}",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """Each cell's status, and what it printed."""
    folder = str(tmp_path_factory.mktemp("notebook"))
    code = f"""
        import json
        from jupyter_client.manager import start_new_kernel
        manager, client = start_new_kernel(kernel_name="python3", cwd={folder!r})
        found = {{}}
        try:
            for name, cell in {CELLS}.items():
                texts = []
                hook = lambda message: texts.append(message["content"].get("text", ""))
                reply = client.execute_interactive(cell, timeout=120, output_hook=hook)
                found[name] = reply["content"]["status"], "".join(texts)
        finally:
            manager.shutdown_kernel()
        print(json.dumps(found))
    """
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    return json.loads(script(code, IPYTHONDIR=folder, PATH=path).splitlines()[-1])


def test_the_extension_and_its_magic(outputs):
    assert outputs["on"] == ["ok", "True\nTrue\nTrue\n"]

    left, taken = outputs["report"][1].split("Top lines not reached")[1].split("Top lines taken")
    assert re.search(r"%  \S+:3 +sum\n", left)
    assert re.search(r"%  \S+:2 +numpy.sort\n", taken)
    assert re.match(
        r"\(8, 50000\)\npyblasdnn verify: [1-9] calls checked, 0 mis", outputs["verify"][1]
    )
    assert re.search(r"gain .*\noutput +differs: 'False' became 'True'", outputs["compare"][1])
    assert outputs["failing"][0] == outputs["unknown"][0] == "error"
    assert "use %%pyblasdnn report" in outputs["unknown"][1]

    assert outputs["still on"] == ["ok", "True (8, 50000) (8, 50000) 0.005\n"]
    assert outputs["off"] == ["ok", "False False\nFalse\n"]
