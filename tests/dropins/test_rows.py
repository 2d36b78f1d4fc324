"""Every row's examples, in every layout, patched against plain."""

import warnings
from functools import partial

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._dropins.hooks.calls import count_shortcuts
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.row import Through
from support import LAYOUTS, PATCH_THRESHOLDS, failed_proofs, held, threads, without_thresholds
from system import shares_lapack

LAPACKS_OWN = {"linalg.eigh", "linalg.eigvalsh", "linalg.svd", "linalg.qr"}
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)


def observed(example, dtype, layout):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            results = example.run(dtype, partial(held, layout=layout))
        except Exception as error:
            results = [repr(error)]
    forms = [
        (type(x), x.dtype, x.shape, x.strides) if hasattr(x, "strides") else x for x in results
    ]
    return [np.asarray(x) for x in results], forms, {str(each.message) for each in caught}


@each_row
def test_a_row_has_examples(row):
    assert row.examples


@each_row
def test_examples_mean_what_they_did(row, level):
    for example in row.examples:
        for dtype in example.dtypes:
            for layout in LAYOUTS:
                expected, *form = observed(example, dtype, layout)
                with threads(3), without_thresholds(*PATCH_THRESHOLDS), pb.patch(only=[row.part]):
                    results, *our_form = observed(example, dtype, layout)
                assert our_form == form, (example, dtype, layout)
                for ours, theirs in zip(results, expected, strict=True):
                    if row.rounds_differently and theirs.dtype.kind in "fc":
                        # No example adds more than 1,200 terms, nor has a result far smaller than
                        # they are.
                        assert (
                            abs(ours - theirs).max()
                            <= 500 * np.finfo(theirs.dtype).eps * abs(theirs).max()
                        )
                    else:
                        assert ours.tobytes() == theirs.tobytes(), (example, dtype, layout)
    failed_proofs()  # asserts that there are none, but where multiply-adds are fused


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(row, marks=[shares_lapack] * (row.name in LAPACKS_OWN))
        for row in ROWS
        if row.part not in ("memory", "pools", "small")
    ],
    ids=lambda row: row.name,
)
def test_examples_reach_their_row(row):
    for example in row.examples:
        with (
            threads(3),
            without_thresholds(*PATCH_THRESHOLDS),
            pb.patch(only=[row.part]),
            pb.trace() as calls,
        ):
            example.run(example.dtypes[0])
        if (row.catches.name if isinstance(row.catches, Through) else row.name) in failed_proofs():
            pytest.skip("this build of the original rounds in another way")
        assert any(call.backend == "native" for call in calls), (example, calls)


@pytest.mark.parametrize(
    "row", [row for row in ROWS if row.part == "small"], ids=lambda row: row.name
)
def test_small_examples_reach_their_row(row):
    for example in row.examples:
        counts = []  # after the making of each operand, which takes shortcuts too

        def hold(x, counts=counts):
            counts.append(count_shortcuts())
            return x

        with pb.patch(only=["small"]):
            if row.attempt:
                with pb.trace() as calls:
                    example.run(example.dtypes[0])
                assert any(call.backend == "native" for call in calls), example
            else:
                example.run(example.dtypes[0], hold)
                assert count_shortcuts() > counts[-1], example
