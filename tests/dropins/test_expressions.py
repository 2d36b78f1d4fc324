"""Random expressions, patched against plain."""

import numpy as np
import pytest

import expressions


@pytest.mark.parametrize("first", range(0, 8000, 2000))
def test_seeded_expressions(first):
    calls = [call for seed in range(first, first + 2000) for call in expressions.run_case(seed)]
    assert {call.kernel for call in calls if call.backend == "native"} >= {
        "across",
        "bands",
        "column_sums",
        "columns_in_order",
        "copy",
        "direct",
        "dots",
        "factor",
        "itemwise",
        "numpy_loop_on_team",
        "packed",
        "pairwise_sums",
        "pick",
        "row_sums",
        "select",
        "tiny",
        "transpose",
    }


@pytest.mark.parametrize("factor", [0, 1.001])
def test_the_expression_fuzzer_rejects_a_wrong_result(factor):
    judged = set()
    for seed in range(1500):
        plain, spoilt = expressions.evaluate(seed, np), expressions.evaluate(seed, np)
        result = spoilt.result
        is_fine_grained = all(x.dtype.char != "e" for x in plain.case.operands.values())
        if not (
            isinstance(result, (np.ndarray, np.generic))
            and result.dtype.char in "fdFD"
            and is_fine_grained
        ):
            continue
        if not (result.size and np.isfinite(result).all() and abs(result).min() > 1e-20):
            continue
        if isinstance(result, np.generic):
            spoilt.result = type(result)(result * factor)
        elif result.flags.writeable:
            result *= factor
        else:
            continue
        # The terms of a long sum may cancel, and leave less than a thousand of their roundings.
        if factor == 0 or plain.case.terms < 100 or result.size > 20:
            with pytest.raises(AssertionError):
                expressions.judge(seed, spoilt, plain)
            judged.add((bool(plain.case.terms), bool(plain.case.product)))
    assert len(judged) == 3  # bits, factorings and products
