import json

import pytest

from support import python


@pytest.mark.slow
@pytest.mark.measures_memory
def test_the_benchmark_filters_and_writes_json(tmp_path):
    path = tmp_path / "results.json"
    done = python(
        "-m",
        "pyblasdnn",
        "bench",
        "-k",
        "axpy 100 float32",
        "--rounds=1",
        "--scaling",
        "--json",
        path,
    )
    (case,) = json.loads(path.read_text())["cases"]
    assert case["case"] in done.stdout
    assert {"ours", "numpy", "scipy"} <= case["seconds"].keys()
    assert case["larger_work"] == 10
