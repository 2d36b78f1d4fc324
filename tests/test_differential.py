import pytest

import expressions
from differential import run_case


@pytest.mark.parametrize("first", range(0, 10_000, 1000))
def test_seeded_cases(first):
    for seed in range(first, first + 1000):
        run_case(seed)


@pytest.mark.parametrize("first", range(0, 12_000, 3000))
def test_seeded_expressions(first):
    calls = [call for seed in range(first, first + 3000) for call in expressions.run_case(seed)]
    assert {call.kernel for call in calls if call.backend == "native"} >= {
        "across", "bands", "column_sums", "copy", "direct", "dots", "factor", "loops", "numpy_loop_on_team", "packed",
        "pick", "row_sums", "select", "tiny", "transpose",
    }  # fmt: skip
